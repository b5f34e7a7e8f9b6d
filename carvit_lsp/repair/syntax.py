"""A file that does not parse has no tree to compare. The part of a patch that mends it gives it one."""

import re
from collections import Counter

from ..analysis.module import Module, ParseError, compiled
from ..core.source import Hunk, Source, hunks
from ..core.verdict import Problem, fault
from .dodging import ID

_WORD_OR_COMMENT = re.compile(r"""(?:"[^"\n]*"|'[^'\n]*')|#.*|\w+""")
_KEYWORDS_THAT_CHECK = {"assert", "raise"}
_MOST_WORDS = 3
_MOST_CHANGES = 200


def compiling(source: Source) -> Module:
    """Raises ParseError also for what only the compiler refuses, such as a `return` outside a function."""
    compiled((module := Module(source)).tree)
    return module


def mended(before: Source, after: Source) -> Module | Problem:
    """The old text with only those changes that it needs to parse. They may move punctuation and a few words."""
    changes = [part for hunk in hunks(before.lines, after.lines) for part in _by_line(hunk)]
    for change in changes[:_MOST_CHANGES]:
        fewer = [other for other in changes if other is not change]
        try:
            compiling(_applied(before, after, fewer))
            changes = fewer
        except ParseError:
            continue
    old = [_words(before.line(line)) for change in changes for line in change.old]
    new = [_words(after.line(line)) for change in changes for line in change.new]
    lost, gained = sum(old, Counter()) - sum(new, Counter()), sum(new, Counter()) - sum(old, Counter())
    is_check_edited = any(words.keys() & _KEYWORDS_THAT_CHECK and words not in new for words in old)
    is_slip = lost.total() <= gained.total() and "pass" not in gained
    is_quoted = _quotes(after, [change.new for change in changes]) > _quotes(before, [change.old for change in changes])
    if is_quoted or max(lost.total(), gained.total()) > _MOST_WORDS or is_check_edited or (lost and not is_slip):
        line = changes[0].old.start
        return fault(
            ID, line, f"The patch rewrites or removes line {line}. Correct only its syntax, and keep its code."
        )
    return Module(_applied(before, after, changes))


def _by_line(hunk: Hunk) -> list[Hunk]:
    """Pairs lines from the top. What is left over goes with no line of the other text."""
    count = min(len(hunk.old), len(hunk.new))
    pairs = [Hunk(hunk.old[i : i + 1], hunk.new[i : i + 1]) for i in range(count)]
    rest = Hunk(range(hunk.old.start + count, hunk.old.stop), range(hunk.new.start + count, hunk.new.stop))
    return [*pairs, rest] if rest.old or rest.new else pairs


def _applied(before: Source, after: Source, changes: list[Hunk]) -> Source:
    lines = list(before.lines)
    for change in reversed(changes):
        lines[change.old.start - 1 : change.old.stop - 1] = after.lines[change.new.start - 1 : change.new.stop - 1]
    return Source("".join(lines))


def _quotes(source: Source, spans: list[range]) -> int:
    return sum(source.line(line).lstrip().startswith(("'", '"')) for span in spans for line in span)


def _words(line: str) -> Counter[str]:
    code = (found for found in _WORD_OR_COMMENT.findall(line) if not found.startswith("#"))
    return Counter(word for found in code for word in re.findall(r"\w+", found))
