"""`guard --verify`: what a run settles, and what it does not."""

import json
import sys
from pathlib import Path

import pytest
from cli_runner import PROBE, carvit
from real_editor import require

import carvit_lsp

PROJECTS = sorted((Path(__file__).parents[1] / "cases/projects").iterdir())
KEYS = "def has(key, table):\n    return key in table.keys()\n"
LOCALS = "def show(all):\n    count = 3\n    if all:\n        return {}\n    return 0\n"


@pytest.fixture(autouse=True)
def sandbox(monkeypatch):
    require("bwrap")
    monkeypatch.setenv("CARVIT_RUN_PYTHON", sys.executable)
    monkeypatch.setenv("CARVIT_RUN_TIMEOUT", "120")


@pytest.fixture
def judge(project):
    def judged(code, before, old, new, main="", files=None, verify="python main.py", **settings):
        root = project({"lib.py": before, "main.py": f"import lib\n{main}\n", **(files or {})})
        text = before if isinstance(before, str) else before.decode("latin-1")
        assert old in text
        return carvit_lsp.guard(root / "lib.py", after=text.replace(old, new), select=code, verify=verify, **settings)

    return judged


def keys(judge, main="print(lib.has(1, {1: 2}))", **options):
    return judge("SIM118", KEYS, ".keys()", "", main, **options)


# The rule, the text, its change, a call that runs only part of the change's lines, and one that runs the change.
PARTS = {
    "uncalled": ("SIM118", KEYS, ".keys()", "", "", "lib.has(1, {})"),
    "one-line def": ("E711", "def f(x): return x == None\n", "==", "is", "", "lib.f(1)"),
    "one-line if": ("E711", "def f(x):\n    if x: return x == None\n", "==", "is", "lib.f(0)", "lib.f(1)"),
    "lambda": ("E711", "fs = [lambda x: x == None]\n", "==", "is", "", "lib.fs[0](1)"),
    "short circuit": ("E711", "def f(x):\n    return x and x == None\n", "==", "is", "lib.f(0)", "lib.f(1)"),
    "conditional": ("E711", "def f(x):\n    return x == None if x else 0\n", "==", "is", "lib.f(0)", "lib.f(1)"),
    "generator": ("E711", "def f(v):\n    return any(x == None for x in v)\n", "==", "is", "lib.f([])", "lib.f([1])"),
    "elif": (
        "E711", "def f(x):\n    if x:\n        return\n    elif x == None:\n        return\n",
        "==", "is", "lib.f(1)", "lib.f(0)",
    ),
    "raises first": (
        "E711", "def f(x):\n    try:\n        return 1 / x, x == None\n    except ZeroDivisionError:\n        pass\n",
        "==", "is", "lib.f(0)", "lib.f(1)",
    ),
    "two hunks": (
        "E711", "def f(x):\n    return x == None\n\n\ndef g(x):\n    return x == None\n",
        "==", "is", "lib.f(0)", "lib.f(0), lib.g(0)",
    ),
    "the reader": ("F841", LOCALS.format("'other' in vars()"), "    count = 3\n", "", "lib.show(0)", "lib.show(1)"),
}  # fmt: skip


@pytest.mark.parametrize("name", PARTS)
def test_only_a_run_of_the_changed_part_settles(judge, name):
    *change, part, whole = PARTS[name]
    assert judge(*change, verify=None).verdict == "review"
    open_ = judge(*change, f"print({part})")
    assert (open_.verdict, open_.evidence) == ("review", "static") and "never ran" in open_.note
    settled = judge(*change, f"print({whole})")
    assert (settled.verdict, settled.evidence, settled.guard) == ("accepted", "receipt", None), settled.note


@pytest.mark.parametrize(
    ("code", "text", "old", "new", "call"),
    [
        ("RUF015", "def f(x):\n    return list(x)[0]\n", "list(x)[0]", "next(iter(x))", "lib.f([1])"),
        (
            "B006",
            "def f(x=[]):\n    return len(x)\n",
            "[]):\n",
            "None):\n    if x is None:\n        x = []\n",
            "lib.f()",
        ),
        (
            "E722",
            "def f(x):\n    try:\n        return 1 / x\n    except:\n        return 0\n",
            "except:",
            "except Exception:",
            "lib.f(0)",
        ),
    ],
)
def test_no_run_excuses_a_declared_change(judge, code, text, old, new, call):
    verdict = judge(code, text, old, new, f"print({call})")
    assert (verdict.verdict, verdict.guard) == ("review", "declared-change") and "no run can settle" in verdict.note
    assert judge(code, text, old, new, f"print({call})", accept_changes=code).accepted


def test_a_run_that_differs_rejects_an_accepted_change(judge):
    main = "try:\n    lib.f([])\nexcept IndexError:\n    pass"
    change = "def f(x):\n    return list(x)[0]\n", "list(x)[0]", "next(iter(x))"
    assert judge("RUF015", *change, main, accept_changes="RUF015").verdict == "rejected"


