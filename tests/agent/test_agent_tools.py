import inspect
import json
import os
import subprocess
import sys
import time

import psutil
import pytest
from cli_runner import PROBE, RULES, carvit
from real_editor import REPOSITORY
from systems import IS_WINDOWS, posix_only

from carvit_lsp.agent import CodingTools, commands, search

TWO = 'def a():\n    """Doc."""\n    return 1\n\n\ndef b():\n    return 2\n'
DEF_B = "\n\ndef b():\n    return 2\n"


@pytest.fixture
def tools(project):
    return lambda files={}: CodingTools(root=project({"pyproject.toml": RULES, **files}))


def test_the_tools_and_their_defaults(tools):
    found = {
        tool.name.removeprefix("CodingTools_"): {
            name: parameter.default
            for name, parameter in inspect.signature(tool.implementation).parameters.items()
            if parameter.default is not parameter.empty
        }
        for tool in tools().tools()
    }
    assert found == {
        "read_file": {"offset": 0, "limit": 2000},
        "list_files": {"pattern": "**/*", "path": "."},
        "search_files": {"path": ".", "glob": None, "max_results": 100},
        "edit_file": {"replace_all": False, "removes": None},
        "write_file": {"removes": None},
        "execute_command": {"timeout": 120},
        "fix_findings": {},
    }


def test_read_file_numbers_and_pages_lines(tools):
    t = tools({"a.txt": "one\r\ntwo\x0cmore\r\nthree", "empty": "", "long": "x" * 5000})
    assert t.read_file("a.txt") == "     1\tone\n     2\ttwo\x0cmore\n     3\tthree"
    assert t.read_file("a.txt", offset=1, limit=1) == "     2\ttwo\x0cmore\n[Lines 2-2 of 3. For more, pass offset=2.]"
    assert "past the end" in t.read_file("a.txt", offset=3)
    assert t.read_file("empty") == "The file is empty."
    assert t.read_file("long").endswith("[truncated: 3,000 more characters]")


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda t: t.read_file("nope"), "nope: No such file"),
        (lambda t: t.read_file("sub"), "A folder"),
        (lambda t: t.read_file("blob"), "binary"),
        pytest.param(lambda t: t.read_file("pipe"), "Not a regular file", marks=posix_only),
        pytest.param(lambda t: t.read_file("loop"), "circle", marks=posix_only),
        pytest.param(lambda t: t.read_file("a\0b"), "not a valid path", marks=posix_only),
        pytest.param(lambda t: t.read_file("x" * 5000), "too long", marks=posix_only),
        (lambda t: t.read_file("m.py", offset=-1), "at least 0"),
        (lambda t: t.read_file("m.py", limit="many"), "`limit`"),
        (lambda t: t.read_file(file="m.py"), "`path`"),
        (lambda t: t.list_files(path="nope"), "No such"),
        (lambda t: t.search_files("("), "Invalid regular expression"),
        (lambda t: t.edit_file("m.py", "", "x"), "empty"),
        (lambda t: t.edit_file("m.py", "def a", "def a"), "the same"),
        (lambda t: t.edit_file("m.py", "return  1", "x"), "Line 3 is most like"),
        (lambda t: t.edit_file("m.py", "     3\t    return 1", "x"), "line numbers"),
        (lambda t: t.edit_file("m.py", "return", "yield"), "2 times (lines 3, 7)"),
        (lambda t: t.edit_file("sub/f", "aa", "b"), "2 times"),
        (lambda t: t.edit_file("huge", "x", "y"), "4 MB"),
        (lambda t: t.write_file("new", "x" * 4_000_001), "4 MB"),
        (lambda t: t.write_file("blob", "x"), "binary"),
        (lambda t: t.write_file("m.py/x", "x"), "Not written"),
        (lambda t: t.execute_command("true", timeout=0), "above 0"),
        (lambda t: t.fix_findings("sub/f"), "not a Python file"),
    ],
)
def test_bad_input_gets_an_error_as_text(tools, call, words):
    t = tools({"m.py": TWO, "sub/f": "aaa", "blob": b"\x89\0\1", "huge": "x" * 4_000_001})
    if not IS_WINDOWS:
        os.mkfifo(t.root / "pipe")
        (t.root / "loop").symlink_to("loop")
    answer = call(t)
    assert answer.startswith("Error: ") and words in answer
    assert (t.root / "m.py").read_text() == TWO


