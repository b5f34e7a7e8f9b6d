"""A module's statements by the function that they are in, in a form that two versions can be compared in."""

import ast
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from ..analysis.module import Module, blocks
from ..analysis.scopes import DEFINITIONS, FUNCTIONS
from .failure import own_nodes

TOP = ""
"""The name of the code outside every function."""


@dataclass(frozen=True)
class Entry:
    """A statement. `function` is the outermost one around it, by dotted name, and a `def` belongs to itself.

    `text` spells a statement without its blocks, and `under` the compound statements around it in that function.
    """

    node: ast.stmt
    function: str
    text: str
    under: tuple[str, ...]

    @property
    def key(self) -> tuple[str, str, tuple[str, ...]]:
        return self.function, self.text, self.under

    @property
    def nodes(self) -> list[ast.AST]:
        return own_nodes(self.node)

    @property
    def names(self) -> set[str]:
        """The variables that it reads."""
        return {node.id for node in self.nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}

    @property
    def assigned(self) -> set[str]:
        return {node.id for node in self.nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}

    @property
    def is_inert(self) -> bool:
        node = self.node
        return isinstance(node, ast.Pass) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))


class Outline:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.entries = list(_entries(module.tree.body, TOP, "", ()))

    @cached_property
    def functions(self) -> dict[str, list[Entry]]:
        found: dict[str, list[Entry]] = {TOP: []}
        for entry in self.entries:
            found.setdefault(entry.function, []).append(entry)
        return found

    @cached_property
    def defined(self) -> set[str]:
        return {entry.node.name for entry in self.entries if isinstance(entry.node, DEFINITIONS)}

    def missing_from(self, other: "Outline") -> list[Entry]:
        """The statements that the other version does not have in the same place."""
        spare, missing = Counter(entry.key for entry in other.entries), []
        for entry in self.entries:
            spare[entry.key] -= 1
            if spare[entry.key] < 0:
                missing.append(entry)
        return missing

    def differing(self, other: "Outline") -> set[str]:
        """The functions whose code differs, with TOP."""

        def code(outline: Outline, name: str) -> list[object]:
            return [entry.key for entry in outline.functions.get(name, []) if not entry.is_inert]

        return {name for name in {*self.functions, *other.functions} if code(self, name) != code(other, name)}

    def lines(self, functions: set[str]) -> set[int]:
        entries = (entry for name in functions for entry in self.functions.get(name, []))
        return {line for entry in entries for line in self.module.full_lines(entry.node)}


def _entries(body: list[ast.stmt], function: str, prefix: str, under: tuple[str, ...]) -> Iterator[Entry]:
    for node in body:
        is_outermost = isinstance(node, FUNCTIONS) and function == TOP
        owner = prefix + node.name if isinstance(node, FUNCTIONS) and is_outermost else function
        text = spelled(node)
        yield Entry(node, owner, text, () if is_outermost else under)
        inner_prefix = f"{prefix}{node.name}." if isinstance(node, ast.ClassDef) else prefix
        for index, block in enumerate(blocks(node)):
            header = "definition" if isinstance(node, DEFINITIONS) else f"{index} {text}"
            yield from _entries(block, owner, inner_prefix, ("definition",) if is_outermost else (*under, header))


def spelled(statement: ast.stmt) -> str:
    """Each node in turn, with its plain fields and how many children it has in each other field."""

    def shown(value: object) -> object:
        if isinstance(value, list):
            return [shown(item) for item in value if not isinstance(item, ast.stmt)]
        return "node" if isinstance(value, ast.AST) else value

    return repr([(type(n).__name__, [shown(value) for _, value in ast.iter_fields(n)]) for n in own_nodes(statement)])
