"""`carvit fix` on Django, by the CPU time of all its processes."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from ..trial.subjects import pip
from .rows import Row

_FILE = "django/db/models/query.py"
_UNIT = "`compile()` of Django"


def one_file(work: Path, downloads: Path) -> Iterator[Row]:
    root, unit = _copy(work, downloads)
    text = (root / _FILE).read_text(encoding="utf-8")
    (root / _FILE).write_text(text.replace("import copy\n", "import bisect\nimport copy\n", 1), encoding="utf-8")
    yield Row("`query.py` with an unused import, cold", _fix(root, _FILE)[0], _UNIT, unit, None)
    yield Row("The same, second run", statistics.median(_fix(root, _FILE)[0] for _ in range(3)), _UNIT, unit, 1.5)
    (root / _FILE).write_text(text.replace("import copy\n", "import copy\nimport glob\n", 1), encoding="utf-8")
    yield Row("The same, after an edit", _fix(root, _FILE)[0], _UNIT, unit, None)
    yield Row("`django/db`, its first run after those", _fix(root, "django/db")[0], _UNIT, unit, 15)
    yield Row("The same, second run", _fix(root, "django/db")[0], _UNIT, unit, None)


def whole(work: Path, downloads: Path) -> Iterator[Row]:
    root, unit = _copy(work, downloads)
    seconds, megabytes = _fix(root, "django")
    yield Row("All of Django, cold", seconds, _UNIT, unit, 100)
    yield Row("Memory of all its processes", megabytes, "the limit", 1000, 1, "MB")


def _copy(work: Path, downloads: Path) -> tuple[Path, float]:
    if not (original := downloads / "django").exists():
        pip(Path(sys.executable), "--no-deps", "--no-compile", "--target", str(original), "django==5.2")
    shutil.copytree(original / "django", (root := work / "project") / "django")
    (root / "pyproject.toml").touch()
    sources = [path.read_bytes() for path in root.rglob("*.py")]

    def unit() -> float:
        start = time.process_time()
        for source in sources:
            compile(source, "", "exec")
        return time.process_time() - start

    return root, statistics.median(unit() for _ in range(3))


def _fix(root: Path, target: str) -> tuple[float, float]:
    """The seconds, and the most megabytes that were resident at once."""
    command = [sys.executable, "-m", "carvit_lsp", "fix", "--proposer=rules", "--diff", target]
    before, peak = os.times(), 0
    with psutil.Popen(command, cwd=root, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while (code := process.poll()) is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
            time.sleep(0.25)
    assert code == 1, f"`carvit fix` ended with {code}."
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system, peak / 1e6
