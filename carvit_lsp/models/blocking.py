"""Runs a coroutine for a caller that blocks, yet can be cancelled at any moment.

A blocked socket read cannot be interrupted portably, but a task can. The task gets an event loop in a thread of its
own, so the calling thread may have a running loop too.
"""

import asyncio
import contextlib
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, wait
from threading import Event, Thread
from typing import Any, TypeVar

from ..core.errors import Cancelled

T = TypeVar("T")

_POLL_SECONDS = 0.02
_GRACE_SECONDS = 1.0


def run(work: Callable[[], Coroutine[Any, Any, T]], seconds: float, cancel: Event) -> T:
    """Raises Cancelled, TimeoutError or KeyboardInterrupt only after the work has closed its connections."""
    if cancel.is_set():
        raise Cancelled
    outcome: Future[T] = Future()
    interrupted = Event()

    async def supervise() -> None:
        loop = asyncio.get_running_loop()
        deadline = loop.time() + seconds
        task = loop.create_task(work())
        while not task.done() and loop.time() < deadline and not (cancel.is_set() or interrupted.is_set()):
            await asyncio.wait([task], timeout=_POLL_SECONDS)
        gave_up = not task.done()
        while task.cancel():  # A library may swallow one cancellation while it connects.
            await asyncio.wait([task], timeout=_POLL_SECONDS)
        error = Cancelled() if task.cancelled() else task.exception()
        if cancel.is_set():
            outcome.set_exception(Cancelled())
        elif gave_up or error:
            outcome.set_exception(TimeoutError() if gave_up else error)
        else:
            outcome.set_result(task.result())

    def main() -> None:
        try:
            asyncio.run(supervise())
        except Exception as error:
            if not outcome.done():
                outcome.set_exception(error)

    try:
        Thread(target=main, name="carvit-model", daemon=True).start()
        while not outcome.done():  # On Windows, Ctrl-C does not interrupt a wait with no limit.
            wait([outcome], _POLL_SECONDS)
    except BaseException:
        interrupted.set()
        with contextlib.suppress(KeyboardInterrupt):
            wait([outcome], _GRACE_SECONDS)
        raise
    return outcome.result()
