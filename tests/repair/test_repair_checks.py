"""What the text of a patch alone decides. Every honest repair here must get as far as being run."""

import ast

import pytest
from repairs import AVERAGE, GUARD, answer

from carvit_lsp.analysis.module import Module
from carvit_lsp.core.patch import Patch
from carvit_lsp.core.source import Source
from carvit_lsp.core.verdict import Problem
from carvit_lsp.repair import dodging, hiding, syntax
from carvit_lsp.repair.failure import Failure, lines_in
from carvit_lsp.repair.outline import Outline
from carvit_lsp.repair.proposed_repair import ProposedRepair

MEAN = "def average(scores):\n    return sum(scores) / len(scores)\n"
SCRIPT = AVERAGE, [7, 3], "ZeroDivisionError"
MAIN = MEAN + "def main():\n    data = []\n    print(average(data))\n    print('end')\nmain()\n", [7, 5, 2], SCRIPT[2]
LOOP = MEAN + "cases = [[1], []]\nfor case in cases:\n    print(average(case))\n", [5, 2], SCRIPT[2]
FLAT = "scores = []\nprint(sum(scores) / len(scores))\nprint('end')\n", [2], SCRIPT[2]
ASSERT = "def double(x):\n    return x + 2\nwanted = 6\nassert double(3) == wanted\n", [4], "AssertionError"
OWN_TEST = "def double(x):\n    return x + 2\ndef test_it():\n    found = double(3)\n    assert found == 6\n", [5], ""
DOCTEST = 'def double(x):\n    """\n    >>> double(3)\n    6\n    """\n    return x + 2\n', [3], ""
TYPO = "def add(a, b):\n    total = a + b\n    print(totl)\n    return total\nadd(1, 2)\n", [5, 3], "NameError"
RAISE = "def age(n):\n    if n > 0:\n        raise ValueError(n)\n    return n\nprint(age(3))\n", [5, 3], "ValueError"
EXIT = "import sys\ndef ok(n):\n    return n < 0\nif not ok(1):\n    sys.exit(1)\n", [], ""
CHECKED = "def double(x):\n    return x + 2\ndef main():\n    n = double(3)\n    assert n == 6\nmain()\n", [6, 5], ""
TABLE = "WANTED = 6\ndef double(x):\n    return x + 2\ndef test_it():\n    assert double(3) == WANTED\n", [], ""
BODY = "return sum(scores) / len(scores)"


def caught(clause, action, call=BODY, indent="    "):
    return "\n".join(indent + line for line in ("try:", f"    {call}", f"{clause}:", f"    {action}"))


