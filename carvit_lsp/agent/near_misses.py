"""An edit that is nearly right: its indentation is off, or its old text is not quite the file's."""

import difflib
import json
import re

from ..core.source import Source, indentation, line_ending, split_lines
from ..refactorings.indentation import only_one_compiling, readings

_LINE_NUMBER = re.compile(r"^ *\d+\t", re.MULTILINE)
_MOST_LINES = 20_000
_MOST_QUOTED = 8
_WIDTH = 200


def reindented(source: Source, old: str, new: str) -> str | None:
    """The edited text, if `old` is whole lines of one place but for their indentation, and one reading compiles."""
    wanted, lines = [line.strip() for line in split_lines(old.strip())], [line.strip() for line in source.lines]
    starts = [at for at, line in enumerate(lines) if [line] == wanted[:1] and lines[at : at + len(wanted)] == wanted]
    if len(starts) != 1 or not new.strip():
        return None
    first, last = starts[0] + 1, starts[0] + len(wanted)
    ending, indent = line_ending(source.lines[last - 1]), indentation(source.line(first))
    text = (ending or source.newline).join(line.rstrip("\r\n") for line in split_lines(new.strip("\r\n")))
    head, tail = source.text[: source.offset(first)], ending + source.text[source.offset(last + 1) :]
    return only_one_compiling(head + each + tail for each in readings(text, indent) if indentation(each) == indent)


def advice(source: Source, old: str) -> str:
    """Where the text most like `old` is, spelled as the next call has to spell it."""
    if _LINE_NUMBER.match(old):
        return "Leave out the line numbers that read_file shows."
    wanted = [line.strip()[:_WIDTH] for line in split_lines(old.strip())][:_MOST_QUOTED]
    lines = [line.strip()[:_WIDTH] for line in source.lines[:_MOST_LINES]]
    close = {like: at for at, line in enumerate(wanted) if line for like in difflib.get_close_matches(line, set(lines))}
    starts = sorted({max(0, at - close[line]) for at, line in enumerate(lines) if line in close})[:200]
    if not starts:
        return "Nothing in the file is like it. Read the file again, and copy the text exactly, with its indentation."

    def likeness(start: int) -> float:
        return difflib.SequenceMatcher(None, "\n".join(lines[start : start + len(wanted)]), "\n".join(wanted)).ratio()

    first = max(starts, key=likeness) + 1
    numbers = range(first, min(first + len(wanted), len(lines) + 1))
    text = json.dumps("\n".join(source.line(number)[:_WIDTH] for number in numbers), ensure_ascii=False)
    place = f"Line {first} is" if len(numbers) == 1 else f"Lines {first} to {numbers[-1]} are"
    return f"{place} most like it: {text}. If you meant that, copy it exactly."
