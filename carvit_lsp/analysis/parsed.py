"""The one owner of parsed files. A tree is a hundred times the size of its text, so only the latest few are kept."""

import gc
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from weakref import WeakValueDictionary

from ..core.source import Source
from .module import Module

_ALWAYS_KEPT = 3
_MOST_KEPT = 600
_most_characters = 1_200_000
_CHARACTERS_IN_A_BATCH = 4_000_000

_in_use: WeakValueDictionary[str, Module] = WeakValueDictionary()
_latest: OrderedDict[str, Module] = OrderedDict()
_lock = Lock()


def parsed(source: Source) -> Module:
    """The same object for the same text, for as long as anyone holds it. Raises ParseError."""
    module = _in_use.get(source.text) or Module(source)
    with _lock:
        is_new = source.text not in _latest
        module = _latest[source.text] = _in_use.setdefault(source.text, module)
        _latest.move_to_end(source.text)
        while is_new and len(_latest) > (_ALWAYS_KEPT if sum(map(len, _latest)) > _most_characters else _MOST_KEPT):
            _latest.popitem(last=False)
    return module


def spend_memory_on_speed() -> None:
    """For a process that does one batch and ends. Trees are most of its heap, and are not worth scanning often."""
    global _most_characters
    _most_characters = _CHARACTERS_IN_A_BATCH
    gc.set_threshold(200_000, 20, 4)


@contextmanager
def borrowed(text: str) -> Iterator[Module]:
    """For one look at a text. It pushes no other tree out, and nothing of it may be held after the block."""
    if module := _in_use.get(text):
        yield module
    else:
        yield (module := Module(Source(text)))
        module.discard()