def test_list_files_skips_what_is_not_the_project(tools):
    skipped = [".hidden/a", "node_modules/a", "x/__pycache__/a", "out/a", "a.log", "x/own", "env/pyvenv.cfg", "local"]
    shown = ["x/deep/b.py", "keep.log", "a.py", "own"]
    rules = {".gitignore": "out/\r\n*.log\n!keep.log\n!\n", "x/.gitignore": "/own\n", ".git/info/exclude": "local\n"}
    t = tools(dict.fromkeys(skipped + shown, "") | rules)
    for age, name in enumerate(shown):
        os.utime(t.root / name, (0, time.time() + 100 - age))
    listed = t.list_files().split("\n")
    assert listed[:4] == shown and set(listed[4:]) == {".gitignore", "x/.gitignore", "pyproject.toml"}
    assert t.list_files("*.py") == "a.py"
    assert t.list_files("**/*.{py,log}").split("\n") == shown[:3]
    assert t.list_files("deep/*", path="x") == "x/deep/b.py"


def test_list_files_stops_at_200(tools):
    lines = tools({f"d/{n}": "" for n in range(205)}).list_files("d/*").split("\n")
    assert len(lines) == 201 and "of 205" in lines[-1]


def test_search_files(tools):
    files = {"m.py": TWO, "sub/n.py": "x = 1\r\nreturn_ = 2\r\n", "n.txt": "return", "blob": b"\0return"}
    t = tools(files | {"wide.js": "x" * 9000 + "needle" + "x" * 9000})
    assert t.search_files(r"return.*2$", glob="*.py") == "m.py:7:    return 2\nsub/n.py:2:return_ = 2"
    assert t.search_files("return", path="n.txt") == "n.txt:1:return"
    assert t.search_files("return", max_results=1).split("\n")[1].startswith("[Stopped at 1")
    assert "needle" in (wide := t.search_files("needle")) and len(wide) < 400
    assert t.search_files("absent") == "No matches."


def test_a_search_that_backtracks_for_ever_is_stopped(tools, monkeypatch):
    monkeypatch.setattr(search, "SECONDS", 1.5)
    assert "timed out" in tools({"a.txt": "a" * 60 + "!"}).search_files("(a+)+$")


def test_edit_file_returns_the_diff(tools):
    t = tools({"m.py": TWO})
    assert "-    return 1\n+    return '\\1'\n" in t.edit_file("m.py", "return 1", "return '\\1'")
    t.edit_file("m.py", "return", "yield", replace_all=True)
    assert (t.root / "m.py").read_text().count("yield") == 2


@pytest.mark.parametrize(
    ("name", "start", "encoding", "newline"),
    [
        ("m.py", "", "utf-8", "\r\n"),
        ("m.py", "", "utf-8-sig", "\n"),
        ("m.py", "# coding: latin-1\n", "latin-1", "\r\n"),
        ("m.txt", "", "utf-16", "\r\n"),
    ],
)
def test_a_file_stays_as_it_was_saved(tools, name, start, encoding, newline):
    def saved(text):
        return (start + text).replace("\n", newline).encode(encoding)

    t = tools({name: saved("x = 'é'\ny = 1\n")})
    (file := t.root / name).chmod(0o751)
    t.edit_file(name, "'é'\ny = 1", "'è'\ny = 2\nz = 3")
    assert file.read_bytes() == saved("x = 'è'\ny = 2\nz = 3\n")
    t.write_file(name, start + "x = 'à'\n")
    assert file.read_bytes() == saved("x = 'à'\n") and (IS_WINDOWS or file.stat().st_mode & 0o777 == 0o751)


def test_mixed_endings_and_stray_bytes_survive(tools):
    t = tools({"a.txt": b"a\r\n\xff\nb\nc\r\n", "m.py": b"# coding: latin-1\nx = 1\n"})
    t.edit_file("a.txt", "b\n", "b\nB\n")
    assert (t.root / "a.txt").read_bytes() == b"a\r\n\xff\nb\nB\nc\r\n"
    assert "does not fit" in t.edit_file("m.py", "1\nx = 1", "1\nx = '€'")


