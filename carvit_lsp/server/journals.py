"""Stores the attempts of jobs and saves, in a thread of its own, so that no answer waits for the disk."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Literal

from ..core.result import Result
from ..core.settings import Settings
from ..fixer.fixer import Fixer
from ..journal import Journal
from .editor import Editor

_LAST_SECONDS = 1.0


class Journals:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._open: dict[tuple[Path, Settings, str], Journal] = {}
        self._writer = ThreadPoolExecutor(1, "carvit-journal")
        self._latest: list[Future[None]] = []

    def record(self, fixer: Fixer, door: Literal["editor", "save", "repair"], results: Sequence[Result]) -> None:
        if not (results and fixer.settings.journal.enabled):
            return
        key = fixer.root, fixer.settings, door
        journal = self._open.setdefault(key, Journal(*key))

        def tell(_: object) -> None:
            if journal.fault:
                self._editor.warn_once(journal.fault)

        self._latest = [self._writer.submit(journal.record, tuple(results))]
        asyncio.wrap_future(self._latest[0]).add_done_callback(tell)

    def flushed(self) -> None:
        """Blocks until what has been recorded can be read."""
        wait(self._latest, _LAST_SECONDS)

    def finish(self) -> None:
        """A save is often the last thing before the editor quits."""
        wait(self._latest, _LAST_SECONDS)
        self._writer.shutdown(wait=False, cancel_futures=True)
