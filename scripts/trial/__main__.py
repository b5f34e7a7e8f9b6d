"""Usage: python -m scripts.trial [--tools TOOL...] [SUBJECT...]. Exits with 1 if Carvit breaks anything."""

import argparse
import json
import subprocess
import sys
from dataclasses import asdict, dataclass
from pathlib import Path

from . import measure
from .measure import RULES, Baseline
from .subjects import RELEASES, Subject, fetch, fresh_copy, test_python

_RUFF = ["ruff", "check", "--isolated", "--no-cache", "--fix", f"--select={RULES}"]
TOOLS = {
    "carvit": ["carvit_lsp", "fix", "--proposer=rules", f"--select={RULES}", "--output-format=json"],
    "ruff": _RUFF,
    "ruff-unsafe": [*_RUFF, "--unsafe-fixes"],
    "autoflake": [
        *("autoflake", "--in-place", "--recursive", "--ignore-init-module-imports"),
        *("--remove-all-unused-imports", "--remove-unused-variables"),
    ],
}


@dataclass
class Outcome:
    cleared: int
    renamed: int
    lost_modules: list[str]
    lost_tests: list[str]


def main() -> int:
    names = [*RELEASES.values(), "cpython"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("subjects", nargs="*", metavar="SUBJECT", help=f"from {', '.join(names)}; default: all")
    parser.add_argument("--tools", nargs="*", choices=TOOLS, default=list(TOOLS), help="others show their last result")
    parser.add_argument("--work", type=Path, default=Path(".trial"), help="holds the copies, and each result as JSON")
    arguments = parser.parse_args()
    if unknown := set(arguments.subjects) - set(names):
        parser.error(f"unknown subject: {', '.join(unknown)}")
    work = arguments.work.resolve()
    python = test_python(work)

    print(f"| Code | Modules, tests | Findings | {' | '.join(TOOLS)} |\n|---|---|--:|{'---|' * len(TOOLS)}")
    is_broken = False
    for name in arguments.subjects or names:
        subject = fetch(name, work)
        baseline = measure.baseline(subject, python)
        cells = []
        for tool in TOOLS:
            stored = subject.folder.with_name(f"{tool}.json")
            if tool in arguments.tools:
                stored.write_text(json.dumps(asdict(_try(tool, subject, baseline, python)), indent=1))
            outcome = Outcome(**json.loads(stored.read_text())) if stored.exists() else None
            cells.append(_cell(outcome, baseline) if outcome else "")
            is_broken |= tool == "carvit" and bool(outcome and (outcome.lost_modules or outcome.lost_tests))
        size = f"{len(baseline.modules)}, {len(baseline.tests)}"
        print(f"| {subject.name} | {size} | {baseline.findings} | {' | '.join(cells)} |", flush=True)
    return int(is_broken)


def _try(tool: str, subject: Subject, baseline: Baseline, python: Path) -> Outcome:
    copy = fresh_copy(subject, tool)
    done = subprocess.run([sys.executable, "-m", *TOOLS[tool], *subject.targets], cwd=copy, capture_output=True)
    renamed = 0
    if tool == "carvit":
        copy.with_name("carvit-report.json").write_bytes(done.stdout)
        files = (file for file in json.loads(done.stdout)["files"] if not file["path"].endswith("__init__.py"))
        renamed = sum("rename" in result["rewrites"] for file in files for result in file["fixed"])
    return Outcome(
        cleared=baseline.findings - measure.findings(subject, copy),
        renamed=renamed,
        lost_modules=sorted(set(baseline.modules) - measure.importable(subject, copy, python)),
        lost_tests=sorted(set(baseline.tests) - measure.passing(subject, copy, python)),
    )


def _cell(outcome: Outcome, baseline: Baseline) -> str:
    cell = f"{outcome.cleared} ({outcome.cleared / max(1, baseline.findings):.0%})"
    cell += f", {outcome.renamed} renamed" if outcome.renamed else ""
    if outcome.lost_modules or outcome.lost_tests:
        cell += f"; **breaks {len(outcome.lost_modules)}, {len(outcome.lost_tests)}**"
    return cell


if __name__ == "__main__":
    sys.exit(main())
