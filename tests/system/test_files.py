"""A fix changes no byte, permission or link that it is not about."""

import os
import sys

import pytest
from cli_runner import RULES, carvit, report
from scripted_model import ScriptedModel

from carvit_lsp.system.files import MAX_FILE_BYTES

BEFORE = "import os\ndef f(g):\n    unused = g('\xe9')\n    return 1\n"
AFTER = "def f(g):\n    g('\xe9')\n    return 1\n"
FORMS = {
    "latin-1": lambda text: f"# -*- coding: latin-1 -*-\n{text}".encode("latin-1"),
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "latin-1-cr": lambda text: f"# coding: latin-1\n{text}".replace("\n", "\r").encode("latin-1"),
    "mixed": lambda text: text.replace(":\n", ":\r\n").encode(),
    "tabs": lambda text: text.replace("    ", "\t").encode(),
    "no-final-newline": lambda text: text.rstrip().encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gets_the_same_fix(project, form):
    root = project({"pyproject.toml": RULES, "a.py": FORMS[form](BEFORE)})
    piped = carvit(root, "fix", "--stdin-filename=a.py", "-", stdin=FORMS[form](BEFORE))
    assert carvit(root, "fix").exit_code == 0
    assert (root / "a.py").read_bytes() == piped.stdout_bytes == FORMS[form](AFTER)


@pytest.mark.skipif(os.name == "nt", reason="Needs POSIX modes and links.")
def test_permissions_and_links_stay(project):
    root = project({"pyproject.toml": RULES, "real/a.py": BEFORE})
    (root / "real/a.py").chmod(0o751)
    (root / "link.py").symlink_to("real/a.py")
    assert carvit(root, "fix", "link.py").exit_code == 0
    assert (root / "link.py").is_symlink() and (root / "real/a.py").read_bytes() == AFTER.encode()
    assert (root / "real/a.py").stat().st_mode & 0o777 == 0o751
    assert [path.name for path in (root / "real").iterdir()] == ["a.py"]


def test_a_file_that_changed_meanwhile_is_left_alone(project):
    root = project({"a.py": "import os\nx = 1\n"})

    def edit_then_answer(_request):
        (root / "a.py").write_text("import os\nx = os.sep\n")
        return [{"line": 1, "replace": ""}]

    with ScriptedModel([edit_then_answer]) as model:
        done = carvit(root, "fix", "--proposer=model", url=model.url)
    assert (done.exit_code, (root / "a.py").read_text()) == (2, "import os\nx = os.sep\n")
    assert "changed while it was being fixed" in done.output and "Fixed 0" in done.output


def test_bad_files_are_named_and_do_not_stop_the_rest(project):
    bad = {
        "binary.py": (b"import os\nx = '\xff'\n", "Save it as UTF-8"),
        "wide.py": ("import os\n".encode("utf-16"), "Save it as UTF-8"),
        "coding.py": (b"# coding: nonsense\nimport os\n", "coding line"),
        "broken.py": (b"import os\ndef f(:\n", "Line 2 has a syntax error"),
        "locked.py": (b"import os\n", "read-only"),
        "large.py": (b"import os\n#" + b"x" * MAX_FILE_BYTES, "limit of 4 MB"),
        "deep.py": (b"import os\nx = " + b"(" * 300 + b")" * 300, "nested"),
        "cut.ipynb": (b'{"cells": [', "JSON is broken"),
    }
    root = project({"pyproject.toml": RULES, "z.py": BEFORE, **{name: data for name, (data, _) in bad.items()}})
    (root / "locked.py").chmod(0o444)
    errors = {file["path"]: file["error"] for file in report(root)["files"]}
    for name, (data, cause) in bad.items():
        assert cause in errors[name] and (root / name).read_bytes() == data
    assert (root / "z.py").read_bytes() == AFTER.encode()


@pytest.mark.skipif(sys.version_info >= (3, 14), reason="This Python reads template strings.")
def test_newer_syntax_names_the_cause_and_the_cure(project):
    root = project({"pyproject.toml": '[project]\nrequires-python = ">=3.14"\n' + RULES, "a.py": "import os\nt'{1}'\n"})
    done = carvit(root, "fix")
    assert done.exit_code == 1
    assert "newer than the Python" in done.output and "Install Carvit under" in done.output
