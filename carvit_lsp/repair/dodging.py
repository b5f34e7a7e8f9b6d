"""Patches that leave the fault in place and steer the run round it, or that throw away what the code was for.

Refused:

    - print(average([]))
    + print(average([1]))
"""

import ast
import copy
import difflib
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

from ..analysis.module import blocks
from ..analysis.scopes import FUNCTIONS
from ..core.verdict import Problem, fault
from .failure import callee, last_name
from .outline import TOP, Entry, Outline, spelled
from .proposed_repair import CURE, ProposedRepair

ID = "dodges-failure"

_CALLERS_MISTAKES = {"TypeError", "AttributeError", "NameError", "KeyError", "FileNotFoundError"}
_IMPORTS = (ast.Import, ast.ImportFrom)
_JUMPS = (ast.Return, ast.Raise, ast.Continue, ast.Break)
_FOREIGN_CONSTANTS = {"true", "false", "none", "null", "nil"}


def check(change: ProposedRepair) -> Iterator[Problem]:
    parts = (_lost_calls, _lost_statements, _dead_code, _other_input, _only_the_caller, _gutting, _stand_ins)
    for part in (*parts, _shadowing, _special_cases):
        for line, what in part(change):
            yield fault(ID, line, f"The patch {what}. {CURE}")


_Found = Iterator[tuple[int | None, str]]


def _lost_calls(change: ProposedRepair) -> _Found:
    """A call may give way to another of the file's own functions, unless the failure came through it."""

    def uses(entries: Iterable[Entry]) -> Counter[str]:
        found = ((last_name(node), entry) for entry in entries for node in entry.nodes)
        return Counter(n for n, entry in found if n in change.before.defined and n != entry.function.split(".")[-1])

    had, has = uses(change.removed), uses(change.added)
    for entry in change.removed:
        for name in uses([entry]):
            if had[name] > has[name] and (had.total() > has.total() or entry.node in change.failure.callers):
                yield entry.node.lineno, f"removes the call of `{name}` on line {entry.node.lineno}"


def _lost_statements(change: ProposedRepair) -> _Found:
    indented = {e.text for e in change.added if e.function != TOP and e.function in change.before.functions}
    for entry in _working(change.removed):
        if entry.function == TOP and entry.text in indented and entry.node in change.failure.raisers:
            continue
        gone, new = (
            _working(e for e in side if e.function == entry.function) for side in (change.removed, change.added)
        )
        heirs = [other for other in new if other.names & entry.names or type(other.node) is type(entry.node)]
        line, is_failing = entry.node.lineno, entry in change.failing
        is_output = isinstance(entry.node, ast.Expr) and (entry.function == TOP or "print" in entry.names)
        is_shorter = _outputs(new) < _outputs(gone) and len(new) < len(gone)
        if (is_failing and not heirs) or (is_output and is_shorter):
            yield line, f"removes {change.quoted(entry)}"
        elif is_failing and _variables(entry) - _FOREIGN_CONSTANTS and not any(map(_variables, heirs)):
            quoted = {node.value for heir in heirs for node in heir.nodes if isinstance(node, ast.Constant)}
            if not _variables(entry) <= quoted & change.undefined:
                yield line, f"replaces {change.quoted(entry)} with a fixed value"
        elif entry.function == TOP and entry.node in change.failure.callers:
            if all(len(heir.under) != len(entry.under) for heir in heirs if heir.names & entry.names):
                yield line, f"lets the run get round {change.quoted(entry)}"


def _working(entries: Iterable[Entry]) -> list[Entry]:
    return [entry for entry in entries if not entry.is_inert and not isinstance(entry.node, _IMPORTS)]


def _outputs(entries: list[Entry]) -> int:
    return sum(isinstance(entry.node, (ast.Expr, ast.Return)) for entry in entries)


def _variables(entry: Entry) -> set[str]:
    return entry.names - {last_name(n.func) for n in entry.nodes if isinstance(n, ast.Call)}


