"""The shebang and the coding line stay, and no comment moves up to become one.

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
from ...source import Source
from ...verdict import Problem, fault
from ..case import Case

ID = "file-header"

_ABOUT_THE_HEADER = ("EXE", "UP009")


def check(case: Case) -> Iterator[Problem]:
    for problem in differences(case.before.source, case.after.source):
        if not (case.is_unlisted_fix and any(finding.code.startswith(_ABOUT_THE_HEADER) for finding in case.cleared)):
            yield problem


def differences(before: Source, after: Source) -> Iterator[Problem]:
    for what, read in (("shebang", shebang), ("coding line", coding)):
        if read(before) and read(before) != read(after):
            yield fault(ID, 1, f"The {what} at the top of the file is lost or changed. Keep it where it is.")
        elif read(after) != read(before):
            yield fault(ID, 1, f"A comment moves up and becomes the {what}. Leave `pass` in place of the deleted line.")
