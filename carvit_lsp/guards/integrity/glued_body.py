"""No body, or decorator, passes to the definition next to it. Declaring a removal does not excuse that.

Accepted, with the removal of `close` declared:

      def load():
          read()
    - def close():
    -     erase()

Refused:

      def load():
          read()
    - def close():
          erase()
"""

import ast
from collections import Counter
from collections.abc import Iterator

from ...analysis.module import Module, docstring, lines_of
from ...analysis.scopes import DEFINITIONS, FUNCTIONS
from ...verdict import Problem, fault
from .edit import Edit
from .outline import Definition, Owner, dotted_names, members, own_statements, successors

ID = "glued-body"

_Key = tuple[int, str]
"""A statement with its indentation: code that was indented anew was moved on purpose."""


def check(edit: Edit) -> Iterator[Problem]:
    if edit.before.module and edit.after.module:
        yield from _Search(edit.before.module, edit.after.module).problems()


class _Search:
    def __init__(self, before: Module, after: Module) -> None:
        self.before = before
        self.after = after
        self.successor = successors(before.tree, after.tree)
        self.names = dotted_names(before.tree)

    def problems(self) -> Iterator[Problem]:
        for old, new in self.successor.items():
            siblings = members(old)
            for position, node in enumerate(siblings):
                if node not in self.successor:
                    yield from self._left_body(node, old, siblings[:position])
                    yield from self._left_decorators(node, siblings[position:])
            yield from self._cut_bodies(old, new)
            yield from self._under_new_header(old, new)

    def _left_body(self, lost: Definition, parent: Owner, earlier: list[Definition]) -> Iterator[Problem]:
        """The header went, and the body stayed."""
        body = _keys(lost)
        for old in self._ending_before(parent, earlier):
            new = self.successor[old]
            gained = (_keys(new) - _keys(old)) & body
            if not gained or _mentions(old, lost.name, lost) > _mentions(new, lost.name):  # It replaces a call.
                continue
            glued = [statement for statement in own_statements(new) if _key(statement) in gained]
            if glued[-1].end_lineno == new.body[-1].end_lineno or 2 * gained.total() >= body.total():
                yield self._glued(lost, self._title(old), glued[-gained.total()].lineno)
                return

    def _ending_before(self, parent: Owner, earlier: list[Definition]) -> Iterator[Owner]:
        yield parent
        while survivors := [node for node in earlier if node in self.successor]:
            yield survivors[-1]
            earlier = members(survivors[-1])

    def _left_decorators(self, lost: Definition, later: list[Definition]) -> Iterator[Problem]:
        if old := next((node for node in later if node in self.successor), None):
            gained = _decorators(self.successor[old]) - _decorators(old)
            for decorator in lost.decorator_list[:1]:
                if ast.dump(decorator) in gained:
                    note = (
                        f"The decorator of `{self.names[lost]}` on line {decorator.lineno} would be glued to "
                        f"{self._title(old)}. Remove it with its definition."
                    )
                    yield fault(ID, decorator.lineno, note)

    def _cut_bodies(self, old: Owner, new: Owner) -> Iterator[Problem]:
        """A header came into the middle of a function, and took the rest of its body."""
        siblings = members(new)
        following = {node: siblings[position:] for position, node in enumerate(siblings, 1)}
        for was in members(old):
            now = self.successor.get(was)
            if not (isinstance(was, FUNCTIONS) and isinstance(now, FUNCTIONS)) or self._ends_alike(was, now):
                continue
            gone = _keys(was) - _keys(now)
            for taker in following[now]:
                if any(self.successor.get(node) is taker for node in members(old)):
                    break
                taken = [statement for statement in taker.body if _key(statement) in gone]
                if not taken or _key(taken[-1]) != _key(was.body[-1]) or _mentions(now, taker.name):
                    continue
                has_own_body = any(_key(s) not in _keys(was) for s in taker.body[bool(docstring(taker)) :])
                is_only_cut = _keys(now) <= _keys(was) and has_own_body
                lost_return = _returns_value(was) and not _returns_value(now)
                if _is_dead(taken[-1], taker) or ((is_only_cut or lost_return) and not _mentions(taker, now.name)):
                    note = (
                        f"The end of `{self.names[was]}` would be glued to `{taker.name}` (line {taken[0].lineno} "
                        f"of the result). Put `{taker.name}` after line {was.end_lineno}, where that body ends."
                    )
                    yield fault(ID, was.lineno, note)

    def _under_new_header(self, old: Owner, new: Owner) -> Iterator[Problem]:
        """A new or renamed function ends with a lost one's body, after a `return` or after another lost one's body."""
        lost = [node for node in members(old) if node not in self.successor]
        kept = {self.successor.get(node) for node in members(old)}
        for taker in (node for node in members(new) if node not in kept) if lost else ():
            for earlier, node in zip([None, *lost], lost, strict=False):
                if not _keys(node) or _key(node.body[-1]) != _key(taker.body[-1]):
                    continue
                has_both = earlier and _keys(earlier) and _keys(earlier) + _keys(node) <= _keys(taker)
                is_merged = earlier and has_both and not _mentions(earlier, node.name)
                if is_merged or (_is_dead(taker.body[-1], taker) and not _is_dead(node.body[-1], node)):
                    yield self._glued(node, f"`{taker.name}`", taker.body[-1].lineno)

    def _glued(self, lost: Definition, title: str, line: int) -> Problem:
        note = (
            f"The body of `{self.names[lost]}` would be glued to {title} (line {line} of the result). "
            f"Keep the header on line {lost.lineno}, or remove the body with it."
        )
        return fault(ID, lost.lineno, note)

    def _ends_alike(self, old: Definition, new: Definition) -> bool:
        return self.before.source.line(lines_of(old)[-1]) == self.after.source.line(lines_of(new)[-1])

    def _title(self, owner: Owner) -> str:
        return "the code before it" if isinstance(owner, ast.Module) else f"`{self.names[owner]}`"


def _keys(owner: Owner) -> Counter[_Key]:
    return Counter(_key(statement) for statement in own_statements(owner) if not _is_filler(statement))


def _key(statement: ast.stmt) -> _Key:
    return statement.col_offset, statement.name if isinstance(statement, DEFINITIONS) else ast.dump(statement)


def _is_filler(statement: ast.stmt) -> bool:
    value = statement.value if isinstance(statement, ast.Expr) else None
    return isinstance(statement, ast.Pass) or (isinstance(value, ast.Constant) and value.value is ...)


def _decorators(owner: Owner) -> Counter[str]:
    return Counter(map(ast.dump, getattr(owner, "decorator_list", ())))


def _mentions(owner: Owner, name: str, without: Definition | None = None) -> int:
    """How often the owner's own code names something."""
    pending: list[ast.AST] = list(owner.body)
    count = 0
    while pending:
        node = pending.pop()
        count += name in (getattr(node, "id", None), getattr(node, "attr", None))
        if node is not without and not (isinstance(node, DEFINITIONS) and not isinstance(owner, FUNCTIONS)):
            pending += ast.iter_child_nodes(node)
    return count


def _is_dead(statement: ast.stmt, owner: Definition) -> bool:
    return any(isinstance(earlier, (ast.Return, ast.Raise)) for earlier in owner.body[: owner.body.index(statement)])


def _returns_value(function: Definition) -> bool:
    return isinstance(last := function.body[-1], ast.Return) and last.value is not None
