"""Finds IPython's own syntax in a cell, and masks it line for line as Python that reads every name it mentions."""

import ast
import json
import keyword
import re
from collections.abc import Iterator
from itertools import takewhile

from ..analysis.module import Module, ParseError
from ..core.source import Source, indentation, line_ending, split_lines

MARK = "  # <magic> "
"""Stands between a mask and the line that it hides, which is kept as a JSON string."""

_MAGIC = re.compile(r"[ \t]*(?:[%!?,;/]|[\w.,*()\[\]'\" \t]+=[ \t]*[%!]|[\w.*\[\]]+\?+\s*$)")
_FUTURE = re.compile(r"from\s+__future__\s")  # Any cell may start with one, but only one place in a module.
_TOKEN = re.compile(
    r"""(?P<quote>\"\"\"|''')(?:\\.|[^\\])*?(?P=quote)|(?P<short>["'])(?:\\\r\n|\\.|[^\\\r\n])*?(?P=short)"""
    r"|#[^\r\n]*|\\(?:\r\n|.)|(?P<open>[(\[{])|(?P<close>[)\]}])|(?P<end>\r\n?|\n)",
    re.DOTALL,
)
_WITHOUT_PERCENT = re.compile(
    r"(cat|cd|conda|cp|env|load|ls|matplotlib|mkdir|mv|pip|pylab|rm|run|time|timeit)\s+[^=\s]"
)
_SILENT = re.compile(r"\s*(!(?!!)|.*=\s*[%!]|from\s|%(matplotlib|(re)?load_ext|autoreload|aimport|config|pip|conda)\b)")
_SEES_ALL = re.compile(
    r"(?:^\s*|%)(?:run|rerun|load|edit|macro|who|whos|who_ls|store|debug|pdb|pylab|reset|reset_selective|psearch)(?!\S)"
    r"|\bimport\s*\*|(?<![\w.])(?:globals|locals|vars|eval|exec)\("
)
_DOTTED = re.compile(r"[^\W\d]\w*(?:\.[^\W\d]\w*)*")


def masked(cell: str) -> str:
    lines = split_lines(cell)
    first = next((line for line in lines if line.strip() and not line.lstrip().startswith("#")), "")
    if not first.lstrip().startswith("%%"):
        text = "".join(_masked_lines(cell))
        if parsed(text) or not (indentation(first) or _WITHOUT_PERCENT.match(first)):
            return text
    return "".join(_mask(line, "") for line in lines)


def hidden(line: str) -> str | None:
    """The line that a mask stands for, without its ending."""
    match = re.fullmatch(rf'[^#"]*{MARK}("(?:[^"\\\x00-\x1f]|\\["\\bfnrt]|\\u[0-9a-f]{{4}})*")\s*', line)
    return str(json.loads(match[1])) if match else None


def unmasked(text: str) -> str:
    return "".join(line if (old := hidden(line)) is None else old + line_ending(line) for line in split_lines(text))


def mentions(line: str) -> list[str]:
    """The dotted names in a line, less the magic's own."""
    words = _DOTTED.findall(re.sub(r"^\s*%+\w+", "", line))
    names = (".".join(takewhile(_is_name, word.split("."))) for word in words)
    return list(dict.fromkeys(filter(None, names)))


def sees_every_name(masked_cell: str) -> bool:
    """Whether the cell, as `%run` does, hands the notebook's namespace to code that the guards cannot read."""
    lines = filter(None, map(hidden, split_lines(masked_cell)))
    return "get_ipython" in masked_cell or any(map(_SEES_ALL.search, lines))


def parsed(text: str) -> ast.Module | None:
    try:
        return Module(Source(text)).tree
    except ParseError:
        return None


def _is_name(word: str) -> bool:
    return word.isidentifier() and not keyword.iskeyword(word)


def _masked_lines(cell: str) -> Iterator[str]:
    source, number = Source(cell), 1
    while number <= len(source.lines):
        line, start = source.lines[number - 1], source.offset(number)
        if _MAGIC.match(line):
            last = number
            while source.line(last).endswith("\\"):
                last += 1
        else:
            last = source.position(_end_of_statement(cell, start) - 1)[0]
        is_magic = _MAGIC.match(line) or _FUTURE.match(line)
        for part in source.lines[number - 1 : last]:
            yield _mask(part, indentation(line)) if is_magic else part
        number = last + 1


def _end_of_statement(cell: str, start: int) -> int:
    depth = 0
    for token in _TOKEN.finditer(cell, start):
        depth += bool(token["open"]) - bool(token["close"])
        if token["end"] and depth <= 0:
            return token.end()
    return len(cell)


def _mask(line: str, indent: str) -> str:
    """`print` stands for a magic that returns nothing, and `repr` for one whose value a cell could display."""
    text = line.rstrip("\r\n")
    call = "print" if _SILENT.match(text) else "repr"
    return f"{indent}{call}([{', '.join(mentions(text))}]){MARK}{json.dumps(text)}{line_ending(line)}"
