"""`carvit undo`."""

import contextlib
import os
import subprocess
import sys

import pytest
from cli_runner import carvit
from journalled import result, write
from systems import posix_only

from carvit_lsp.core.settings import JournalSettings, Settings
from carvit_lsp.journal import Journal

SMALL = Settings(journal=JournalSettings(size=1))
ODD = b"\xef\xbb\xbfimport os\r\n# \xff\r"


def tree(root):
    return {path: (path.lstat().st_mode, path.is_file() and path.read_bytes()) for path in root.rglob("*")}


def run(root, settings=None, **files):
    journal = Journal(root, settings or Settings(), "fix")
    for name, data in files.items():
        write(journal, root / name, data)
    return journal


@posix_only
def test_bytes_modes_links_and_folders_are_as_before(project):
    root = project({"a.py": ODD, "tool.sh": "run", "empty.py": "", "real.py": "real", "\udcff.py": "odd name"})
    (root / "a.py").chmod(0o640)
    (root / "tool.sh").chmod(0o751)
    (root / "link.py").symlink_to("real.py")
    before, journal = tree(root), Journal(root, Settings(), "agent")
    steps = {"a.py": b"1", "tool.sh": None, "empty.py": None, "link.py": b"", "new/deep/b.py": b"b", "\udcff.py": b""}
    for name, data in [*steps.items(), ("a.py", b"2"), ("new/c.py", b""), ("gone.py", b"x"), ("gone.py", None)]:
        write(journal, root / name, data)
    done = carvit(root, "undo")
    assert (done.exit_code, tree(root)) == (0, before)
    assert "Restored a.py\n" in done.stdout and "Removed new/deep/b.py\n" in done.stdout


@pytest.mark.parametrize(
    "edit",
    [
        lambda path: path.write_text("mine"),
        lambda path: path.unlink(),
        lambda path: (path.unlink(), path.mkdir()),
        lambda path: (path.unlink(), path.symlink_to("a")),
    ],
)
def test_one_changed_file_stops_it_all(project, edit):
    root = project({"a": "old", "b": "old"})
    run(root, a=b"new", b=b"new")
    edit(root / "b")
    before, done = tree(root), carvit(root, "undo")
    assert (done.exit_code, tree(root)) == (1, before)
    assert done.stdout.endswith(":\n  b\n")


def test_an_edit_between_two_writes_is_not_lost(project):
    root = project({"a": "old"})
    journal = run(root, a=b"new")
    (root / "a").write_text("new, mine")
    write(journal, root / "a", b"newer, mine")
    assert carvit(root, "undo").exit_code == 1
    assert (root / "a").read_text() == "newer, mine"


def test_each_undo_goes_one_writing_run_back(project, tmp_path_factory):
    root, other = project({"a": "0", "sub/b": ""}), tmp_path_factory.mktemp("other")
    run(root, a=b"1")
    run(root, a=b"2")
    run(root, a=b"2").record([result(root / "a")])
    write(run(root, a=b"there"), root / "a", b"2")
    with pytest.raises(OSError), run(root).writing(root / "a", b"2", b"never"):
        raise OSError
    run(other, a=b"other")
    states = [(carvit(root / "sub", "undo").exit_code, (root / "a").read_text()) for _ in range(3)]
    assert states == [(0, "1"), (0, "0"), (1, "0")]
    assert (other / "a").exists()


def test_a_run_over_several_projects_is_undone_as_one(project):
    root = project({"one/pyproject.toml": "", "two/pyproject.toml": ""})
    before = tree(root)
    with contextlib.chdir(root):
        first = run(root / "one", a=b"new")
        write(Journal(root / "two", Settings(), "fix", run=first.run), root / "two/a", b"new")
    assert (carvit(root, "undo").exit_code, tree(root)) == (0, before)


@pytest.mark.parametrize("last_step", ["", "path.write_bytes(b'2');"])
def test_a_killed_run_is_undone(project, last_step):
    root = project({"a": "0", "b": "0"})
    before = tree(root)
    code = f"""
import os, pathlib
from carvit_lsp.journal import Journal
from carvit_lsp.core.settings import Settings
journal = Journal(pathlib.Path.cwd(), Settings(), "fix")
for path in map(pathlib.Path, "ab"):
    with journal.writing(path, b"0", b"1"):
        path.write_bytes(b"1")
with journal.writing(path, b"1", b"2"):
    {last_step} os.kill(os.getpid(), 9)
"""
    assert subprocess.run([sys.executable, "-c", code], cwd=root).returncode != 0
    assert (root / "a").read_text() == "1"
    assert (carvit(root, "undo").exit_code, tree(root)) == (0, before)


def test_a_full_disk_stops_it_before_any_file_has_changed(project, monkeypatch):
    root = project({"a": "old", "b": "old"})
    run(root, a=b"new", b=b"new")
    before, room = tree(root), [os.fsync]

    def sync(descriptor):
        if not room:
            raise OSError(28, "No space left on device")
        return room.pop()(descriptor)

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", sync)
        done = carvit(root, "undo")
    assert (done.exit_code, tree(root)) == (2, before)
    assert "No space left" in done.stderr
    assert carvit(root, "undo").exit_code == 0


def test_a_run_that_outgrows_the_journal_is_not_half_undone(project):
    root = project({"early": "old", **{name: os.urandom(400_000) for name in "abcd"}})
    run(root, SMALL, early=b"new")
    journal = run(root, SMALL, **dict.fromkeys("abcd", b"new"))
    before, done = tree(root), carvit(root, "undo")
    assert "journal.size" in journal.fault and "cannot be undone" in done.stderr
    assert (done.exit_code, tree(root)) == (2, before)
    carvit(root, "undo")
    assert (root / "early").read_text() == "old"


def test_a_run_that_another_has_pruned_is_not_half_undone(project, tmp_path_factory):
    root, other = project({"a": os.urandom(600_000), "b": "old"}), tmp_path_factory.mktemp("other")
    journal = run(root, SMALL, a=b"new")
    run(other, SMALL).wrote(other / "c", os.urandom(600_000), b"")
    write(journal, root / "b", b"new")
    assert (carvit(root, "undo").exit_code, (root / "b").read_text()) == (2, "new")


def test_attempts_do_not_push_out_the_last_run(project):
    root = project({"a": "old"})
    run(root, SMALL, a=b"new")
    Journal(root, SMALL, "editor").record(result(root / f"{n}.py", os.urandom(50_000).hex()) for n in range(40))
    assert (carvit(root, "undo").exit_code, (root / "a").read_text()) == (0, "old")


def test_with_the_journal_off_an_older_run_is_not_taken_for_the_last(project, monkeypatch):
    root = project({"a": "old"})
    run(root, a=b"new")
    monkeypatch.setenv("CARVIT_JOURNAL_ENABLED", "false")
    assert (carvit(root, "undo").exit_code, (root / "a").read_text()) == (2, "new")
