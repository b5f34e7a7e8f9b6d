"""What only Windows can show. `.ci/wine` runs these."""

import os
import shutil
import subprocess
import sys
import time

import psutil
import pytest
from cli_runner import RULES, carvit, report
from systems import windows_only

from carvit_lsp.agent import CodingTools
from carvit_lsp.agent.approval import is_allowed
from carvit_lsp.receipts.environment import find_environment
from carvit_lsp.system.programs import located

pytestmark = windows_only

SPEAKS = "import sys\nprint(sys.argv[1:])\n"


def test_a_command_keeps_its_quotes_and_ends_well(project):
    tools = CodingTools(root=project({"say.py": SPEAKS}))
    assert (
        tools.execute_command('python say.py "a b" "c&d" && python -c "print(1, \'x\')"')
        == "['a b', 'c&d']\n1 x\nExit code: 0"
    )


def test_a_command_that_times_out_is_killed_with_its_children(project):
    root = project({"hang.py": "import os, time\nopen('pid', 'w').write(str(os.getpid()))\ntime.sleep(100)\n"})
    assert "timed out" in CodingTools(root=root).execute_command("python hang.py", timeout=5)
    deadline = time.monotonic() + 30
    while psutil.pid_exists(int((root / "pid").read_text())):
        assert time.monotonic() < deadline
        time.sleep(0.1)


@pytest.mark.parametrize(
    "command", [r"pytest\..\other.exe", "pytest/../other.exe", r'pytest"\.."\other', "pytest & calc", "pytest %X%"]
)
def test_a_pattern_allows_no_other_program(command):
    assert is_allowed(r"pytest tests\test_a.py", "pytest*") and not is_allowed(command, "pytest*")


def test_no_program_is_taken_from_the_project(project, monkeypatch):
    root = project({"pyproject.toml": RULES, "a.py": ""})
    shutil.copy(os.environ["COMSPEC"], root / "git.exe")
    monkeypatch.setenv("PATH", f".;{os.path.dirname(sys.executable)}")  # noqa: PTH120
    monkeypatch.chdir(root)
    assert located("git") is None and located("python")
    assert "needs git" in carvit(root, "fix", "--since=HEAD").stderr


def test_the_projects_environment_is_found(project):
    root = project({".venv/Scripts/python.exe": "", ".venv/pyvenv.cfg": ""})
    environment = find_environment(root, None)
    assert environment.python == root / ".venv/Scripts/python.exe"
    assert environment.variables()["PATH"].startswith(f"{root / '.venv/Scripts'};")


def test_verify_needs_a_knowing_choice_and_then_works(project):
    code = "def first(row):\n    unused = row['id']\n    return 1\n"
    test = "from a import first\n\n\ndef test_it():\n    assert first({'id': 1}) == 1\n"
    root = project({"pyproject.toml": RULES, "a.py": code, "test_a.py": test})
    refused = carvit(root, "fix", "--verify=python -m pytest")
    assert refused.exit_code == 2 and "WSL. Or choose `--sandbox process`" in refused.stderr
    done = report(root, "--verify=python -m pytest", "--sandbox=process")
    assert (done["summary"]["by_receipt"], (root / "a.py").read_text()) == (1, "def first(row):\n    return 1\n")
    assert all(receipt["tests"] for receipt in done["receipts"])


def test_a_file_that_is_open_elsewhere_is_named_as_such(project):
    root = project({"pyproject.toml": RULES, "a.py": "import os\n"})
    holding = [sys.executable, "-c", "file = open('a.py'); print(flush=True); input()"]
    with subprocess.Popen(holding, cwd=root, stdin=-1, stdout=-1, stderr=-1) as holder:
        holder.stdout.readline()
        done = carvit(root, "fix")
    assert done.exit_code == 2 and "another program has the file open" in done.stdout
    assert not list(root.glob(".carvit-*"))
