import json
import subprocess
import sys

import pytest
from cli_runner import carvit, git

A, B = 'def a():\n    """Doc."""\n    return 1\n', "\n\ndef b():\n    return 2\n"
FILES = {"m.py": A + B, "lib.py": "X = 1\nY = 2\n", "sub/user.py": "from lib import X\n", ".gitignore": "ignored.py\n"}


@pytest.fixture
def root(project):
    folder = project(FILES)
    git(folder, "init", "-q")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Start")
    return folder


def judged(root, *arguments, since="HEAD"):
    done = carvit(root, "guard", "--since", since, "--output-format=json", *arguments)
    report = json.loads(done.stdout)
    assert done.exit_code == (report["verdict"] != "accepted")
    return {file["path"]: (file["change"], file["guard"]) for file in report["files"]}


def test_ordinary_changes_pass(root, project):
    assert judged(root) == {}
    project({"m.py": A + B.replace("2", "3"), "lib.py": "X = 1\r\nY = 2\r\n", "new.py": A, "ignored.py": "(", "t": "("})
    project({"env/lib/site-packages/x.py": "("})
    assert judged(root) == {"m.py": ("modified", None), "new.py": ("added", None)}
    assert carvit(root, "guard", "--since", "HEAD").stdout == "accepted 2 Python files changed since HEAD.\n"


def test_staged_unstaged_and_untracked_files(root, project):
    project({"m.py": A})
    git(root, "add", "m.py")
    project(
        {"lib.py": "Y = 2\n", "sub/é new.py": "def (", "run": "#!/usr/bin/python\nx\n", "bytes.py": b"x = '\xff'\n"}
    )
    assert judged(root / "sub") == {
        "m.py": ("modified", "definitions"),
        "lib.py": ("modified", "other-files"),
        "sub/é new.py": ("added", "compiles"),
        "run": ("added", "undefined-names"),
        "bytes.py": ("added", "compiles"),
    }
    assert list(judged(root, "sub")) == ["sub/é new.py"]
    text = carvit(root, "guard", "--since", "HEAD").stdout
    assert "--removes m.py:b" in text and "`sub/user.py:1` imports it" in text and "Refused 5 of 5" in text


def test_removals_are_declared_by_flag_or_by_trailer(root, project):
    project({"m.py": A})
    for what, guard in {"m.py:b": None, "b": None, "m.py": None, "lib.py:b": "definitions", "a": "definitions"}.items():
        assert judged(root, "--removes", what) == {"m.py": ("modified", guard)}
    git(root, "commit", "-qam", "Drop b\n\nRemoves: m.py:b, other.py")
    assert judged(root, since="HEAD~1") == {"m.py": ("modified", None)}


def test_deleted_files(root):
    git(root, "rm", "-q", "m.py")
    (root / "lib.py").unlink()
    assert judged(root) == {"m.py": ("deleted", "definitions"), "lib.py": ("deleted", "other-files")}
    assert judged(root, "--removes=m.py", "--removes=lib.py")["lib.py"] == ("deleted", "other-files")
    (root / "sub/user.py").unlink()
    assert {guard for _, guard in judged(root, "--removes=m.py").values()} == {None}


def test_renamed_files(root, project):
    git(root, "mv", "m.py", "n.py")
    (root / "lib.py").rename(root / "core.py")
    assert judged(root) == {"n.py": ("renamed", None), "core.py": ("renamed", "other-files")}
    project({"sub/user.py": "from core import X\n", "n.py": A})
    assert judged(root)["core.py"] == ("renamed", None) and judged(root)["n.py"] == ("renamed", "definitions")


def test_a_module_may_become_a_package_and_a_definition_may_move(root, project):
    (root / "lib.py").unlink()
    project({"lib/__init__.py": "from .values import X\n", "lib/values.py": "X = 1\n" + B, "m.py": A})
    assert {guard for _, guard in judged(root).values()} == {None}
    project({"lib/__init__.py": ""})
    assert judged(root)["lib/__init__.py"] == ("renamed", "other-files")


def test_what_ruff_excludes_is_named_and_not_counted(root, project):
    project({"pyproject.toml": '[tool.ruff]\nextend-exclude = ["cases"]\n', "cases/bad.py": "("})
    done = carvit(root, "guard", "--since", "HEAD")
    assert done.exit_code == 0 and "excludes them: cases/bad.py" in done.stdout


def test_the_repositorys_own_programs_do_not_run(root, project):
    project({".gitattributes": "*.py filter=own diff=own\n", "m.py": A})
    for name in ("filter.own.clean", "filter.own.smudge", "diff.own.textconv", "core.fsmonitor"):
        git(root, "config", name, "touch ran")
    assert judged(root) and not (root / "ran").exists()


@pytest.mark.parametrize(
    "arguments", [["--since=nope"], ["--since=--all"], ["--since=HEAD", "--after=m.py"], ["m.py", "--removes=b"], []]
)
def test_bad_arguments(root, arguments):
    assert carvit(root, "guard", *arguments).exit_code == 2


CIRCLE = {
    "db/__init__.py": "from .storage import Storage\nfrom .table import Table\n",
    "db/storage.py": "class Storage: ...\n",
    "db/table.py": "from . import Storage\n\n\nclass Table(Storage): ...\n",
}


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("db/__init__.py", "from .table import Table\nfrom .storage import Storage\n", "`db/table.py:1` asks `db` for"),
        ("db/storage.py", "from .table import Table\n\n\nclass Storage: ...\n", "`db/table.py:1` asks `db` for"),
        ("db/storage.py", "from .disk import Disk\n\n\nclass Storage: ...\n", "`.disk`, which does not exist"),
        ("db/table.py", "from .storage import Store\n\n\nclass Table(Store): ...\n", "which has no such name"),
        ("db/storage.py", "class Storage:\n    def table(self):\n        from .table import Table\n", None),
        ("db/storage.py", "try:\n    from . import Table\nexcept ImportError:\n    pass\nclass Storage: ...\n", None),
    ],
)
def test_a_module_must_still_import(root, project, name, text, cause):
    project(CIRCLE)
    git(root, "add", "-A")
    git(root, "commit", "-qm", "Add db")
    project({name: text})
    assert bool(subprocess.run([sys.executable, "-Bc", "import db"], cwd=root, capture_output=True).returncode) == bool(
        cause
    )
    assert judged(root) == {name: ("modified", "importing" if cause else None)}
    assert (cause or "accepted") in " ".join(carvit(root, "guard", "--since", "HEAD").stdout.split())


def test_a_failed_import_is_blamed_on_the_change_that_causes_it(root, project):
    project(CIRCLE)
    git(root, "add", "-A")
    git(root, "commit", "-qm", "Add db")
    swapped = "".join(reversed(CIRCLE["db/__init__.py"].splitlines(keepends=True)))
    project({"db/__init__.py": swapped, "db/table.py": CIRCLE["db/table.py"] + "LIMIT = 3\n"})
    assert judged(root) == {"db/__init__.py": ("modified", "importing"), "db/table.py": ("modified", None)}
