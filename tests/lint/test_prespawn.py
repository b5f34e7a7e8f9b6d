"""A ruff that was started ahead of time finds exactly what a fresh one does."""

import dataclasses
import os
import time
from pathlib import Path

import psutil
import pytest

from carvit_lsp.core.errors import LintError
from carvit_lsp.core.source import Source
from carvit_lsp.lint import prespawn
from carvit_lsp.lint.ruff import Ruff

TEXT = 'import sys, os\n# print(1)\ndef f(g):\n    g("😀é"); x = g("""\n""")\n    import os\n    print(f"a")\n'


def prepared(ruff, path):
    """The process, once it has read its settings and waits for input."""
    ruff.prepare(path, honour_excludes=True)
    waiting, deadline, sleeps = list(prespawn._waiting.values())[-1], time.monotonic() + 60, 0
    while sleeps < 5 and time.monotonic() < deadline:
        time.sleep(0.01)
        if waiting.process and waiting.process.poll() is not None:
            break
        is_asleep = waiting.process and psutil.Process(waiting.process.pid).status() == psutil.STATUS_SLEEPING
        sleeps = sleeps + 1 if is_asleep else 0
    return waiting.process


def found(ruff, path, text=TEXT):
    return [dataclasses.asdict(finding) for finding in ruff.check(Source(text), path, honour_excludes=True)]


@pytest.mark.parametrize("select", [(), ("ALL",)])
def test_the_findings_are_the_same_and_need_no_other_process(project, monkeypatch, select):
    root = project({"ruff.toml": 'exclude = ["made"]\n'})
    ruff, real = Ruff(root, select), Path(dataclasses.__file__).read_text()
    texts = [TEXT, TEXT.replace("\n", "\r\n"), TEXT.replace("\n", "\r"), "", "def f(:\n", real * 2]
    for name, text in [*(("a.py", text) for text in texts), ("a.pyi", TEXT), ("made/a.py", real * 2)]:
        expected = found(ruff, root / name, text)
        ruff.prepare(root / name, honour_excludes=True)
        with monkeypatch.context() as patched:
            patched.delattr(Ruff, "_run")
            assert found(ruff, root / name, text) == expected


@pytest.mark.parametrize(
    "change",
    [
        {"base/deeper.toml": 'lint.select = ["T20"]\n'},
        {"pkg/.ruff.toml": 'lint.select = ["T20"]\n'},
        {"pyproject.toml": '[tool.ruff]\nexclude = ["pkg"]\n'},
        {"pkg/__init__.py": ""},
    ],
)
def test_a_change_of_settings_while_it_waits_counts(project, change):
    extending = {"pyproject.toml": '[tool.ruff]\nextend = "base/a.toml"\n', "base/a.toml": 'extend = "deeper.toml"\n'}
    root = project({**extending, "base/deeper.toml": 'lint.select = ["F", "INP"]\n', "pkg/a.py": ""})
    ruff, path = Ruff(root), root / "pkg/a.py"
    before = found(ruff, path)
    prepared(ruff, path)
    project(change)
    assert found(ruff, path) == found(ruff, path) != before


def test_a_change_of_the_users_settings_counts(project):
    ruff, path = Ruff(root := project({})), root / "a.py"
    prepared(ruff, path)
    (folder := Path(os.environ["XDG_CONFIG_HOME"], "ruff")).mkdir()
    (folder / "ruff.toml").write_text('lint.select = ["T20"]\n')
    assert [finding["code"] for finding in found(ruff, path)] == ["T201"]


def test_broken_settings_are_named(project):
    ruff = Ruff(root := project({"ruff.toml": 'lint.select = ["NOPE"]\n'}))
    prepared(ruff, root / "a.py")
    with pytest.raises(LintError, match="NOPE"):
        found(ruff, root / "a.py")


def test_one_that_was_killed_is_replaced(project):
    ruff, path = Ruff(root := project({})), root / "a.py"
    prepared(ruff, path).kill()
    assert found(ruff, path) == found(ruff, path) != []


def test_only_a_few_wait(project):
    ruff = Ruff(root := project({}))
    first, *_ = [prepared(ruff, root / f"m{number}.py") for number in range(4)]
    assert first.wait(60) < 0


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_lets_go_of_them(project):
    ruff = Ruff(root := project({}))
    process = prepared(ruff, root / "a.py")
    if not (child := os.fork()):
        os._exit(0 if process.stdin.closed and not prespawn._waiting else 1)
    assert os.waitpid(child, 0)[1] == 0
    assert found(ruff, root / "a.py")


def test_one_that_hangs_is_ended_and_named(project, monkeypatch):
    ruff, path = Ruff(root := project({})), root / "a.py"
    monkeypatch.setattr("carvit_lsp.lint.ruff._TIMEOUT_SECONDS", 0.1)
    psutil.Process((process := prepared(ruff, path)).pid).suspend()
    with pytest.raises(LintError, match="no answer"):
        found(ruff, path, TEXT * 10_000)
    assert process.wait(60) < 0
