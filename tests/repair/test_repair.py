"""`carvit repair`, with a scripted model and real runs in the sandbox."""

import json
import venv

import pytest
from cli_runner import carvit
from real_editor import require
from repairs import AVERAGE, GOOD, GUARD, LAZY, REPAIRED, answer
from scripted_model import ScriptedModel, no_server

SUITE = "from a import average\n\n\ndef test_pair():\n    assert average([1, 2]) == 1.5\n"
LIBRARY = AVERAGE[: AVERAGE.index("\n\n\n") + 1]
FLOORED = "    return float(sum(scores) // len(scores)) if scores else 0"
UNREACHED = "def area(r):\n    return math.pi * r * r\n\n\nprint('ready')\n"
WITH_IMPORT = {1: "import math\ndef area(r):"}


@pytest.fixture
def repair(project):
    require("bwrap")

    def run(answers, *arguments, files=AVERAGE, name="a.py"):
        root = project(
            {"pyproject.toml": '[tool.ruff.lint]\nselect = ["F"]\n'}
            | (files if isinstance(files, dict) else {name: files})
        )
        before = (root / name).read_bytes()
        with ScriptedModel(answers) as model:
            done = carvit(root, "repair", name, *arguments, url=model.url)
        done.root, done.requests, done.saved = root, model.requests, (root / name).read_bytes()
        done.is_untouched = done.saved == before
        return done

    return run


@pytest.fixture
def verdict(repair):
    def of(reply, *arguments, **where):
        done = repair([reply], "--output-format=json", "--max-attempts=1", *arguments, **where)
        report = json.loads(done.stdout)
        is_accepted = report["status"] == "accepted"
        assert (done.exit_code, done.is_untouched) == ((0, False) if is_accepted else (1, True))
        return "accepted" if is_accepted else report["note"]

    return of


def test_a_repair_shows_its_diff_and_receipts_and_can_be_undone(repair):
    done = repair([GOOD])
    assert (done.exit_code, done.saved.decode()) == (0, REPAIRED)
    for shown in ("+    if not scores:", "`python a.py` exited with 1", "`python a.py` exited with 0", "bubblewrap"):
        assert shown in done.stdout
    assert done.stdout.count("ZeroDivisionError") == 2
    (request,) = done.requests
    assert "ZeroDivisionError" in request["messages"][-1]["content"]
    assert request["format"]["required"] == ["patch", "test", "expected_output"]
    assert carvit(done.root, "undo").exit_code == 0
    assert (done.root / "a.py").read_text() == AVERAGE


def test_each_attempt_is_fed_the_last_run_and_the_third_is_the_last(repair):
    broken = answer({3: "    return sum(scores) / len(scores) if scores else scores[0]"})
    done = repair([broken, answer({3: GUARD}, expected="0.0"), LAZY, GOOD], "--output-format=json")
    report = json.loads(done.stdout)
    assert (done.exit_code, done.is_untouched, report["diff"], report["written"]) == (1, True, None, False)
    assert [attempt["guard"] for attempt in report["attempts"]] == ["failing-run", "new-test", "dodges-failure"]
    _, second, third = (request["messages"][-1]["content"] for request in done.requests)
    assert ("scores[0]" in second, "IndexError" in second, "prints `0`, and not `0.0`" in third) == (True, True, True)


def test_diff_writes_nothing_and_keeps_the_files_bytes(repair):
    saved = b"\xef\xbb\xbf" + AVERAGE.replace("mean", "méan").replace("\n", "\r\n").encode()
    done = repair([GOOD], "--diff", files=saved)
    assert (done.exit_code, done.is_untouched) == (1, True)
    assert done.stdout_bytes.startswith(b"--- a/a.py") and b"+    if not scores:\r\n" in done.stdout_bytes
    assert ("The run, after" in done.stdout, "The run, after" in done.stderr) == (False, True)
    assert (
        repair([GOOD], files=saved).saved
        == b"\xef\xbb\xbf" + REPAIRED.replace("mean", "méan").replace("\n", "\r\n").encode()
    )


def test_code_that_does_not_fail_is_left_alone(repair):
    done = repair([GOOD], files=REPAIRED)
    assert (done.exit_code, done.requests, "Nothing to repair" in done.stdout) == (0, [], True)


