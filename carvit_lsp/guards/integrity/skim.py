"""What can be told from the lines of a text that does not parse."""

import re
from dataclasses import dataclass

from ...analysis.names import WORD
from ...core.source import Source

_STRING_OR_COMMENT = re.compile(
    r"""#[^\n]*|\"\"\"(?:\\.|[^\\])*?\"\"\"|'''(?:\\.|[^\\])*?'''|"(?:\\.|[^\\"\n])*"|'(?:\\.|[^\\'\n])*'""", re.DOTALL
)
_HEADER = re.compile(r"^[ \t]*(?:async[ \t]+)?(?:def|class)[ \t]+(\w+)[ \t]*(?=[(\[:]|$)", re.MULTILINE)
_DOCSTRING = re.compile(r"\s*[rRuU]?[\"']")
_END_OF_HEADER = re.compile(r":[ \t]*$", re.MULTILINE)
_ASSIGNED = re.compile(r"^(\w+(?:[ \t]*,[ \t]*\w+)*)[ \t]*(?::[^=\n]+)?=(?!=)", re.MULTILINE)
_IMPORTED = re.compile(r"^(?:from[ \t]+[\w.]+[ \t]+)?import[ \t]+(\([\w\s,]*|.*)", re.MULTILINE)
_OUTERMOST = re.compile(r"^(?:async[ \t]+)?(?:def|class)[ \t]+(\w+)", re.MULTILINE)


@dataclass(frozen=True)
class Skim:
    """Definitions go by their own names, since the indentation may be what is broken. The module's name is empty."""

    definitions: dict[str, int]
    documented: set[str]
    globals: set[str]
    words: set[str]


def skim(source: Source) -> Skim:
    text = source.text.replace("\r\n", "\n").replace("\r", "\n")
    code = _STRING_OR_COMMENT.sub(lambda found: '""' * (found[0][0] != "#") + "\n" * found[0].count("\n"), text)
    headers = list(_HEADER.finditer(code))
    definitions, documented = {}, {""} if _DOCSTRING.match(code) else set()
    line, counted = 1, 0
    for header, stop in zip(headers, [*(header.start() for header in headers[1:]), len(code)], strict=False):
        line, counted = line + code.count("\n", counted, header.start()), header.start()
        definitions[header[1]] = line
        if (end := _END_OF_HEADER.search(code, header.end(), stop)) and _DOCSTRING.match(code, end.end()):
            documented.add(header[1])
    imported = (WORD.findall(part) for names in _IMPORTED.findall(code) for part in names.split(","))
    bound = {words[-1] if "as" in words else words[0] for words in imported if words}
    bound.update(_OUTERMOST.findall(code), *map(WORD.findall, _ASSIGNED.findall(code)))
    return Skim(definitions, documented, bound, set(WORD.findall(text)))
