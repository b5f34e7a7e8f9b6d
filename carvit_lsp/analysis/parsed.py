"""The one owner of parsed files. A tree is a hundred times the size of its text, so only the latest few are kept."""

from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from weakref import WeakValueDictionary

from ..core.source import Source
from .module import Module

_ALWAYS_KEPT = 3
_MOST_KEPT = 96
_MOST_CHARACTERS = 1_200_000

_in_use: WeakValueDictionary[str, Module] = WeakValueDictionary()
_latest: OrderedDict[str, Module] = OrderedDict()
_lock = Lock()


def parsed(source: Source) -> Module:
    """The same object for the same text, for as long as anyone holds it. Raises ParseError."""
    module = _in_use.get(source.text) or Module(source)
    with _lock:
        module = _latest[source.text] = _in_use.setdefault(source.text, module)
        _latest.move_to_end(source.text)
        while len(_latest) > (_ALWAYS_KEPT if sum(map(len, _latest)) > _MOST_CHARACTERS else _MOST_KEPT):
            _latest.popitem(last=False)
    return module


def is_parsed(text: str) -> bool:
    return text in _in_use


@contextmanager
def borrowed(text: str) -> Iterator[Module]:
    """For one look at a text. It pushes no other tree out, and nothing of it may be held after the block."""
    if module := _in_use.get(text):
        yield module
    else:
        yield (module := Module(Source(text)))
        module.discard()
