"""The user's decision to keep a finding, written as a `noqa` with its reason. No guard judges it."""

import ast
import re

from ..analysis.comments import comments
from ..analysis.module import Module, ParseError, lines_of
from ..core.errors import SourceError, printable
from ..core.finding import Finding, Splice, spliced
from ..core.source import Source

_NOQA_CODES = re.compile(r"#\s*noqa\s*:\s*[A-Z]+\d+(?:[,\s]+[A-Z]+\d+)*", re.IGNORECASE)


def keep(source: Source, finding: Finding, reason: str) -> str:
    module = Module(source)
    line = finding.noqa_line or finding.line
    for node in (*module.nodes(ast.Constant), *module.nodes(ast.JoinedStr)):
        line = lines_of(node)[-1] if line in lines_of(node)[:-1] else line
    while source.line(line).endswith("\\") and not any(c.line == line for c in comments(source, last=line)):
        line += 1
    start, text = source.offset(line), source.line(line)
    reason = printable(" ".join(reason.replace("#", "").split()))
    suffix = f" - {reason}" if reason else ""  # Without the dash, a reason could be read as one more code.
    comment = next((comment for comment in comments(source, last=line) if comment.line == line), None)
    if comment and (listed := _NOQA_CODES.search(text, comment.column)):
        new = f"{text[: listed.end()]}, {finding.code}{text[listed.end() :]}{'' if reason in text else suffix}"
    else:
        new = f"{text.rstrip()}  # noqa: {finding.code}{suffix}"
    after = spliced(source.text, [Splice(start, start + len(text), new)])
    try:
        if ast.dump(Module(Source(after)).tree) == ast.dump(module.tree):
            return after
    except ParseError:
        pass
    raise SourceError(f"Line {line} cannot take a comment. Add `# noqa: {finding.code}` by hand.")
