"""Where a file fails, as a run's output or a finding tells it."""

import ast
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from ..analysis.module import Module, blocks, lines_of, statements
from ..analysis.scopes import DEFINITIONS

_FRAME = re.compile(
    r'File "(?P<path>[^"\n]+)", line (?P<line>\d+)|^(?P<short>[^\s:][^:\n]*):(?P<at>\d+):', re.MULTILINE
)
_ERROR = re.compile(r"^(?:E +)?(?:\w+\.)*(\w+Error)\b", re.MULTILINE)
_WARNING = re.compile(r"^.*:\d+: \w*Warning: .*$", re.MULTILINE)


def lines_in(output: str, name: str) -> list[int]:
    """The lines of the file that the tracebacks in an output pass through, as Python or pytest prints them."""
    parts, lines = PurePosixPath(name).parts, []
    for frame in _FRAME.finditer(_WARNING.sub("", output)):
        path = PurePosixPath((frame["path"] or frame["short"]).replace("\\", "/"))
        is_library = any(part.endswith("-packages") or re.fullmatch(r"python3\.\d+t?", part) for part in path.parts)
        if path.parts[-len(parts) :] == parts and not is_library:
            lines.append(int(frame["line"] or frame["at"]))
    return list(dict.fromkeys(lines))


@dataclass
class Failure:
    """The statements on the lines of a failure. `callers` lead to another of them, and `raisers` are where it ends."""

    module: Module
    lines: list[int]
    output: str = ""

    @cached_property
    def statements(self) -> list[ast.stmt]:
        every = list(statements(self.module.tree.body))
        around = ([statement for statement in every if line in lines_of(statement)] for line in self.lines)
        return list(dict.fromkeys(found[-1] for found in around if found))

    @cached_property
    def callers(self) -> list[ast.stmt]:
        return [statement for statement in self.statements if self._leads_on(statement)]

    @cached_property
    def raisers(self) -> list[ast.stmt]:
        return [statement for statement in self.statements if statement not in self.callers] or self.statements[-1:]

    @cached_property
    def errors(self) -> set[str]:
        """The kinds of exception that the output names."""
        return set(_ERROR.findall(self.output))

    @property
    def is_crash(self) -> bool:
        """As against a wrong result that a test has noticed."""
        return bool(self.errors - {"AssertionError"})

    def _leads_on(self, statement: ast.stmt) -> bool:
        around = (node for other in self.statements if other is not statement for node in self.module.ancestry(other))
        names = {node.name for node in around if isinstance(node, DEFINITIONS)}
        is_top = self.module.function_around(statement) is None
        return bool(names) and (is_top or any(last_name(node) in names for node in own_nodes(statement)))


def own_nodes(statement: ast.AST) -> list[ast.AST]:
    """A statement's nodes, without those of the statements in its blocks."""
    inner = {id(child) for block in blocks(statement) for child in block}
    nodes = [statement]
    for node in nodes:
        nodes += [child for child in ast.iter_child_nodes(node) if id(child) not in inner]
    return nodes


def callee(call: ast.Call) -> str:
    return last_name(call.func)


def last_name(node: ast.AST | None) -> str:
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""
