"""The language server."""

import shutil
import sysconfig
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle
from pathlib import Path

from carvit_lsp.core.settings import OnSaveSettings

from . import samples
from .rows import Row, medians, seconds
from .session import CARVIT, RUFF, Message, Session

_PAUSE_SECONDS = 0.1
_ROUNDS = 41


def diagnostics(work: Path) -> Iterator[Row]:
    path = samples.project(work, samples.real_module())
    with Session(CARVIT, work, path) as ours, Session(RUFF, work, path) as theirs:
        assert len(ours.open()) == len(theirs.open())
        times = medians(_ROUNDS, partial(_after_pause, ours.edit), partial(_after_pause, theirs.edit))
    yield Row("Edit to diagnostics", times[0], "`ruff server`", times[1], 2)


def actions(work: Path) -> Iterator[Row]:
    path = samples.project(work, samples.real_module())
    with Session(CARVIT, work, path) as ours, Session(RUFF, work, path) as theirs:
        listing = partial(ours.actions, ours.open()[0])
        assert theirs.open() and listing()
        times = medians(_ROUNDS, partial(_after_pause, listing), partial(_after_pause, theirs.edit))
    yield Row("Listing code actions", times[0], "`ruff server`'s edit", times[1], 1)


def workspace(work: Path) -> Iterator[Row]:
    """Fixing on save is on, so that the server and its save process each hold an index."""
    text, settings = f"import json\n{samples.module(100)}", "on-save.fix = true\n"
    large, small = work / "large", work / "small"
    path = samples.project(large, text, 10_000, settings)
    sides = partial(_first, large, path), partial(_first, small, samples.project(small, text, 0, settings))
    times = medians(5, *sides)
    yield Row("First diagnostics among 10,000 files", times[0], "among 2", times[1], None)

    with Session(CARVIT, large, path) as session:
        command = session.actions(session.open()[0])[0]["command"]
        session.request("workspace/executeCommand", command=command["command"], arguments=command["arguments"])
        session.wait(lambda message: message.get("method") == "workspace/applyEdit")
        sizes = []
        for _ in range(10):
            for _ in range(200):
                session.edit(keystrokes=5)
            sizes.append(_settled_megabytes(session))
    yield Row("Memory of all processes, 10,000 files indexed", max(sizes), "the limit", 400, 1, "MB")
    yield Row("Memory after 10,000 edits", sizes[-1], "after 1,000", sizes[0], 1.02, "MB")


def save(work: Path) -> Iterator[Row]:
    """The deadline is lifted, so that the whole work is timed."""
    text = f"{samples.real_module()}\n{samples.module(300).replace('total_', 'sum_')}x=1\n"
    path = samples.project(work, text, 100, "on-save = { fix = true, remove-unused = true, timeout = 60 }\n")
    with Session(CARVIT, work, path) as session:
        session.open()

        def once() -> float:
            session.edit()
            _settled_megabytes(session)
            asked = {"textDocument": {"uri": session.uri}, "options": {"tabSize": 4, "insertSpaces": True}}
            edits: list[Message] = []
            taken = seconds(lambda: edits.extend(session.request("textDocument/formatting", **asked)))
            assert edits
            return taken

        (taken,) = medians(5, once)
    yield Row("A save of 3,000 lines, formatted and with 20 fixes", taken, "the deadline", OnSaveSettings.timeout, 1)


def packages(work: Path) -> Iterator[Row]:
    """The Python files of this environment's packages and standard library, again and again up to 10,000."""
    tops = [Path(sysconfig.get_path(name)) for name in ("purelib", "stdlib")]
    files = [(top, file) for top in tops for file in sorted(top.rglob("*.py")) if file.is_file()]
    files = [(top, file) for top, file in files if "site-packages" not in file.relative_to(top).parts]
    for number, (top, file) in zip(range(10_000), cycle(files)):
        copy = work / f"vendor_{number // len(files)}_{tops.index(top)}" / file.relative_to(top)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    path = samples.project(work, f"import json\n{samples.module(100)}", 0, "on-save.fix = true\n")
    with Session(CARVIT, work, path) as session:
        command = session.actions(session.open()[0])[0]["command"]
        session.request("workspace/executeCommand", command=command["command"], arguments=command["arguments"])
        session.wait(lambda message: message.get("method") in ("workspace/applyEdit", "window/showMessage"))
        size = _settled_megabytes(session)
    yield Row("Memory of all processes, 10,000 real files, after a fix", size, "the limit", 400, 1, "MB")


def _after_pause(work: Callable[[], object]) -> float:
    time.sleep(_PAUSE_SECONDS)
    return seconds(work)


def _first(root: Path, path: Path) -> float:
    with Session(CARVIT, root, path) as session:
        return _after_pause(session.open)


def _settled_megabytes(session: Session) -> float:
    """Waits until no process is at work."""
    time.sleep(_PAUSE_SECONDS)
    while any(process.cpu_percent(_PAUSE_SECONDS) for process in session.processes):
        pass
    return sum(process.memory_info().rss for process in session.processes) / 1e6
