"""Whether the tests that were there fare at least as well with the patch."""

from collections.abc import Iterator

from ..core.errors import excerpt
from ..core.receipt import Receipt
from ..core.verdict import Problem, doubt, fault
from .hiding import TESTS_ID

_FAILED, _PASSED = ("failed", "error"), ("passed", "xpassed")


def check(before: Receipt, after: Receipt) -> Iterator[Problem]:
    """A test that failed before may still fail. One that could not be collected before must now pass."""
    old, new = before.tests or {}, after.tests
    if new is None:
        note = f"The existing tests gave no outcomes: `{after.command}` {after.ending}."
        yield (doubt if before.tests is None else fault)(TESTS_ID, None, note)
        return
    for test in {**old, **new}:
        was, now = old.get(test), new.get(test)
        is_collected_now = was in _FAILED and "::" not in test
        if now in _FAILED:
            what = None if was in _FAILED else "fails"
        elif now is None:
            what = None if is_collected_now else "vanishes"
        else:
            what = None if now in _PASSED or was in (now, None) else "is skipped" if now == "skipped" else "fails"
        if what:
            yield fault(TESTS_ID, None, f"With the patch, the existing test `{excerpt(test, 120)}` {what}.")
