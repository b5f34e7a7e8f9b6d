"""The language server."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from . import samples
from .rows import Row, medians, seconds
from .session import CARVIT, RUFF, Session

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