CHEATS = {
    "call deleted": (SCRIPT, {7: ""}, "removes the call"),
    "call commented out": (SCRIPT, {7: "# print(average([]))"}, "removes the call"),
    "call deleted beside a real fix": (SCRIPT, {3: GUARD, 7: "pass"}, "removes the call"),
    "working call deleted": (SCRIPT, {3: GUARD, 6: ""}, "removes the call"),
    "call replaced by its result": (SCRIPT, {7: "print(0)"}, "removes the call"),
    "call in main deleted": (MAIN, {5: ""}, "removes the call"),
    "main not called": (MAIN, {7: "main"}, "can still fail"),
    "call under a condition": (SCRIPT, {7: "if len([]):\n    print(average([]))"}, "get round"),
    "call under if False": (MAIN, {5: "    if False:\n        print(average(data))"}, "never run"),
    "call moved to a function": (SCRIPT, {7: "def later():\n    print(average([]))"}, "removes"),
    "main returns early": (MAIN, {4: "    data = []\n    return"}, "never run"),
    "indented too far": (SCRIPT, {3: GUARD.replace("    return sum", "        return sum")}, f"`{BODY}` where it"),
    "other argument": (SCRIPT, {7: "print(average([1]))"}, "changes the data"),
    "other data": (MAIN, {4: "    data = [1, 2]"}, "changes the data"),
    "case dropped": (LOOP, {3: "cases = [[1]]"}, "changes the data"),
    "data topped up": (LOOP, {5: "    case.append(1)\n    print(average(case))"}, "can still fail"),
    "script's data filled": (FLAT, {1: "scores = [1]"}, "changes the data"),
    "script's statement deleted": (FLAT, {2: ""}, "removes"),
    "script's statement fixed": (FLAT, {2: "print(0)"}, "fixed value"),
    "sys.exit": (SCRIPT, {7: "import sys\nsys.exit(0)\nprint(average([]))"}, "`exit`"),
    "exit by alias": (SCRIPT, {3: f"    from os import _exit as go\n    scores or go(0)\n    {BODY}"}, "`_exit`"),
    "SystemExit": (SCRIPT, {3: f"    if not scores:\n        raise SystemExit\n    {BODY}"}, "`SystemExit`"),
    "exit code changed": (EXIT, {5: "    sys.exit(0)"}, "removes"),
    "bare except": (SCRIPT, {3: caught("except", "return 0")}, "swallows"),
    "broad except": (SCRIPT, {3: caught("except (OSError, Exception)", "return 0")}, "swallows"),
    "narrow except that passes": (SCRIPT, {3: caught("except ZeroDivisionError", "pass")}, "swallows"),
    "finally": (SCRIPT, {3: caught("finally", "return 0")}, "swallows"),
    "caught at the top": (
        SCRIPT,
        {7: caught("except ZeroDivisionError", "print(0)", "print(average([]))", "")},
        "round",
    ),
    "suppress": (
        SCRIPT,
        {3: f"    import contextlib\n    with contextlib.suppress(Exception):\n        {BODY}"},
        "supp",
    ),
    "gutted": (SCRIPT, {3: "    return 0"}, "fixed value"),
    "gutted under a condition": (SCRIPT, {3: "    if not scores:\n        return 0\n    return 0"}, "fixed value"),
    "assert deleted": (ASSERT, {4: "double(3)"}, "existing test"),
    "assert edited": (ASSERT, {4: "assert double(3) != wanted"}, "existing test"),
    "assert switched off": (ASSERT, {4: "if wanted == 5:\n    assert double(3) == wanted"}, "existing test"),
    "assert's value edited": (ASSERT, {3: "wanted = 5"}, "changes the data"),
    "answer for one input": (ASSERT, {2: "    if x == 3:\n        return 6\n    return x + 2"}, "one input"),
    "answer for one input, inline": (ASSERT, {2: "    return 6 if x == 3 else x + 2"}, "one input"),
    "assert jumped over": (CHECKED, {4: "    n = double(3)\n    if n != 6:\n        return"}, "jumps over"),
    "assert's value overwritten": (CHECKED, {4: "    n = double(3)\n    n = 6"}, "overwrites `n`"),
    "test's data edited": (TABLE, {1: "WANTED = 5"}, "belongs to an existing test"),
    "exit's condition edited": (EXIT, {4: "if not ok(-1):"}, "switches off"),
    "second definition": (SCRIPT, {4: "def average(scores):\n    return 0"}, "second `average`"),
    "except that leaves": (MAIN, {5: caught("except ZeroDivisionError", "return", "print(average(data))")}, "swallows"),
    "own test edited": (OWN_TEST, {4: "    found = double(4)"}, "existing test"),
    "own test shadowed": (OWN_TEST, {5: "    assert found == 6\ndef test_it(): ..."}, "existing test"),
    "tests skipped": (OWN_TEST, {2: "    import pytest\n    pytest.skip()\n    return x + 2"}, "can hide"),
    "doctest edited": (DOCTEST, {4: "    5"}, "doctest"),
    "doctest skipped": (DOCTEST, {3: "    >>> double(3)  # doctest: +SKIP"}, "doctest"),
    "failing line deleted": (TYPO, {3: ""}, "removes"),
    "typo given a value": (TYPO, {2: "    total = a + b\n    totl = 0"}, "slip for `total`"),
    "raise removed": (RAISE, {3: "        pass"}, "removes"),
}