def test_write_file_makes_folders_and_respects_read_only(tools):
    t = tools({"locked": "a"})
    assert t.write_file("a/b/new.py", "x = 1\n").startswith("Created a/b/new.py")
    assert (t.root / "a/b/new.py").stat().st_mode == (t.root / "locked").stat().st_mode
    (t.root / "locked").chmod(0o444)
    assert "read-only" in t.write_file("locked", "b")
    assert not list(t.root.rglob(".carvit-*"))


def test_a_refusal_says_how_to_declare_the_removal(tools):
    t = tools({"m.py": TWO})
    assert 'removes=["b"]' in t.edit_file("m.py", DEF_B, "")
    assert "glued" in t.edit_file("m.py", "def b():\n", "", removes=["b"])
    assert "does not compile" in t.write_file("new/n.py", "def (") and not (t.root / "new").exists()
    assert (t.root / "m.py").read_text() == TWO
    t.write_file("user.py", "from m import b\n")
    assert "`user.py:1` imports it" in t.edit_file("m.py", DEF_B, "", removes=["b"])
    t.write_file("user.py", "")
    assert t.edit_file("m.py", DEF_B, "", removes=["b"]).startswith("Changed m.py")


def test_python_by_another_name_is_guarded_too(tools):
    cell = {"cell_type": "code", "source": ["%time\n", "def f():\n", "    display(1)"]}
    t = tools({"run": "#!/usr/bin/env python3\n" + TWO, "m.py": TWO, "n.ipynb": json.dumps({"cells": [cell]})})
    (t.root / "link.txt").symlink_to("m.py")
    for name in ("run", "link.txt"):
        assert t.edit_file(name, DEF_B, "").startswith("Refused [definitions]")
    assert t.edit_file("n.ipynb", "(1)", "(x)").startswith("Refused [undefined-names]")
    assert t.edit_file("n.ipynb", '"cells"', "cells").startswith("Refused [compiles]")
    assert t.edit_file("n.ipynb", "(1)", "(2)").startswith("Changed")


@pytest.mark.parametrize(
    "path",
    ["../out/s.py", "{outside}/s.py", "link.py", "folder/s.py", "dangling", ".git/s.py", "x/../.GIT/s.py", "g/s.py"],
)
def test_paths_stay_inside_the_root_and_out_of_git(project, path):
    text = "import secret\n"
    top = project({"out/s.py": text, "root/.git/s.py": text, "root/pyproject.toml": RULES, "root/x/a": ""})
    root, path = top / "root", path.format(outside=top / "out")
    for name, target in {"link.py": "../out/s.py", "folder": "../out", "dangling": "../out/new", "g": ".git"}.items():
        (root / name).symlink_to(target)
    t = CodingTools(root)
    answers = [t.read_file(path), t.write_file(path, ""), t.edit_file(path, "secret", "os"), t.fix_findings(path)]
    answers += [t.list_files(path=path), t.search_files("import", path=path)]
    assert all("outside the root" in answer or "`.git`" in answer for answer in answers), answers
    assert [file.read_text() for file in (*(top / "out").iterdir(), root / ".git/s.py")] == [text, text]


def test_globs_and_folders_do_not_lead_outside(project):
    top = project({"out/s.py": "import secret\n", "root/pyproject.toml": RULES, "root/.git/s.py": "import secret\n"})
    (top / "root/link.py").symlink_to("../out/s.py")
    (top / "root/folder").symlink_to("../out")
    t = CodingTools(top / "root")
    assert t.list_files() == "pyproject.toml" and t.search_files("secret") == "No matches."
    assert t.list_files("folder/*") == t.list_files(".git/*") == t.list_files("{..,x}/out/*") == "No files match."
    assert all(t.list_files(pattern).startswith("Error") for pattern in ("../out/*", f"{top}/out/*"))
    assert t.fix_findings(".").startswith("Fixed 0") and (top / "out/s.py").read_text() == "import secret\n"
    assert t.read_file(str(top / "root/pyproject.toml")).startswith("     1\t")


def test_fix_findings_applies_only_what_the_guards_accept(tools):
    t = tools({"m.py": "import os\r\n" + PROBE.replace("\n", "\r\n") + "print(1)\r\n"})
    answer = t.fix_findings("m.py")
    assert "-import os" in answer and "Kept, review [probe]" in answer
    assert (t.root / "m.py").read_bytes().startswith(b"try:\r\n    import turbo\r\n")


