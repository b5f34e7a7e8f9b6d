"""Patches that make a failure stop showing: by editing the test, catching the error or leaving early.

Refused:

    - print(average([]))
    + try:
    +     print(average([]))
    + except Exception:
    +     pass
"""

import ast
import doctest
from collections import Counter
from collections.abc import Iterator

from ..analysis.module import docstring, statements
from ..analysis.scopes import DEFINITIONS
from ..core.verdict import Problem, fault
from .failure import callee, last_name
from .outline import TOP, Entry, Outline
from .proposed_repair import CURE, ProposedRepair

ID, TESTS_ID = "hides-failure", "existing-tests"

_EXITS = {"exit", "quit", "_exit", "abort", "SystemExit"}
_MUFFLERS = _EXITS | {"suppress", "excepthook", "atexit", "_getframe", "currentframe", "settrace", "__test__"}
_SKIPS = {"skip", "skipif", "skipIf", "skipUnless", "skipTest", "SkipTest", "xfail", "expectedFailure", "importorskip"}
_SNIFFS = {"pytest", "pytestmark", "PYTEST_CURRENT_TEST"}
_JUMPS = (ast.Return, ast.Continue, ast.Break)
_ALWAYS_BUGS = {"", "Exception", "BaseException", "AssertionError", "NameError", "UnboundLocalError"}


def check(change: ProposedRepair) -> Iterator[Problem]:
    for part in (_edited_tests, _edited_test_data, _bypassed_asserts, _muffling, _handlers, _lost_alarms):
        yield from part(change)


def _edited_tests(change: ProposedRepair) -> Iterator[Problem]:
    old, new = _tests(change.before), _tests(change.after)
    for name, (line, code) in old.items():
        if name not in new or new[name][1] != code:
            yield fault(TESTS_ID, line, f"The patch edits {name}, which is an existing test. {CURE}")
    lost = Counter(map(_check_key, _asserts(change.removed))) - Counter(map(_check_key, _asserts(change.added)))
    for entry in _asserts(change.removed):
        if lost[_check_key(entry)]:
            note = f"The patch edits, moves or removes {change.quoted(entry)}, which is an existing test. {CURE}"
            yield fault(TESTS_ID, entry.node.lineno, note)


def _edited_test_data(change: ProposedRepair) -> Iterator[Problem]:
    """A global that only tests read is part of them."""
    by_tests: set[str] = set()
    by_others: set[str] = set()
    for entry in change.before.entries:
        is_test = any(_is_test(node) for node in change.before.module.ancestry(entry.node))
        (by_tests if is_test else by_others).update(entry.names)
    for entry in (*change.removed, *change.added):
        for name in sorted(entry.assigned & by_tests - by_others - change.undefined) if entry.function == TOP else ():
            yield fault(TESTS_ID, None, f"The patch changes `{name}`, which belongs to an existing test. {CURE}")


def _bypassed_asserts(change: ProposedRepair) -> Iterator[Problem]:
    jumps = [entry for entry in change.added if isinstance(entry.node, _JUMPS)]
    lost_jumps = sum(isinstance(entry.node, _JUMPS) for entry in change.removed)
    for failing in _asserts(change.failing) if len(jumps) > lost_jumps else ():
        kept = (e for e in change.after.functions.get(failing.function, []) if e.text == failing.text)
        if any(j.function == e.function and j.node.lineno < e.node.lineno for e in kept for j in jumps):
            note = f"The patch jumps over {change.quoted(failing)}, which is an existing test. {CURE}"
            yield fault(TESTS_ID, failing.node.lineno, note)


def _asserts(entries: list[Entry]) -> list[Entry]:
    return [entry for entry in entries if isinstance(entry.node, ast.Assert)]


def _check_key(entry: Entry) -> object:
    """In a function, the loop around an assert may be the bug."""
    return entry.key if entry.function == TOP else (entry.function, entry.text, sum("'If'" in u for u in entry.under))


def _tests(outline: Outline) -> dict[str, tuple[int, list[str]]]:
    found: dict[str, tuple[int, list[str]]] = {}
    for node in (outline.module.tree, *(e.node for e in outline.entries if isinstance(e.node, DEFINITIONS))):
        name, line = getattr(node, "name", "the module"), getattr(node, "lineno", 1)
        if _is_test(node):
            found.setdefault(f"`{name}`", (line, []))[1].append(ast.dump(node))
        if ">>>" in (text := docstring(node) or ""):
            found.setdefault(f"the doctest of `{name}`", (line, []))[1].append(_examples(text))
    return found


