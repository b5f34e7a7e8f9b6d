"""Tokenizing only the statements that reach a `#` finds what tokenizing the whole text does."""

import argparse
import inspect
import random
import tokenize

import pytest

from carvit_lsp.analysis.comments import comments, comments_between
from carvit_lsp.analysis.module import Module, ParseError
from carvit_lsp.core.source import Source, moved_to
from carvit_lsp.guards.case import Case
from carvit_lsp.guards.outcome.comments import _comments_in_changed_lines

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


def test_no_comment_that_edits_bring_or_take_is_missed_between_them():
    """A quote can turn the comments on unchanged lines into text, or the reverse."""
    pieces = ["x = 1\n", "y = 2  # beside\n", "# alone\n", '"""\n', 'z = """\n', "\n", "f(\n", ")\n"]
    chance, at_a_distance = random.Random(1), 0
    for _ in range(4000):
        old = chance.choices(pieces, k=9)
        new = [chance.choice([*pieces, ""]) if chance.random() < 0.25 else line for line in old]
        try:
            case = Case(*(Module(Source("".join(lines))) for lines in (old, new)), (), (), None, None)
        except ParseError:
            continue
        had, has = comments(case.before.source), comments(case.after.source)
        edited, places = {line for hunk in case.hunks for line in hunk.old}, {(c.line, c.text): c for c in has}
        twins = {c: places.get((moved_to(c.line, case.hunks).start, c.text)) for c in had if c.line not in edited}
        expected = [c for c in had if not twins.get(c)], [c for c in has if c not in twins.values()]
        assert _comments_in_changed_lines(case) == expected
        at_a_distance += None in twins.values()
    assert at_a_distance > 10
