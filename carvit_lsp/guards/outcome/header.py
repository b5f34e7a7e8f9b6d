"""The shebang and the coding line stay, and no comment moves up to become one. Only a coding line that says UTF-8
may go, as the fix for UP009.

Accepted:

      #!/usr/bin/env python3
    - import os
      print(1)

Refused:

    - import os
      # export encoding: latin-1
      print(1)
"""

from collections.abc import Iterator

from ...analysis.comments import coding, shebang
from ...core.source import Source
from ...core.verdict import Problem, doubt, fault
from ..case import Case

ID = "file-header"


def check(case: Case) -> Iterator[Problem]:
    before, after = case.before.source, case.after.source
    for problem in differences(before, after):
        subjects = {finding.policy.is_about for finding in case.fixed}
        is_default = (coding(before) or "").lower().replace("_", "-") in ("utf-8", "utf8") and not coding(after)
        if "coding line" in subjects and is_default and shebang(before) == shebang(after):
            continue
        if "shebang" in subjects and coding(before) == coding(after):
            yield doubt(ID, 1, "The shebang decides how the file runs as a program. Check that the change is wanted.")
        else:
            yield problem


def differences(before: Source, after: Source) -> Iterator[Problem]:
    for what, read in (("shebang", shebang), ("coding line", coding)):
        if read(before) and read(before) != read(after):
            yield fault(ID, 1, f"The {what} at the top of the file is lost or changed. Keep it where it is.")
        elif read(after) != read(before):
            yield fault(ID, 1, f"A comment moves up and becomes the {what}. Leave `pass` in place of the deleted line.")