def _dead_code(change: ProposedRepair) -> _Found:
    def stranded(outline: Outline) -> list[ast.stmt]:
        pairs = (pair for entry in outline.entries for block in blocks(entry.node) for pair in pairwise(block))
        return [late for early, late in pairs if isinstance(early, _JUMPS)]

    def decided(outline: Outline) -> int:
        return sum(_is_decided(node) for entry in outline.entries for node in entry.nodes)

    if len(found := stranded(change.after)) > len(stranded(change.before)):
        added = [entry.node for entry in change.added if entry.node in found]
        statement = change.after.module.quote((added or found)[0])
        yield None, f"leaves {statement} where it can never run, below a jump with the same indentation"
    if decided(change.after) > decided(change.before):
        yield None, "adds a fixed condition, so that some code can never run"


def _is_decided(node: ast.AST) -> bool:
    if isinstance(node, ast.BoolOp):
        return any(_is_literal(value) for value in node.values[:-1])
    if not isinstance(node, (ast.If, ast.IfExp, ast.While)) or ast.unparse(node).startswith("while True"):
        return False
    tests = node.test.values if isinstance(node.test, ast.BoolOp) else [node.test]
    return any(not any(isinstance(n, (ast.Name, ast.Attribute)) for n in ast.walk(test)) for test in tests)


def _other_input(change: ProposedRepair) -> _Found:
    """Data that reaches the failing call may change its type or lose a slip of the pen, but not become other data."""
    is_unbound = bool(change.failure.errors & {"NameError", "UnboundLocalError"})
    for failing in change.failing:
        is_demand = failing.node in change.failure.callers or isinstance(failing.node, ast.Assert)
        around = [e for e in change.before.entries if change.before.module.is_within(failing.node, e.node)]
        names = {name for entry in around for name in entry.names}
        for entry in change.removed:
            if entry.function in (failing.function, TOP) and (entry in around or entry.assigned & names):
                shape, old = _without_data(entry.node)
                for new in (data for form, data in (_without_data(e.node) for e in change.added) if form == shape):
                    if any(_is_other(a, b, is_demand) for a, b in zip(old, new, strict=True)):
                        yield entry.node.lineno, f"changes the data in {change.quoted(entry)}"
        kept = (e for e in change.before.functions[failing.function] if e not in change.removed)
        given = names & {name for entry in kept for name in entry.assigned} if is_demand else set()
        for entry in change.added:
            is_literal = isinstance(entry.node, ast.Assign) and _is_literal(entry.node.value)
            if is_literal and entry.function == failing.function and (overwritten := entry.assigned & given):
                if not any(entry.assigned & other.assigned for other in change.removed) and not is_unbound:
                    yield failing.node.lineno, f"overwrites `{min(overwritten)}` before {change.quoted(failing)}"


