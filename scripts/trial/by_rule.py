"""The trial under ruff's default rules. Usage: python -m scripts.trial.by_rule [RELEASE...]

Prints a table by release and one by rule. Exits with 1 if Carvit breaks anything.
"""

import argparse
import json
import subprocess
import sys
from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path

from . import measure
from .subjects import RELEASES, Subject, fetch, fresh_copy, test_python

_FEWEST_FOR_A_ROW = 30


@dataclass
class Outcome:
    """Findings are counted by keys such as `UP031 unsafe`."""

    before: dict[str, int]
    after: dict[str, int]
    lost: list[str]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("releases", nargs="*", metavar="RELEASE", help="the others show their last result")
    parser.add_argument("--work", type=Path, default=Path(".trial"), help="holds the copies, and each result as JSON")
    arguments = parser.parse_args()
    if unknown := set(arguments.releases) - set(RELEASES.values()):
        parser.error(f"unknown release: {', '.join(unknown)}")
    work = arguments.work.resolve()
    outcomes = {}
    for name in RELEASES.values():
        subject = fetch(name, work)
        stored = subject.folder.with_name("by-rule.json")
        if name in arguments.releases or not arguments.releases:
            stored.write_text(json.dumps(asdict(_try(subject, test_python(work))), indent=1))
        if stored.exists():
            outcomes[subject.name] = Outcome(**json.loads(stored.read_text()))
    _print_tables(outcomes)
    return int(any(outcome.lost for outcome in outcomes.values()))


def _try(subject: Subject, python: Path) -> Outcome:
    baseline, copy = measure.baseline(subject, python), fresh_copy(subject, "by-rule")
    command = [sys.executable, "-m", "carvit_lsp", "fix", "--proposer=rules", *subject.targets]
    with copy.with_name("by-rule.txt").open("wb") as log:
        subprocess.run(command, cwd=copy, stdout=log, stderr=log, check=False)
    works = measure.importable(subject, copy, python) | measure.passing(subject, copy, python)
    lost = sorted({*baseline.modules, *baseline.tests} - works)
    return Outcome(counted(subject, subject.folder), counted(subject, copy), lost)


def counted(subject: Subject, folder: Path) -> dict[str, int]:
    items = measure.reported(subject, folder)
    kinds = ((item["code"], item["fix"] and item["fix"]["applicability"] == "safe") for item in items)
    return dict(Counter(f"{code} {'safe' if is_safe else 'unsafe'}" for code, is_safe in kinds))


def _print_tables(outcomes: dict[str, Outcome]) -> None:
    before: Counter[str] = Counter()
    after: Counter[str] = Counter()
    print("| Release | Without a safe fix | With one | Imports and tests lost |\n|---|--:|--:|--:|")
    for name, outcome in outcomes.items():
        before.update(outcome.before)
        after.update(outcome.after)
        print(f"| {name} | {cells(outcome.before, outcome.after)} | {len(outcome.lost)} |")
    print(f"| All | {cells(before, after)} | {sum(len(outcome.lost) for outcome in outcomes.values())} |")
    print_rules(before, after)


def print_rules(before: Counter[str], after: Counter[str]) -> None:
    totals: Counter[str] = Counter()
    for key in before | after:
        totals[key.split()[0]] += before[key]
    common = [code for code, count in totals.most_common() if count >= _FEWEST_FOR_A_ROW]
    rows = {code: {code} for code in common} | {f"{len(totals) - len(common)} others": set(totals) - set(common)}
    print("\n| Rule | Without a safe fix | With one |\n|---|--:|--:|")
    for title, codes in rows.items():
        counts = ({key: n for key, n in found.items() if key.split()[0] in codes} for found in (before, after))
        print(f"| {title} | {cells(*counts)} |")


def cells(before: dict[str, int], after: dict[str, int]) -> str:
    parts = []
    for kind in ("unsafe", "safe"):
        had, has = (sum(n for key, n in found.items() if key.split()[1] == kind) for found in (before, after))
        parts.append(f"{had - has} of {had}" + (f" ({(had - has) / had:.0%})" if had else "") if had or has else "")
    return " | ".join(parts)


if __name__ == "__main__":
    sys.exit(main())