@posix_only
def test_a_command_gives_its_output_then_its_exit_code(tools):
    t = tools({"a.txt": "here\n"})
    assert t.execute_command("cat a.txt; echo err >&2; echo out; cat; exit 3") == "here\nerr\nout\nExit code: 3"
    flood = t.execute_command("echo first; seq 500000")
    assert flood.startswith("first") and "500000\n[The output is truncated" in flood and len(flood) < 31_000


@posix_only
def test_a_time_out_kills_the_tree(tools, monkeypatch):
    monkeypatch.setattr(commands, "MAX_SECONDS", 1)
    answer = tools().execute_command("sleep 60 & echo $!; wait", timeout=9999)
    pid = int(answer.split()[0])
    assert "timed out after 1 s" in answer
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


@posix_only
def test_a_command_gets_no_keys(tools, monkeypatch):
    for name in ("OPENAI_API_KEY", "GH_TOKEN", "CARVIT_MODEL_API_KEY", "COPY"):
        monkeypatch.setenv(name, "hush-hush-1")
    monkeypatch.setenv("DATABASE_URL", "postgres://me:hush@db/x")
    monkeypatch.setenv("FLAVOUR", "plain")
    answer = tools().execute_command("env")
    assert "hush" not in answer and "(hidden)" not in answer and "FLAVOUR=plain" in answer


@posix_only
def test_what_a_command_changes_is_checked_reported_and_undone(tools):
    files = {
        "m.py": TWO,
        "lib.py": "X = 1\n",
        "user.py": "import lib\n",
        "a.txt": "a",
        ".gitignore": "own\n",
        "own": "o",
    }
    t = tools(files)
    answer = t.execute_command("echo 'def a(): ...' > m.py; mv lib.py new.py; echo b > a.txt; : > .gitignore")
    assert "a.txt (modified), lib.py (deleted), m.py (modified), new.py (added)" in answer
    assert "the definition of `b`" in answer and "`lib.py` would be gone, but `user.py:1`" in answer
    assert len(t.workspace.damage()) == 2
    assert carvit(t.root, "undo").exit_code == 0
    assert {name: (t.root / name).read_text() for name in files} == files and not (t.root / "new.py").exists()


@posix_only
def test_undo_never_deletes_the_only_copy_of_an_ignored_file(tools):
    t = tools({".gitignore": "own\n", "own": "precious"})
    os.utime(t.root / "own", (0, 0))
    assert "beyond undo: moved" in t.execute_command("mv own moved")
    carvit(t.root, "undo")
    assert (t.root / "moved").read_text() == "precious"


def test_the_core_imports_no_extra_and_the_plugin_no_core():
    code = "import sys, llm_carvit; assert 'carvit_lsp' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=REPOSITORY)
    code = """
import sys
sys.modules.update(llm=None, mcp=None, pathspec=None)
import carvit_lsp, carvit_lsp.agent, carvit_lsp.cli
carvit_lsp.cli.main()
"""
    for command in ("agent", "mcp"):
        done = subprocess.run([sys.executable, "-c", code, command], capture_output=True, text=True)
        assert done.returncode == 2 and f"carvit-lsp[{command}]" in done.stderr


NESTED = "def f(a):\n    if a:\n        a -= 1\n        return a\n    return 0\n"


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("a -= 1", "        a += 1", "        a += 1\n        return a\n"),
        ("        a -= 1", "a += 1", "        a += 1\n        return a\n"),
        ("a -= 1\nreturn a", "a += 1\nreturn -a", "        a += 1\n        return -a\n"),
        ("a -= 1", "if a > 1:\n    a -= 1", "        if a > 1:\n            a -= 1\n        return a\n"),
    ],
)
def test_an_edit_is_fitted_to_its_place(tools, old, new, expected, ending):
    t = tools({"m.py": NESTED.replace("\n", ending)})
    assert t.edit_file("m.py", old, new).startswith("Changed")
    assert (t.root / "m.py").read_bytes().decode() == f"def f(a):\n    if a:\n{expected}    return 0\n".replace(
        "\n", ending
    )


def test_the_nearest_match_is_spelled_out(tools):
    t = tools({"m.py": NESTED})
    said = t.edit_file("m.py", "a = a - 1\nreturn a", "return a")
    assert 'Lines 3 to 4 are most like it: "        a -= 1\\n        return a"' in said
    assert (t.root / "m.py").read_text() == NESTED
