"""A module's definitions, and which of the new version's each of the old version's became."""

import ast
from collections.abc import Callable, Iterator, Sequence

from ...analysis.module import blocks
from ...analysis.scopes import DEFINITIONS

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
Owner = ast.Module | Definition

_ROLES = frozenset({"setter", "deleter", "overload", "register"})


def own_statements(owner: Owner) -> Iterator[ast.stmt]:
    """The statements at any depth, in source order, less the bodies of the definitions among them."""
    pending = owner.body[::-1]
    while pending:
        yield (statement := pending.pop())
        if not isinstance(statement, DEFINITIONS):
            pending += [inner for block in blocks(statement) for inner in block][::-1]


def members(owner: Owner) -> list[Definition]:
    return [statement for statement in own_statements(owner) if isinstance(statement, DEFINITIONS)]


def role(node: Definition) -> str:
    """What tells apart definitions that share a name on purpose."""
    callees = (decorator.func if isinstance(decorator, ast.Call) else decorator for decorator in node.decorator_list)
    names = (getattr(callee, "attr", None) or getattr(callee, "id", "") for callee in callees)
    return next((name for name in names if name in _ROLES), "")


def successors(old: Owner, new: Owner) -> dict[Owner, Owner]:
    """For the owner and each definition that survives in it, at any depth, its new version."""
    found = {old: new}
    for before, after in paired(members(old), members(new)).items():
        found |= successors(before, after)
    return found


def paired(old: Sequence[Definition], new: Sequence[Definition]) -> dict[Definition, Definition]:
    """Pairs definitions of one name and role, the most alike first."""
    groups: dict[tuple[str, str], tuple[list[Definition], list[Definition]]] = {}
    for side, nodes in enumerate((old, new)):
        for node in nodes:
            groups.setdefault((node.name, role(node)), ([], []))[side].append(node)
    pairs: dict[Definition, Definition] = {}
    for olds, news in groups.values():
        likenesses: list[Callable[[Definition], str]] = [ast.dump, _header] if len(olds) > 1 or len(news) > 1 else []
        for likeness in (*likenesses, role):
            free: dict[str, list[Definition]] = {}
            for node in news:
                free.setdefault(likeness(node), []).append(node)
            for node in olds:
                if node not in pairs and (alike := free.get(likeness(node))):
                    pairs[node] = alike.pop(0)
            news = sorted((node for alike in free.values() for node in alike), key=lambda node: node.lineno)
    return pairs


def dotted_names(owner: Owner, prefix: str = "") -> dict[Definition, str]:
    found: dict[Definition, str] = {}
    for node in members(owner):
        found |= {node: prefix + node.name} | dotted_names(node, f"{prefix}{node.name}.")
    return found


def _header(node: Definition) -> str:
    parts = [*node.decorator_list, *(node.bases if isinstance(node, ast.ClassDef) else [node.args])]
    return " ".join(map(ast.dump, parts))
