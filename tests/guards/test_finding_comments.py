"""Tokenizing only the statements that reach a `#` finds what tokenizing the whole text does."""

import argparse
import inspect
import tokenize

import pytest

from carvit_lsp.analysis.comments import comments, comments_between
from carvit_lsp.analysis.module import Module
from carvit_lsp.core.source import Source

AWKWARD = '''\
# first
text = """
# no comment
x = 1  # nor this
"""; y = 2  # after a string
@property  # on a decorator
def f(a,  # in brackets
      b="#"):
    if a: \\
        b = 1  # after a backslash
    elif b:  # on an elif
        pass
    # between blocks
    else:
        pass
# last'''


@pytest.mark.parametrize(
    "text",
    [AWKWARD, AWKWARD.replace("\n", "\r\n"), inspect.getsource(argparse), inspect.getsource(tokenize)],
    ids=["awkward", "crlf", "argparse", "tokenize"],
)
def test_the_comments_are_the_same_from_any_line_to_any(text):
    module = Module(Source(text))
    everything, length = comments(module.source), len(module.source.lines)
    assert len(everything) >= 8
    places = range(1, length + 1, 1 + length // 17 * 2)
    for first, last in [(1, length), *((first, last) for first in places for last in places)]:
        assert comments_between(module, first, last) == [each for each in everything if first <= each.line <= last]
