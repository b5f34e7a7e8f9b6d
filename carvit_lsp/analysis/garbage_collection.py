"""Keeps the garbage collector from scanning syntax trees again and again, which costs more than parsing them."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """A tree that is dropped inside the block is scanned once. Of overlapping blocks, the first ends the pause."""
    was_collecting = gc.isenabled()
    if was_collecting:
        gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()
