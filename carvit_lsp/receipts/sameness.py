"""Whether two runs did the same. Line numbers, timings and pytest's own text are not behaviour."""

import hashlib
import json
import re
from collections.abc import Collection
from itertools import zip_longest

from ..core.errors import excerpt
from ..core.receipt import Receipt
from .process import Finished

_PYTEST_MARK = re.compile("\x1e</?pytest>\x1e")
_NOT_BEHAVIOUR = (
    (re.compile("\x1e<pytest>\x1e[^\x1e]*+(?:\x1e(?!</?pytest>)[^\x1e]*+)*+\x1e</pytest>\x1e"), ""),
    (_PYTEST_MARK, ""),
    # A frame of a traceback, and a warning, quote the source below them.
    (re.compile(r'(?m)^([ |]*  )(File ".*", line )\d+(.*\n)(?:\1  .*\n)*'), r"\1\2N\3"),
    (re.compile(r"(?m)^(.+\.py:)\d+(: \w*Warning: .*\n)(?:  .*\n)?"), r"\1N\2"),
    (re.compile(r"(?m)^(Ran \d+ tests? in )[\d.]+s$"), r"\1N s"),
    (re.compile(r"(?m)^([= ]*\d+ (?:passed|failed|skipped)\b.* in )[\d.]+s\b.*$"), r"\1N s"),
    (re.compile(r"(?<= at 0x)[0-9a-f]{6,}(?=[>,;])"), "N"),
)


def difference(before: Receipt, after: Receipt, unsteady: Collection[str] = ()) -> str | None:
    """The first thing that differs, as a clause. Runs that were stopped differ only in how they ended.

    `unsteady` are test functions whose cases have other ids in each run.
    """
    old, new = before.tests or {}, after.tests or {}
    changed = changed_tests(before, after, unsteady)
    if changed and None not in (before.exit_code, after.exit_code):
        test = min(changed, key=lambda test: new.get(test) not in ("failed", "error"))
        more = f" (and {len(changed) - 1} more)" if len(changed) > 1 else ""
        error = re.search(r"(?m)^E +(.+)", after.output) if new.get(test) in ("failed", "error") else None
        cause = f": `{excerpt(error[1], 160)}`" if error and error[0] not in before.output else ""
        return f"the test `{test}` went from {old.get(test, 'absent')} to {new.get(test, 'absent')}{more}{cause}"
    if before.ending != after.ending:
        last = after.stderr.strip().rpartition("\n")[2]
        cause = f": `{excerpt(last, 160)}`" if last and last not in before.stderr else ""
        return f"it {before.ending} before, and {after.ending} after{cause}"
    if before.exit_code is None or (before.digest or before.output) == (after.digest or after.output):
        return None
    for first, second in zip_longest(*(_plain(receipt.output).split("\n") for receipt in (before, after))):
        if first != second and not any(line and line.endswith(" left out]") for line in (first, second)):
            if before.tests is None:
                return f"it printed {_quoted(first, second)} before, and {_quoted(second, first)} after"
    return "its output differs" + (", in a part that is too long to keep" if after.truncated else "")


def changed_tests(before: Receipt, after: Receipt, unsteady: Collection[str] = ()) -> list[str]:
    old, new = before.tests or {}, after.tests or {}
    passed_over = renamed_tests(before, after).intersection(unsteady)
    changed = (test for test in {**old, **new} if old.get(test) != new.get(test))
    return [test for test in changed if (test in old and test in new) or function_of(test) not in passed_over]


def renamed_tests(before: Receipt, after: Receipt) -> set[str]:
    """The test functions with cases that have other ids, but are as many and end the same, one for one."""
    old, new = before.tests or {}, after.tests or {}
    outcomes: dict[str, tuple[list[str], list[str]]] = {}
    for side, (own, other) in enumerate(((old, new), (new, old))):
        for test in (test for test in own if test not in other):
            outcomes.setdefault(function_of(test), ([], []))[side].append(own[test])
    return {function for function, (had, has) in outcomes.items() if had == has}


def function_of(test: str) -> str:
    file, _, name = test.partition("::")
    return f"{file}::{name.partition('[')[0]}"


def digest(finished: Finished) -> str:
    if finished.truncated:
        return finished.digest
    return hashlib.sha256(json.dumps([_plain(finished.stdout), _plain(finished.stderr)]).encode()).hexdigest()


def without_marks(output: str) -> str:
    return _PYTEST_MARK.sub("", output)


def _plain(output: str) -> str:
    for pattern, replacement in _NOT_BEHAVIOUR:
        output = pattern.sub(replacement, output)
    return output


def _quoted(line: str | None, other: str | None) -> str:
    """The part of a line where it departs from another."""
    if not line:
        return "nothing there"
    same = next((i for i, (a, b) in enumerate(zip(line, other or "", strict=False)) if a != b), len(other or ""))
    start = max(0, min(same, len(line)) - 60)
    return f"`{'...' * bool(start)}{line[start : start + 120]}{'...' * (len(line) > start + 120)}`"
