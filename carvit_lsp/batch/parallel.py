"""Spreads the work that does not depend on its order over the machine's cores.

A verdict on an import can rest on another file's import, so those are judged one after another. No other rewrite
changes what a guard asks of the project, and neither does reading the project.
"""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import TypeVar, cast

from ..core.finding import Finding
from ..core.rules import IMPORT_RULES
from ..fixer.fixer import Fixer
from .batch import Batch, Progress

T = TypeVar("T")
R = TypeVar("R")

_FEWEST_FILES = 12
_MOST_FILES_READ_FOR_EACH = 20
_REWRITES_OF_IMPORTS = frozenset({"drop-import", "drop-twin", "regroup-imports"})


def head_start(fixer: Fixer, batches: Sequence[Batch]) -> Generator[tuple[int, Progress], None, None]:
    """Reads the project, and fixes what is not about imports. Gives each batch's place and progress, as they come."""
    count = (fixer.settings.jobs or len(os.sched_getaffinity(0))) if sys.platform == "linux" else 1
    if count == 1 or len(batches) < _FEWEST_FILES:
        return
    if len(fixer.index.layout.files) <= _MOST_FILES_READ_FOR_EACH * len(batches):
        fixer.index.summarise_all(lambda work, files: _in_order(work, files, count))
    places = [place for place, batch in enumerate(batches) if any(map(_is_local, batch.snapshot.findings))]
    places.sort(key=lambda place: -len(batches[place].snapshot.source.text))
    for number, (progress, notices) in _spread(lambda place: _fixed(batches[place]), places, count):
        fixer.notices += [notice for notice in notices if notice not in fixer.notices]
        if all(
            _REWRITES_OF_IMPORTS.isdisjoint(result.best.verdict.rewrites) for result in progress.fixed if result.best
        ):
            yield places[number], progress


def _is_local(finding: Finding) -> bool:
    return finding.has_rewrite and finding.code not in IMPORT_RULES


def _fixed(batch: Batch) -> tuple[Progress, list[str]]:
    batch.wanted = _is_local
    batch.settle(marks=False)
    batch.rest()
    return batch.progress(), batch.fixer.notices


def _in_order(work: Callable[[T], R], items: Sequence[T], count: int) -> list[R]:
    done = dict(_spread(work, items, count))
    return [done[number] if number in done else work(item) for number, item in enumerate(items)]


def _spread(work: Callable[[T], R], items: Sequence[T], count: int) -> Iterator[tuple[int, R]]:
    """What a worker fails at, or dies over, is left out. A pool would hang instead, or outlive a killed parent."""
    context = multiprocessing.get_context("fork")
    parent, taken = os.getpid(), context.Value("i", 0)

    def serve(reader: Connection, writer: Connection) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        reader.close()
        while os.getppid() == parent:
            with taken.get_lock():
                number, taken.value = taken.value, taken.value + 1
            if number >= len(items):
                break
            with suppress(Exception):  # The parent meets the same error, and reports it.
                writer.send((number, work(items[number])))
        os._exit(0)

    readers, workers = [], []
    try:
        for _ in items[:count]:
            reader, writer = context.Pipe(duplex=False)
            readers.append(reader)
            workers.append(context.Process(target=serve, args=(reader, writer), daemon=True))
            workers[-1].start()
            writer.close()
        while readers:
            for ready in cast(list[Connection], wait(readers)):
                try:
                    yield ready.recv()
                except (EOFError, OSError):
                    readers.remove(ready)
    finally:
        for worker in workers:
            worker.kill()
            worker.join()
