"""The new code runs on the oldest Python that the project declares.

That is the lowest of ruff's `target-version`, `requires-python`, and `python_requires` in `setup.cfg` or `setup.py`. If
there is none, Carvit takes ruff's default, and says so once.

Accepted:

    - class Cart(object):
    + class Cart:
          pass
    == setup.cfg
      [options]
      python_requires = >=3.6

Refused:

    - class Cart(object):
    + class Cart:
          pass
    == setup.cfg
      [options]
      python_requires = >=2.7
"""

from collections.abc import Iterator

from ...verdict import Problem, doubt
from ..case import Case

ID = "version"


def check(case: Case) -> Iterator[Problem]:
    if upgrade := next((finding for finding in case.cleared if finding.code.startswith("UP")), None):
        yield from needs(case, upgrade.line, (3, 0), f"The fix for {upgrade.code}")


def needs(case: Case, line: int, python: tuple[int, int], what: str) -> Iterator[Problem]:
    if (oldest := case.facts.python) < python:
        note = f"{what} on line {line} needs Python {python[0]}.{python[1]}"
        yield doubt(ID, line, f"{note}, and the project supports {oldest[0]}.{oldest[1]}.")
