"""Small models get the indentation of new lines wrong."""

import ast
import textwrap
from collections.abc import Iterable
from itertools import islice, product

from ..analysis.module import Module, ParseError, compiled
from ..core.patch import Edit, Patch
from ..core.source import Source, indentation, split_lines

_MOST_READINGS = 64


def fitted(patch: Patch, source: Source) -> Patch:
    """The patch as it is, unless it does not compile and exactly one other reading of its indentation does."""
    if compiles(patch.apply(source)):
        return patch
    options = (
        [Edit(edit.start, edit.end, text) for text in readings(edit.replace, _indentation_of(source, edit))]
        for edit in patch.edits
    )
    patches = [Patch(edits) for edits in islice(product(*options), _MOST_READINGS + 1)]
    if len(patches) > _MOST_READINGS:
        return patch
    by_text = {each.apply(source): each for each in patches}
    return by_text[text] if (text := only_one_compiling(by_text)) else patch


def readings(text: str, wanted: str) -> list[str]:
    """With its first line at `wanted`: all of the text moved, or only that line. And last, the text as it is."""
    lines = split_lines(text)
    if not (first := next((line for line in lines if line.strip()), None)):
        return [text]
    had, place = indentation(first), lines.index(first)
    if all(line.startswith(had) for line in lines if line.strip()):
        moved = "".join(wanted + line[len(had) :] if line.strip() else line for line in lines)
    else:
        moved = textwrap.indent(textwrap.dedent(text), wanted)
    only_first = "".join([*lines[:place], wanted + first[len(had) :], *lines[place + 1 :]])
    return list(dict.fromkeys([moved, only_first, text]))


def only_one_compiling(texts: Iterable[str]) -> str | None:
    """Texts that differ only inside brackets are the same program, and the first speaks for them."""
    programs: dict[str, str] = {}
    for text in filter(compiles, texts):
        programs.setdefault(ast.dump(Module(Source(text)).tree), text)
    return next(iter(programs.values())) if len(programs) == 1 else None


def compiles(text: str) -> bool:
    try:
        compiled(text)
    except ParseError:
        return False
    return True


def _indentation_of(source: Source, edit: Edit) -> str:
    lines = (source.line(number) for number in range(edit.start, edit.end + 1))
    return indentation(next((line for line in lines if line.strip()), ""))