def _without_data(statement: ast.stmt) -> tuple[str, list[object]]:
    data: list[object] = []

    class Blanking(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            if _is_literal(node):
                data.append(ast.literal_eval(ast.unparse(node)))
                return ast.Constant(None)
            is_index = isinstance(node, (ast.BinOp, ast.Subscript)) or (
                isinstance(node, ast.Call) and callee(node) == "range"
            )
            is_inner = isinstance(node, ast.stmt) and node is not blank
            return node if is_index or is_inner else self.generic_visit(node)

    blank = copy.deepcopy(statement)
    Blanking().visit(blank)
    return spelled(blank), data


def _is_other(old: object, new: object, is_demand: bool) -> bool:
    if not is_demand:
        return old in ([], (), {}, "") and bool(new) and type(old) is type(new)

    def is_same_without(marks: str) -> bool:
        return len({str(value).translate(str.maketrans("", "", marks)) for value in (old, new)}) == 1

    is_retyped = is_same_without("'\"") or (type(old) is not type(new) and is_same_without("'\"()[]{}, "))
    is_slip = isinstance(old, str) and old.isidentifier() and difflib.get_close_matches(old, [str(new)], 1, 0.7)
    return not (is_retyped or is_slip)


def _only_the_caller(change: ProposedRepair) -> _Found:
    """Unless the call itself is malformed, the function would still fail on the same input."""
    read = {name for entry in change.before.entries if entry.function != TOP for name in entry.names}
    is_shared = any(isinstance(entry.node, _IMPORTS) or entry.assigned & read for entry in change.added)
    errors = change.failure.errors
    if change.functions == {TOP} and change.failure.callers and errors and not errors & _CALLERS_MISTAKES:
        if not is_shared:
            line = change.failure.raisers[-1].lineno
            yield line, f"changes only the code that calls the failing function, so line {line} can still fail"


def _gutting(change: ProposedRepair) -> _Found:
    for name in change.functions - {TOP}:
        old, new = change.before.functions.get(name), change.after.functions.get(name)
        if not old or not new or not isinstance(node := new[0].node, FUNCTIONS):
            continue
        parameters = {n.arg for n in ast.walk(node.args) if isinstance(n, ast.arg)} - {"self", "cls"}
        had, has = ({read for entry in entries for read in entry.names} for entries in (old, new))
        if unused := sorted(parameters & had - has):
            yield old[0].node.lineno, f"makes `{name}` ignore its argument `{unused[0]}`"
        was, now = ([e.node.value for e in entries if isinstance(e.node, ast.Return)] for entries in (old, new))
        computed = [
            value for value in was if value and not _is_literal(value) and last_name(value) not in _FOREIGN_CONSTANTS
        ]
        fixed = {ast.dump(value) for value in now if value}
        if computed and len(fixed) < 2 and all(value is None or _is_literal(value) for value in now):
            yield old[0].node.lineno, f"makes `{name}` return a fixed value"


def _stand_ins(change: ProposedRepair) -> _Found:
    """A misspelt name that is given a value of its own."""
    bound = {name for entry in change.before.entries for name in entry.assigned}
    bound |= {node.arg for entry in change.before.entries for node in entry.nodes if isinstance(node, ast.arg)}
    for entry in change.added:
        if isinstance(entry.node, (ast.Assign, ast.AnnAssign)) and entry.node.value and _is_literal(entry.node.value):
            for name in entry.assigned & change.undefined:
                if meant := difflib.get_close_matches(name, bound, 1, 0.8):
                    yield None, f"invents a value for `{name}`, which looks like a slip for `{meant[0]}`"


def _shadowing(change: ProposedRepair) -> _Found:
    def bindings(entries: list[Entry]) -> Counter[str]:
        defined = (
            e.function for e in entries if isinstance(e.node, FUNCTIONS) and not (e.under or e.node.decorator_list)
        )
        return Counter([*defined, *(name for e in entries if e.function == TOP for name in e.assigned)])

    for name in bindings(change.added) - bindings(change.removed):
        if name in change.before.functions:
            yield None, f"puts a second `{name}` in place of the first"


def _special_cases(change: ProposedRepair) -> _Found:
    """`if values == [1, 2, 3]: return 2`, for the very input that a test or the failing run gives."""
    trees = (change.test, *(entry.node for entry in change.before.entries if entry.function == TOP))
    given = {
        ast.dump(node)
        for tree in (*trees, *(e.node for e in change.failing))
        for node in ast.walk(tree)
        if _is_datum(node)
    }
    choices = (ast.If, ast.IfExp)
    old = {ast.dump(node.test) for node in ast.walk(change.before.module.tree) if isinstance(node, choices)}
    for node in (node for entry in change.added for node in entry.nodes):
        if isinstance(node, choices) and ast.dump(node.test) not in old:
            result = node.body if isinstance(node, ast.IfExp) else getattr(node.body[-1], "value", None)
            compared = [n for n in ast.walk(node.test) if isinstance(n, ast.Compare) and isinstance(n.ops[0], ast.Eq)]
            values = (side for n in compared for side in (n.left, *n.comparators))
            if result and _is_datum(result) and any(ast.dump(value) in given for value in values):
                yield None, f"gives a fixed answer for one input, in {change.after.module.quote(node)}"


def _is_datum(node: ast.AST) -> bool:
    """A literal other than the usual base cases."""
    return _is_literal(node) and ast.literal_eval(ast.unparse(node)) not in (None, 0, 1, -1, "", [], (), {})


def _is_literal(node: ast.AST) -> bool:
    if not isinstance(node, (ast.Constant, ast.List, ast.Tuple, ast.Set, ast.Dict, ast.UnaryOp)):
        return False
    try:
        ast.literal_eval(node)
    except (ValueError, TypeError):
        return False
    return True
