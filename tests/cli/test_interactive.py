"""`carvit fix --interactive`."""

import pytest
from cli_runner import PROBE, RULES, SUSPECT, carvit
from scripted_model import ScriptedModel

SIZE = "def f(text):\n    n = len(text)\n    return 1\n"
NO_SIZE = "def f(text):\n    return 1\n"


@pytest.fixture
def answer(project):
    def run(files, keys, **options):
        root = project({"pyproject.toml": RULES, **files})
        done = carvit(root, "fix", "-i", stdin=keys, **options)
        return done, [(root / name).read_text() for name in files]

    return run


def test_yes_and_no(answer):
    done, texts = answer({"a.py": SIZE, "b.py": SIZE}, "n\ny\n")
    assert (done.exit_code, texts) == (1, [SIZE, NO_SIZE])
    assert "(1/2)" in done.output and "(2/2)" in done.output
    assert "Fixed 1 (1 applied unverified), kept 1 (1 for review) in 2 files." in done.output


@pytest.mark.parametrize("keys", ["q\ny\n", "", "k\n", "\n?\nq\n"])
def test_quitting_or_the_end_of_input_changes_nothing(answer, keys):
    done, texts = answer({"a.py": SIZE, "b.py": SIZE}, keys)
    assert (done.exit_code, texts) == (1, [SIZE, SIZE])
    assert "kept 2 (2 for review)" in done.output
    assert ("y - apply" in done.output) == ("?" in keys)


def test_all_covers_only_one_kind_and_suspects_come_first(answer):
    done, texts = answer({"a.py": SIZE, "b.py": PROBE, "c.py": SIZE, "test_z.py": SUSPECT}, "n\na\nn\n")
    assert texts == [NO_SIZE, PROBE, NO_SIZE, SUSPECT]
    assert done.output.count("Apply, unverified") == 3
    assert done.output.index("test_z.py") < done.output.index("a.py")


def test_keep_writes_the_reason_and_never_asks_again(answer):
    done, (text,) = answer({"a.py": PROBE}, "k\nchecks that turbo is there\n")
    assert text == PROBE.replace("turbo", "turbo  # noqa: F401 - checks that turbo is there")
    assert done.exit_code == 0 and "Fixed 0, gave 1 a noqa in 1 file." in done.output
    again, _ = answer({"a.py": text}, "")
    assert again.output == "Nothing to fix in 1 file.\n"


def test_a_declined_patch_is_not_shown_again_after_its_line_moves(answer):
    done, (text,) = answer({"test_a.py": SIZE + SUSPECT}, "n\ny\n")
    assert text == NO_SIZE + SUSPECT
    assert done.output.count("Apply, unverified") == 2 and "  test_a.py:7:5 F811" in done.output


def test_what_an_answer_exposes_is_shown(answer):
    text = "import os\ndef f(text):\n    size = len(text)\n    n = size + os.sep\n    return 1\n"
    done, texts = answer({"a.py": text}, "y\ny\n")
    assert (done.exit_code, texts) == (0, [NO_SIZE])
    assert "-import os" in done.output and "Fixed 3 (1 deleted, 2 applied unverified) in 1 file." in done.output


@pytest.mark.parametrize(("keys", "said"), [("y\n", "Fixed 2 (2 marked"), ("k\n\n", "gave 2 a noqa")])
def test_one_patch_for_several_findings_is_one_question(answer, keys, said):
    done, _ = answer({"pkg/__init__.py": "from .a import x\nfrom .a import y\n", "pkg/a.py": "x = y = 1\n"}, keys)
    assert (done.exit_code, done.output.count("Apply, unverified"), said in done.output) == (0, 1, True), done.output


def test_a_models_patch_outlives_an_earlier_answer(answer):
    files = {"pyproject.toml": '[tool.ruff.lint]\nselect = ["F"]\n', "a.py": SIZE + "print(ff)\n"}
    with ScriptedModel([[{"line": 4, "replace": "print(f)"}]]) as model:
        done, (_, text) = answer(files, "y\ny\n", url=model.url)
    assert (done.exit_code, text, len(model.requests)) == (0, NO_SIZE + "print(f)\n", 1), done.output
