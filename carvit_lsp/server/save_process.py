"""The server's end of the process that does the work of saves."""

import asyncio
import contextlib
import itertools
import pickle
import subprocess
import sys
from collections.abc import Callable
from queue import SimpleQueue
from threading import Thread

from ..core.errors import CarvitError
from ..fixer.fixer import Fixer
from .save_worker import Order, SaveReport, WarmUp

# -P keeps the working directory, which may be an untrusted project, off the import path.
COMMAND = [sys.executable, "-P", "-c", "from carvit_lsp.server.save_worker import main; main()"]

_OVERDUE_SECONDS = 20


class SaveProcess:
    """Starts the process when it is first needed, and again if it has ended."""

    def __init__(self) -> None:
        self._link: _Link | None = None
        self._numbers = itertools.count(1)

    def warm(self, fixer: Fixer) -> None:
        with contextlib.suppress(OSError):  # A save meets the same error, and reports it.
            link, warm_up = self._linked(), WarmUp(fixer.root, fixer.settings)
            if warm_up not in link.warmed:
                link.warmed.add(warm_up)
                link.outbox.put((0, warm_up))

    async def run(self, order: Order, on_report: Callable[[SaveReport], None]) -> None:
        """Returns after the last report. If cancelled, it stops the work, and in the end the process."""
        link, number = self._linked(), next(self._numbers)
        inbox = link.inboxes.setdefault(number, asyncio.Queue())
        link.outbox.put((number, order))
        try:
            while report := await inbox.get():
                on_report(report)
                if report.is_last:
                    return
            raise CarvitError("The process that formats and fixes on save has ended. The next save starts it again.")
        finally:
            link.outbox.put((number, None))
            asyncio.get_running_loop().call_later(_OVERDUE_SECONDS, link.end_if_at_work, number)

    def end(self) -> None:
        if self._link:
            self._link.process.kill()

    def _linked(self) -> "_Link":
        if self._link is None or self._link.process.poll() is not None:
            self._link = _Link()
        return self._link


class _Link:
    """One process. `inboxes` has the orders that it has not finished; None in one means that it never will."""

    def __init__(self) -> None:
        self.process = subprocess.Popen(COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.outbox: SimpleQueue[tuple[int, Order | WarmUp | None] | None] = SimpleQueue()
        self.inboxes: dict[int, asyncio.Queue[SaveReport | None]] = {}
        self.warmed: set[WarmUp] = set()
        self._loop = asyncio.get_running_loop()
        for work in (self._write, self._read):
            Thread(target=work, daemon=True).start()

    def end_if_at_work(self, number: int) -> None:
        if number in self.inboxes:
            self.process.kill()

    def _write(self) -> None:
        assert self.process.stdin
        with contextlib.suppress(OSError), self.process.stdin as pipe:
            while message := self.outbox.get():
                pickle.dump(message, pipe)
                pipe.flush()

    def _read(self) -> None:
        assert self.process.stdout
        with contextlib.suppress(RuntimeError):  # The event loop has closed.
            with contextlib.suppress(EOFError, pickle.UnpicklingError), self.process.stdout as pipe:
                while True:
                    self._loop.call_soon_threadsafe(self._deliver, *pickle.load(pipe))
            self.process.kill()
            self.process.wait()
            self.outbox.put(None)
            self._loop.call_soon_threadsafe(self._abandon)

    def _deliver(self, number: int, report: SaveReport) -> None:
        (self.inboxes.pop(number) if report.is_last else self.inboxes[number]).put_nowait(report)

    def _abandon(self) -> None:
        for inbox in self.inboxes.values():
            inbox.put_nowait(None)