@pytest.mark.parametrize(
    ("code", "text", "old", "new", "fitting", "other"),
    [
        ("SIM118", "def f(x):\n    return 1 in x.keys()\n", ".keys()", "", "{}", "type('Odd', (dict,), {})()"),
        (
            "E711",
            "def f(x):\n    return x == None\n",
            "==",
            "is",
            "object()",
            "type('Odd', (), {'__eq__': lambda *a: False})()",
        ),
        ("RUF005", "def f(x):\n    return [0] + x\n", "[0] + x", "[0, *x]", "[1]", "type('Odd', (list,), {})()"),
        (
            "UP031",
            "def f(x):\n    return '%r' % x and 1\n",
            "'%r' % x",
            "f'{x!r}'",
            "[1]",
            "type('Odd', (tuple,), {})([1])",
        ),
    ],
)
def test_a_type_is_settled_only_by_seeing_it(judge, code, text, old, new, fitting, other):
    assert judge(code, text, old, new, f"print(lib.f({fitting}))").evidence == "receipt"
    verdict = judge(code, text, old, new, f"print(lib.f({fitting}), lib.f({other}))")
    assert verdict.verdict == "review" and "`x` had the type `Odd`" in verdict.note


def test_a_type_in_an_f_string_cannot_be_seen(judge):
    verdict = judge("E711", 'def f(x):\n    return f"é{x == None}"\n', "==", "is", "lib.f(1)")
    assert verdict.verdict == "review" and "cannot watch" in verdict.note


UNSTEADY = """import lib, os, pytest, time
@pytest.mark.parametrize("value", [time.time(), repr(object()), os.urandom(4).hex(), "steady"])
def test_has(value):
    assert lib.has(1, {}) == (value is None)
"""


def test_ids_that_change_in_each_run_are_no_difference(judge):
    assert keys(judge, files={"test_lib.py": UNSTEADY}, verify="pytest").evidence == "receipt"


def test_a_case_with_such_an_id_that_starts_to_fail_is_a_difference(judge):
    tests = UNSTEADY + f"    assert value == 'steady' or lib.has(1, Row())\n{ROW}"
    assert keys(judge, files={"test_lib.py": tests}, verify="pytest").verdict == "rejected"


def test_an_id_that_only_the_change_alters_is_a_difference(judge):
    tests = f"import lib, pytest\n{ROW}@pytest.mark.parametrize('x', [lib.has(1, Row())])\ndef test_a(x): pass\n"
    assert keys(judge, files={"test_lib.py": tests}, verify="pytest").verdict == "rejected"