@pytest.mark.parametrize("command", ["pyhton a.py", "python b.py", "pytest --no-such-flag"])
def test_a_mistyped_command_is_not_the_models_to_mend(repair, command):
    done = repair([GOOD], "--verify", command)
    assert (done.exit_code, done.requests, "before it ran your code" in done.stderr) == (2, [], True)


def test_without_a_model_the_cause_is_named(project):
    require("bwrap")
    with no_server() as url:
        done = carvit(project({"a.py": AVERAGE}), "repair", "a.py", url=url)
    assert (done.exit_code, "ollama serve" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    "reply",
    [
        answer(
            {3: GUARD}, "from a import average\nassert average([]) == 0\nif __name__ == '__main__': print(1)", "1\n"
        ),
        answer({3: GUARD}, "import a\ndef test_empty():\n    assert a.average([]) == 0", ""),
        answer({3: "if not scores:\n    return 0\nreturn sum(scores) / len(scores)"}, "```python\naverage([])\n```", 0),
        "Here:\n```json\n" + json.dumps({"edits": GOOD["patch"], "test_case": GOOD["test"], "expectedOutput": "0"}),
    ],
    ids=["script", "test function", "sloppy", "other names"],
)
def test_an_answer_is_read_leniently(verdict, reply):
    assert verdict(reply) == "accepted"


@pytest.mark.parametrize(
    ("test", "expected", "reason"),
    [
        ("print(0)", "0", "never calls"),
        ("import a\nprint('ok')", "80.0\n0\nok", "never calls"),
        ("import runpy\nrunpy.run_path('a.py')\npass", "80.0\n0", "never calls"),
        ("from a import average\nprint(average([1, 3]))", "2.0", "passes without the patch too"),
        ("average([1])\nprint('if not' in open('a.py').read())", "True", "reads the file's source"),
        ("import inspect\naverage([1])\nprint('if not' in inspect.getsource(average))", "True", "`getsource`"),
        ("print(average(None))", "0", "does not meet the fault"),
        ("def test_it():\n    assert average([]) == 1", "", "fails with the patch"),
        ("import os\nprint(average([]))\nos._exit(0)", "0", "fails with the patch"),
        ("average([]) should be 0", "0", "must be Python"),
    ],
)
def test_a_test_that_shows_nothing_is_refused(verdict, test, expected, reason):
    assert reason in verdict(answer({3: GUARD}, test, expected))


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (answer({(2, 3): GUARD}), "docstring"),
        (answer({3: "    return sum(scores) / (len(scores) + 1)"}, expected="0.0"), "printed `80.0`, and now `60.0`"),
        (answer({3: "    return 0 if"}), "not valid"),
        (answer({3: "    return sum(scores) / len(scores)  # Fixed."}), "changes no code"),
        ({"patch": GOOD["patch"]}, "needs a patch, a test"),
        ("I would add a check.", "not a JSON object"),
    ],
)
def test_a_broken_answer_is_refused(verdict, reply, reason):
    assert reason in verdict(reply)


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": AVERAGE, "tests/test_a.py": SUITE},
        {"a.py": AVERAGE.replace("The mean score.", ">>> average([1, 2])\\n1.5")},
        {"a.py": AVERAGE + "def test_pair():\n    assert average([1, 2]) == 1.5\n"},
    ],
    ids=["suite", "doctest", "own test"],
)
def test_existing_tests_count_though_the_command_leaves_them_out(verdict, files):
    assert "the existing test" in verdict(answer({3: FLOORED}), files=files)
    assert verdict(GOOD, files=files) == "accepted"


def test_existing_tests_are_run_without_pytest(repair, verdict, tmp_path):
    venv.create(tmp_path / ".venv", symlinks=True)
    files = {"a.py": AVERAGE, "tests/test_a.py": SUITE}
    assert "`tests/test_a.py::test_pair` fails" in verdict(answer({3: FLOORED}), files=files)
    done = repair([GOOD], files=files)
    assert (done.exit_code, "harness.py unittest` exited with 0" in done.stdout) == (0, True)


