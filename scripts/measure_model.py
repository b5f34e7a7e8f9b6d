"""Measures a real model through the fix loop, on the four test targets and on ten findings of a package.

Usage: python -m scripts.measure_model OLLAMA_URL MODEL PROJECT_ROOT
"""

import runpy
import sys
import tempfile
import time
from pathlib import Path

from carvit_lsp.finding import Finding
from carvit_lsp.fixer import Fixer
from carvit_lsp.result import Result
from carvit_lsp.settings import ModelSettings, Settings
from carvit_lsp.snapshot import Snapshot

SAMPLE = {"F401": 4, "F811": 3, "F841": 3}


def main(url: str, name: str, project: str) -> None:
    settings = Settings(select=tuple(SAMPLE), model=ModelSettings(url=url, name=name))
    targets = runpy.run_path("tests/test_real_model.py")["TARGETS"]
    for title, text in targets.items():
        with tempfile.TemporaryDirectory() as folder:
            fixer, path = Fixer(Path(folder), settings), Path(folder, f"{title}.py")
            path.write_text(text)
            snapshot = fixer.check(path, text)
            while (
                snapshot.findings and (result := measured(fixer, snapshot, snapshot.findings[0])).status == "accepted"
            ):
                snapshot = fixer.advanced(snapshot, result.after or "")

    fixer = Fixer(Path(project).resolve(), settings)
    paths = [path for path in sorted(fixer.root.rglob("*.py")) if path.name != "__init__.py"]
    snapshots = [fixer.check(path, path.read_text()) for path in paths]
    for code, count in SAMPLE.items():
        found = [
            (snapshot, finding)
            for snapshot in snapshots
            for finding in sorted(snapshot.findings)
            if finding.code == code
        ]
        for index in range(count):
            measured(fixer, *found[index * len(found) // count])


def measured(fixer: Fixer, snapshot: Snapshot, finding: Finding) -> Result:
    started = time.monotonic()
    result = fixer.fix(snapshot, finding, "model")
    seconds = time.monotonic() - started
    place = f"{snapshot.path.relative_to(fixer.root)}:{finding.line} {finding.code} {finding.flagged}"
    print(f"{place}: {result.status}, {seconds:.1f} s. {result.note}", flush=True)
    for attempt in result.attempts:
        patch = attempt.patch.to_json() if attempt.patch else None
        print(f"    {attempt.via}: {attempt.verdict.verdict} ({attempt.verdict.guard}) {patch}", flush=True)
    return result


if __name__ == "__main__":
    main(*sys.argv[1:])
