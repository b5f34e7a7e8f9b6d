"""Keeps a model server busy: asks about many findings at once, ahead of the batches that apply the answers in turn."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from typing import TypeVar

from .errors import Cancelled, CarvitError
from .result import Result

T = TypeVar("T")


def ask_ahead(questions: Sequence[T], ask: Callable[[T, Event], Result], at_once: int) -> Iterator[tuple[T, Result]]:
    """Stops at the first error, which the batch then meets and reports itself. Hangs up when it is closed."""
    stop = Event()

    def answer(question: T) -> Result | None:
        try:
            result = None if stop.is_set() else ask(question, stop)
        except (Cancelled, CarvitError):
            return None
        if result and result.status == "error":
            stop.set()
        return result

    with ThreadPoolExecutor(at_once) as pool:
        try:
            for question, result in zip(questions, pool.map(answer, questions), strict=True):
                if result:
                    yield question, result
        finally:
            stop.set()