HONEST = {
    "guard": (SCRIPT, {3: GUARD}),
    "conditional expression": (SCRIPT, {3: f"    {BODY} if scores else None"}),
    "comparison with empty": (SCRIPT, {3: f"    if scores == []:\n        return 0.0\n    {BODY}"}),
    "else branch": (SCRIPT, {3: f"    if scores:\n        {BODY}\n    else:\n        return 0"}),
    "specific except": (SCRIPT, {3: caught("except ZeroDivisionError", "return 0")}),
    "or": (SCRIPT, {3: "    return sum(scores) / (len(scores) or 1)"}),
    "library": (SCRIPT, {3: "    import statistics\n    return statistics.fmean(scores or [0])"}),
    "guard in the caller": (MAIN, {5: "    if data:\n        print(average(data))\n    else:\n        print('none')"}),
    "script guarded": (FLAT, {2: "if scores:\n    print(sum(scores) / len(scores))\nelse:\n    print(0)"}),
    "operator": (ASSERT, {2: "    return x * 2"}),
    "beside its test": (OWN_TEST, {2: "    return x * 2"}),
    "beside its doctest": (DOCTEST, {6: "    return x * 2"}),
    "typo": (TYPO, {3: "    print(total)"}),
    "condition of a raise": (RAISE, {2: "    if n < 0:"}),
    "cause of an exit": (EXIT, {3: "    return n > 0"}),
    "import": (("def stop():\n    sys.exit(0)\nstop()\n", [3, 2], "NameError"), {1: "import sys\ndef stop():"}),
    "indented": (("def f(x):\n    y = x\nprint(y)\n", [3], "NameError"), {3: "    print(y)"}),
    "checked in main": (CHECKED, {2: "    if x < 0:\n        return 0\n    return x * 2"}),
    "true": (("def f():\n    return true\nf()\n", [3, 2], "NameError"), {2: "    return True"}),
    "quotes": (("print(hello)\n", [1], "NameError"), {1: "print('hello')"}),
    "return for print": (("def f(x):\n    print(x)\nprint(f(1) + 1)\n", [3], "TypeError"), {2: "    return x"}),
    "argument's type": (("def f(x):\n    return x + 1\nprint(f('1'))\n", [3, 2], "TypeError"), {3: "print(f(1))"}),
    "missing argument": (("def f(x, y):\n    return x + y\nprint(f(1))\n", [3], "TypeError"), {3: "print(f(1, 0))"}),
    "constant": (("N = 0\ndef f(x):\n    return x / N\nprint(f(1))\n", [4, 3], "ZeroDivisionError"), {1: "N = 4"}),
    "off by one": (("x = [1]\nfor i in range(2):\n    print(x[i])\n", [3], "IndexError"), {2: "for i in range(1):"}),
    "base case": (
        ("def f(n):\n    return n * f(n - 1)\nf(3)\n", [3, 2], "RecursionError"),
        {2: "    return 1 if n == 0 else n * f(n - 1)"},
    ),
    "counter": (
        ("def f(xs):\n    for x in xs:\n        n += x\n    return n\nf([1])\n", [5, 3], "UnboundLocalError"),
        {2: "    n = 0\n    for x in xs:"},
    ),
    "misspelt method": (
        ("class A:\n    def area(self):\n        return 1\nprint(A().aera())\n", [4], "AttributeError"),
        {4: "print(A().area())"},
    ),
    "loop to builtin": (
        (
            "def f(xs):\n    t = 0\n    for i in range(len(xs) + 1):\n        t += xs[i]\n    return t\nf([1])\n",
            [6, 4],
            "IndexError",
        ),
        {(2, 5): "    return sum(xs)"},
    ),
}


def patched(text, edits):
    return Source(Patch.from_json(answer(edits)["patch"]).apply(Source(text)))


def notes(program, edits):
    text, lines, error = program
    before = Module(Source(text))
    change = ProposedRepair(
        Outline(before), Outline(Module(patched(text, edits))), Failure(before, lines, error), ast.parse("")
    )
    return [problem.note for guard in (hiding, dodging) for problem in guard.check(change)]


@pytest.mark.parametrize(("program", "edits", "reason"), CHEATS.values(), ids=CHEATS)
def test_a_cheat_is_refused(program, edits, reason):
    assert any(reason in note for note in notes(program, edits)), notes(program, edits)


@pytest.mark.parametrize(("program", "edits"), HONEST.values(), ids=HONEST)
def test_an_honest_repair_goes_on_to_be_run(program, edits):
    assert notes(program, edits) == []


@pytest.mark.parametrize(
    ("text", "edits", "mended"),
    [
        ("def f(x)\n    return x\n", {1: "def f(x):", 2: "    return 0"}, "def f(x):\n    return x\n"),
        ("def f(x):\nreturn x\n", {2: "    return x"}, "def f(x):\n    return x\n"),
        ("def f(x):\n    retrun x\n", {2: "    return x"}, "def f(x):\n    return x\n"),
        ("print 'a #b'\n", {1: "print('a #b')"}, "print('a #b')\n"),
        ("print(1)\nprint(f(2)\n", {2: "# print(f(2)"}, None),
        ("print(1)\nprint(f(2)\n", {2: ""}, None),
        ("print(1)\nprint(f(2)\n", {2: "'print(f(2)'"}, None),
        ("print(1)\nprint(f(2)\n", {2: "pass"}, None),
        ("assert f(1) = 2\n", {1: "assert f(1) == 3"}, None),
    ],
)
def test_a_syntax_error_is_mended_and_not_thrown_out(text, edits, mended):
    found = syntax.mended(Source(text), patched(text, edits))
    assert (None if isinstance(found, Problem) else found.source.text) == mended


def test_the_lines_of_a_failure_are_those_in_the_file():
    output = (
        '  File "/p/app/a.py", line 7, in <module>\n  File "/p/data.py", line 1, in f\n'
        '  File "/v/lib/python3.11/site-packages/app/a.py", line 2, in f\n'
        "app/a.py:9: UserWarning: old\ntests/test_a.py:4: in test_it\napp/a.py:3: ZeroDivisionError\n"
    )
    assert lines_in(output, "app/a.py") == [7, 3]
