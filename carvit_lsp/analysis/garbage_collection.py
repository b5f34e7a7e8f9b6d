"""Keeps the garbage collector from scanning syntax trees again and again, which costs more than parsing them."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import psutil

_YOUNG_OBJECTS = 50_000
_FIRST_SWEEP_AT = 400_000_000
_GROWTH_BETWEEN_SWEEPS = 1.25

_sweep_at: float | None = None
"""In bytes of the process. None unless trees are set aside."""


def collect_less_often() -> None:
    """Only for a process that is Carvit's own."""
    gc.set_threshold(_YOUNG_OBJECTS)


def set_trees_aside() -> None:
    """From now on the collector passes over all that is there when a tree has been made; a module frees its own tree.
    What garbage is among that waits until the process has grown. Only for a process that is Carvit's own."""
    global _sweep_at
    _sweep_at = _FIRST_SWEEP_AT
    collect_less_often()


@contextmanager
def collector_paused() -> Iterator[None]:
    """Of overlapping blocks, the first ends the pause."""
    was_collecting = gc.isenabled()
    if was_collecting:
        gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            _set_aside()
            gc.enable()


def _set_aside() -> None:
    global _sweep_at
    if _sweep_at is None:
        return
    if (size := _process().memory_info().rss) > _sweep_at:
        _sweep_at = size * _GROWTH_BETWEEN_SWEEPS
        gc.unfreeze()
        gc.collect()
    gc.freeze()


@cache
def _process() -> "psutil.Process":
    import psutil

    return psutil.Process()