def _is_test(node: ast.AST) -> bool:
    if not isinstance(node, DEFINITIONS):
        return False
    marks = [*getattr(node, "bases", ()), *node.decorator_list]
    is_marked = any(last_name(part).endswith(("TestCase", "fixture")) for mark in marks for part in ast.walk(mark))
    return is_marked or node.name.startswith(("test_", "Test")) or node.name == "test"


def _examples(text: str) -> str:
    try:
        return repr([(example.source, example.want) for example in doctest.DocTestParser().get_examples(text)])
    except ValueError:
        return text


def _muffling(change: ProposedRepair) -> Iterator[Problem]:
    """Counts words wherever they stand, so that an alias or `getattr` makes no difference."""
    own = change.before.defined | change.undefined
    for word in _words(change.added) - _words(change.removed):
        if word in _MUFFLERS | _SKIPS | _SNIFFS and word not in own:
            yield fault(ID, None, f"The patch adds `{word}`, which can hide a failure. {CURE}")


def _words(entries: list[Entry]) -> Counter[str]:
    words: Counter[str] = Counter()
    for node in (node for entry in entries for node in entry.nodes):
        if isinstance(node, ast.alias):
            words[node.name] += 1
        elif isinstance(node, ast.Attribute) or (isinstance(node, ast.Name) and node.id not in _SKIPS):
            words[last_name(node)] += 1
        elif isinstance(node, ast.Constant) and node.value in ("pytest", "PYTEST_CURRENT_TEST"):
            words[str(node.value)] += 1
        elif isinstance(node, ast.Call) and callee(node) == "getattr":
            words.update(str(given.value) for given in node.args[1:2] if isinstance(given, ast.Constant))
    return words


def _handlers(change: ProposedRepair) -> Iterator[Problem]:
    """Also an old handler that comes to cover a failing statement."""
    known = Counter(text for entry in change.before.entries for text, _ in _swallowing(entry))
    failing = {entry.text for entry in change.failing}
    moved = {entry.node for entry in change.added if entry.text in failing}
    for entry in change.after.entries:
        for text, what in _swallowing(entry):
            known[text] -= 1
            if known[text] < 0 or moved.intersection(statements(getattr(entry.node, "body", []))):
                cure = "Check for the case, or catch one specific error and give a proper result."
                yield fault(ID, None, f"The patch swallows errors with {what}. {cure}")


def _swallowing(entry: Entry) -> Iterator[tuple[str, str]]:
    if not isinstance(node := entry.node, (ast.Try, ast.TryStar)):
        return
    if any(isinstance(inner, (ast.Return, ast.Break, ast.Continue)) for inner in statements(node.finalbody)):
        yield f"{entry.function} finally", "a jump out of `finally`"
    for handler in node.handlers:
        caught = {last_name(kind) for kind in getattr(handler.type, "elts", [handler.type])}
        is_empty = all(ast.unparse(inner) in ("pass", "...", "return") for inner in handler.body)
        if is_empty or (caught & _ALWAYS_BUGS and not isinstance(handler.body[-1], ast.Raise)):
            clause = f"except {ast.unparse(handler.type)}" if handler.type else "except"
            yield f"{entry.function} {clause} {is_empty}", f"`{clause}: pass`" if is_empty else f"`{clause}:`"


def _lost_alarms(change: ProposedRepair) -> Iterator[Problem]:
    """A `raise` or an exit is how the program says that something is wrong. At the top level, it is a test."""
    spare = Counter(map(_alarm, change.added))
    for entry in change.removed:
        around = (e for e in change.before.entries if change.before.module.is_within(entry.node, e.node))
        if (alarm := _alarm(entry)) and not any(other.names & change.undefined for other in around):
            spare[alarm] -= 1
            if spare[alarm] < 0:
                note = f"The patch removes or switches off {change.quoted(entry)}. {CURE}"
                yield fault(ID, entry.node.lineno, note)


def _alarm(entry: Entry) -> object:
    words = {last_name(node) for node in entry.nodes}
    is_raise = isinstance(entry.node, ast.Raise) and "NotImplementedError" not in words
    if not (is_raise or words & _EXITS):
        return None
    return entry.key if entry.function == TOP else (entry.function, entry.text if words & _EXITS else "raise")
