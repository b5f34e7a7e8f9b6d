"""A write changes a file's bytes and nothing else, and `undo` takes back only the run that is meant."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from cli_runner import RULES, carvit
from systems import as_a_user, linux_only

from carvit_lsp.journal.store import location

UNUSED, FIXED = "import os\n\nprint(1)\n", "print(1)\n"
KILLED = """
import os, sys
from pathlib import Path
from carvit_lsp.system.files import staged
with staged(Path(sys.argv[1]), b"half"):
    print(flush=True)
    sys.stdin.read()
    os._exit(1)
"""


@pytest.fixture
def root(project):
    return project({"pyproject.toml": RULES, "a.py": UNUSED, "b.py": UNUSED})


@linux_only
def test_group_mode_and_extended_attributes_survive_a_fix_and_its_undo(root):
    file, group = root / "a.py", 2000 if os.geteuid() == 0 else max(os.getgroups() or [os.getgid()])
    try:
        os.setxattr(file, "user.tag", b"blue")
    except OSError:
        pytest.skip("This file system has no extended attributes.")
    os.chown(file, 1234 if os.geteuid() == 0 else -1, group)
    file.chmod(0o660)
    os.utime(file, (1, 1))
    for command, text in (("fix", FIXED), ("undo", UNUSED)):
        assert as_a_user(root, command, groups=[group]).returncode == 0
        status = file.stat()
        assert (file.read_text(), status.st_gid, status.st_mode & 0o777) == (text, group, 0o660)
        assert os.getxattr(file, "user.tag") == b"blue" and status.st_mtime > 1


def test_the_next_run_removes_what_a_killed_one_left_and_nothing_else(root):
    def strays():
        return len(list(root.glob(".carvit-*")))

    (root / ".carvit-settings").touch()
    with subprocess.Popen([sys.executable, "-c", KILLED, root / "a.py"], stdin=-1, stdout=-1) as writer:
        writer.stdout.readline()
        assert (carvit(root, "fix").exit_code, strays()) == (0, 2)
    del writer  # On Windows, a process counts as there while its handle is open.
    assert (carvit(root, "fix").exit_code, strays()) == (0, 1)


@pytest.mark.parametrize("cause", ["locked", "off"])
def test_undo_does_not_pass_over_a_run_that_the_journal_missed(root, monkeypatch, cause):
    carvit(root, "fix", "a.py")
    with monkeypatch.context() as patch, closing(sqlite3.connect(location(), isolation_level=None)) as db:
        patch.setattr("carvit_lsp.journal.writer._PATIENCE_SECONDS", 0)
        db.execute("BEGIN EXCLUSIVE") if cause == "locked" else patch.setenv("CARVIT_JOURNAL_ENABLED", "false")
        carvit(root, "fix", "b.py")
    done = carvit(root, "undo")
    assert (done.exit_code, (root / "a.py").read_text()) == (2, FIXED) and "Nothing was touched" in done.stderr
    assert (carvit(root, "undo").exit_code, (root / "a.py").read_text()) == (0, UNUSED)


def test_a_missed_run_does_not_stand_in_the_way_of_a_later_one(root, monkeypatch):
    carvit(root, "fix", "--diff")
    with monkeypatch.context() as patch:
        patch.setenv("CARVIT_JOURNAL_ENABLED", "false")
        carvit(root, "fix", "b.py")
    carvit(root, "fix", "a.py")
    assert (carvit(root, "undo").exit_code, (root / "a.py").read_text()) == (0, UNUSED)