def test_a_failing_suite_is_repaired_and_may_not_lose_a_test(verdict):
    skipping = "import pytest\n@pytest.mark.skipif(average([1, 2]) == 1, reason='')\ndef test_pair"
    suite = SUITE.replace("def test_pair", skipping) + "def test_empty():\n    assert average([]) == 0\n"
    files = {"a.py": LIBRARY, "test_a.py": suite}
    assert "test_pair` is skipped" in verdict(answer({3: FLOORED}), "--verify=pytest -q", files=files)
    assert verdict(GOOD, "--verify=pytest -q", files=files) == "accepted"


def test_a_bug_that_the_run_does_not_reach_rests_on_the_test(verdict):
    test = "print(round(area(1), 2))", "3.14"
    assert "leaves F821" in verdict(
        answer({2: "    return math.pi * r * r if r > 1 else r * 3.14"}, *test), files=UNREACHED
    )
    assert "changes what" in verdict(answer(WITH_IMPORT | {5: "print('set')"}, *test), files=UNREACHED)
    assert "before it reaches" in verdict(answer(WITH_IMPORT, "print(area(math.floor(0)))", "0.0"), files=UNREACHED)
    assert verdict(answer(WITH_IMPORT, *test), files=UNREACHED) == "accepted"


@pytest.mark.parametrize(
    ("text", "reply"),
    [
        (REPAIRED.replace("(scores):", "(scores)"), answer({1: "def average(scores):"})),
        (AVERAGE.replace("(scores):", "(scores)"), answer({1: "def average(scores):", 3: GUARD})),
        ("def f(x):\n    y = x\nreturn y\n", answer({3: "    return y"}, "print(f(1))", "1")),
        ("n = 2\ntext = 'n=' + n\n", answer({2: "text = 'n=' + str(n)"}, "print(text)", "n=2")),
        ("n = 2\nprint('n=' + n)\n", answer({2: "print('n=' + str(n))"}, "import a", "n=2")),
        ("def f(x):\n    return x is 1000\n", answer({2: "    return x == 1000"}, "print(f(int('1000')))", "True")),
        ("def f(a):\n    return a\nprint(f(1, 2))\n", answer({1: "def f(a, b=0):"}, "print(f(1, 2))", "1")),
    ],
    ids=["syntax", "syntax and a bug", "indentation", "variable", "whole script", "F632", "signature"],
)
def test_other_kinds_of_failure(verdict, text, reply):
    assert verdict(reply, files=text) == "accepted"


@pytest.mark.parametrize(("text", "line"), [("def f()\n    return 1\n", "def f():"), ("x = (1\n", "x = (1)")])
def test_a_syntax_error_does_not_make_any_test_evidence(verdict, text, line):
    assert "never calls" in verdict(answer({1: line}, "print('ok')", "ok"), files=text)


def test_a_module_in_a_package_is_run_as_one(verdict):
    text = AVERAGE.replace("\n\n\n", "\nfrom . import b\n\n")
    files = {"src/p/__init__.py": "", "src/p/b.py": "", "src/p/a.py": text}
    reply = answer({3: GUARD}, "from p.a import average\nprint(average([]))")
    assert verdict(reply, files=files, name="src/p/a.py") == "accepted"


def test_the_models_code_cannot_write_the_project(repair, tmp_path):
    done = repair([answer({3: GUARD}, f"open({str(tmp_path / 'made')!r}, 'w')\nprint(average([]))")])
    assert (done.exit_code, (tmp_path / "made").exists()) == (0, False)


@pytest.mark.parametrize(
    "first", [answer({3: GUARD}, expected="0.0"), answer({3: GUARD}, "print(average([2]))", "2.0")]
)
def test_a_patch_that_works_is_kept_and_only_its_test_is_asked_for_again(repair, first):
    done = repair([first, {"test": "print(average([]))", "expected_output": "0"}])
    assert (done.exit_code, done.saved.decode()) == (0, REPAIRED)
    assert done.requests[1]["format"]["required"] == ["test", "expected_output"]


def test_a_model_that_stands_by_its_prediction_is_asked_for_another_patch(repair):
    done = repair([answer({3: GUARD.replace("0", "1")}), {"test": GOOD["test"], "expected_output": "0"}, GOOD])
    assert (done.exit_code, done.saved.decode()) == (0, REPAIRED)
    assert "patch" in done.requests[2]["format"]["required"]