@pytest.mark.parametrize("folder", PROJECTS, ids=lambda folder: folder.name)
def test_no_known_bad_fix_is_accepted(folder, project):
    case = json.loads((folder / "case.json").read_text())
    root = project({str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*.py")})
    bad = (folder / "bad.txt").read_text()
    assert not carvit_lsp.guard(root / "target.py", after=bad, select=case["rule"], verify="python main.py").accepted


def test_a_difference_rejects_and_says_what_differs(judge):
    verdict = judge("F841", LOCALS.format("sorted(vars())"), "    count = 3\n", "", "print(lib.show(1))")
    assert (verdict.verdict, verdict.guard, verdict.evidence) == ("rejected", "receipt", "receipt")
    assert "printed `['all', 'count']` before, and `['all']` after" in verdict.note


def test_a_difference_rejects_what_the_guards_accept(judge):
    change = "F401", "import colorsys\n", "import colorsys\n", "", "import sys\nprint(len(sys.modules))"
    assert judge(*change, verify=None).accepted
    assert judge(*change).verdict == "rejected"


@pytest.mark.parametrize(
    "command", ["python main.py", "true", "no-such-program", "python -c 'import os; print(os.urandom(9))'"]
)
def test_a_run_that_says_nothing_leaves_a_static_verdict(judge, command):
    verdict = judge("F401", "import os\n", "import os\n", "", verify=command)
    assert (verdict.verdict, verdict.evidence, len(verdict.receipts)) == ("accepted", "static", 2)


def test_a_receipt_never_overturns_a_rejection(judge):
    verdict = judge("F841", "def f():\n    x = abs(-1)\n", "x = abs(-1)", "abs(1)", "lib.f()")
    assert (verdict.verdict, verdict.receipts) == ("rejected", ())


def test_no_run_settles_a_probe_or_an_export(judge, project):
    verdict = judge("F401", PROBE, "import turbo", "pass", files={"turbo.py": ""})
    assert verdict.verdict == "review" and "no run can settle" in verdict.note
    root = project({"pkg/__init__.py": "from json import dumps\n"})
    assert carvit_lsp.guard(root / "pkg/__init__.py", after="", verify="python -c 'import pkg'").verdict == "review"


def test_the_line_in_another_file_must_run(judge):
    spy = {"spy.py": "import sys\n\n\ndef peek():\n    return len(sys._getframe(1).f_locals) > 9\n"}
    text = "from spy import peek\n\n\ndef f(x):\n    count = 3\n    return x and peek()\n"
    change = "F841", text, "    count = 3\n", ""
    assert "never ran `spy.py:5`" in judge(*change, "print(lib.f(0))", spy).note
    assert judge(*change, "print(lib.f(1))", spy).evidence == "receipt"


@pytest.mark.parametrize(
    ("main", "options", "says"),
    [
        ("import os\nprint(lib.has(1, {}), os.urandom(9))", {}, "is flaky"),
        ("import time\nlib.has(1, {})\ntime.sleep(60)", {"run": {"timeout": 1}}, "timed out"),
        ("lib.has(1, {})", {"verify": "no-such-program"}, "did not start"),
        ("lib.has(1, {})\nimport absent", {}, "absent"),
        ("lib.has(1, {})\nopen('/usr/x', 'w')", {}, "cut short"),
        ("import inspect\nlib.has(1, {})\nprint(len(inspect.getsource(lib)) > 99)", {}, "when it is watched"),
    ],
)
def test_a_useless_baseline_says_why(judge, main, options, says):
    verdict = keys(judge, main, **options)
    assert verdict.verdict == "review" and says in verdict.note


@pytest.mark.parametrize(
    "main",
    [
        "import threading\nthreading.Thread(target=lib.has, args=(1, {})).start()",
        "import subprocess, sys\nsubprocess.run([sys.executable, '-Ec', 'import lib; lib.has(1, {})'], env={})",
        "import sys\nsys.settrace(lambda *event: None)\nlib.has(1, {})",
        "print(lib.has(1, {}), object())\nraise SystemExit(3)",
    ],
)
def test_lines_count_wherever_they_run(judge, main):
    assert keys(judge, main).evidence == "receipt"


def test_line_numbers_in_a_traceback_are_not_behaviour(judge):
    text = "import os\nimport warnings\nwarnings.warn('old')\n1 / 0\n"
    assert judge("F401", text, "import os\n", "").accepted


def test_line_numbers_count_where_the_code_inspects_them(judge):
    text = "import os\nimport traceback\nprint(traceback.format_stack()[-1])\n"
    verdict = judge("F401", text, "import os\n", "")
    assert (verdict.verdict, verdict.guard) == ("review", "positions") and "other line numbers" in verdict.note


def test_a_file_as_it_is_really_saved(judge):
    text = b'# coding: latin-1\r\n"""Doc."""\r\ndef f(x):\r\n\treturn "\xe9", x == None\r\n'
    assert judge("E711", text, "==", "is", "print(lib.f(1))").evidence == "receipt"


def test_pytest_is_compared_by_outcomes(judge):
    tests = "import lib, os\n\ndef test_has():\n    print(os.urandom(9))\n    assert lib.has(1, {1: 2})\n"
    verdict = keys(judge, files={"test_lib.py": tests}, verify="PYTHONPATH=. python -m pytest -s --durations=0 -vv")
    assert verdict.evidence == "receipt", verdict.note
    assert verdict.receipts[1].tests == {"test_lib.py::test_has": "passed"}


def test_a_failing_test_vouches_for_nothing(judge):
    tests = "import lib\n\ndef test_has():\n    assert lib.has(1, {})\n\ndef test_other():\n    pass\n"
    verdict = keys(judge, files={"test_lib.py": tests}, verify="pytest")
    assert verdict.verdict == "review" and "in a test that passes" in verdict.note


ROW = "class Row(list):\n    def keys(self):\n        return [1]\n"


def test_a_test_that_vanishes_is_a_difference(judge):
    tests = f"import lib\n{ROW}def test_a(): pass\nif lib.has(1, Row()):\n    def test_b(): pass\n"
    assert (
        "`test_lib.py::test_b` went from passed to absent"
        in keys(judge, files={"test_lib.py": tests}, verify="pytest").note
    )


def test_output_beside_pytest_still_counts(judge):
    main, files = f"{ROW}print(lib.has(1, Row()))", {"test_lib.py": "def test_a(): pass\n"}
    assert keys(judge, main, files=files, verify="pytest && python main.py").verdict == "rejected"


def test_the_timing_of_unittest_is_ignored(judge):
    tests = "import lib, random, time, unittest\nclass T(unittest.TestCase):\n    def test(self):\n"
    tests += "        time.sleep(random.random() / 5)\n        lib.has(1, {})\n"
    assert keys(judge, files={"test_lib.py": tests}, verify="python -m unittest").evidence == "receipt"


def test_the_command_line_shows_both_receipts(project):
    root = project({"lib.py": KEYS, "new.txt": KEYS.replace(".keys()", ""), "main.py": "import lib\nlib.has(1, {})\n"})
    command = "guard", "lib.py", "--after=new.txt", "--select=SIM118", "--verify=python main.py"
    shown = carvit(root, *command, "--sandbox=process")
    assert shown.exit_code == 0 and shown.stdout.count("sandbox: process (not isolated)") == 2
    data = json.loads(carvit(root, *command, "--output-format=json").stdout)
    before, after = map(carvit_lsp.Receipt.from_json, data["receipts"])
    assert (data["evidence"], before.sandbox, before.code[0].diff) == ("receipt", "bubblewrap", "")
    assert "+    return key in table\n" in after.code[0].diff
