"""Keeps the garbage collector from scanning syntax trees again and again, which costs more than parsing them."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_YOUNG_OBJECTS = 50_000

_sets_aside = False


def collect_less_often() -> None:
    """Only for a process that is Carvit's own."""
    gc.set_threshold(_YOUNG_OBJECTS)


def set_trees_aside() -> None:
    """From now on the collector passes over all that is there when a tree has been made; a module frees its own tree.
    What garbage is among that waits for a `sweep`. Only for a process that is Carvit's own."""
    global _sets_aside
    _sets_aside = True
    collect_less_often()


def sweep() -> None:
    if _sets_aside:
        gc.unfreeze()
        gc.collect()
        gc.freeze()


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
            if _sets_aside:
                gc.freeze()
            gc.enable()
