"""What a run can and cannot do. Everything that it tries to reach is set up by the test."""

import socket
import subprocess
import sys
import threading
import uuid
import venv
from pathlib import Path

import psutil
import pytest
from real_editor import require, until

from carvit_lsp import CarvitError
from carvit_lsp.core.errors import Cancelled
from carvit_lsp.receipts import Runner, copying, difference, run_process
from carvit_lsp.system.config import load_config

BOTH = pytest.mark.parametrize("sandbox", ["bubblewrap", "process"])


def runner(root, sandbox="bubblewrap", python=sys.executable, **run):
    if sandbox == "bubblewrap":
        require("bwrap")
    return Runner(
        root, load_config(root, {"sandbox": sandbox, "run": {"python": python, "timeout": 120, **run}}).settings
    )


def script(runner, code, **options):
    return runner.run("python script.py", {Path("script.py"): code}, **options)


def environment(folder):
    venv.create(folder, symlinks=True)
    return next(folder.glob("lib/python*/site-packages"))


@BOTH
def test_the_real_project_is_not_written(project, sandbox):
    root = project({"data.txt": "old"})
    (root / "link.txt").symlink_to(root / "data.txt")
    command = f"echo a > data.txt; echo b > {root}/data.txt; echo c > link.txt; echo d > new.txt; cat data.txt"
    assert runner(root, sandbox).run(command, {root / "link.txt": "laid"}).output == "c\n"
    assert (root / "data.txt").read_text() == "old" and not (root / "new.txt").exists()


def test_the_system_and_the_environment_are_read_only(project):
    root = project({})
    site = environment(root / ".venv")
    code = f"import os\nprint([os.access(path, os.W_OK) for path in ('/', '/usr', {str(site)!r}, '.', '/tmp')])"
    assert script(runner(root, python=None), code).output == "[False, False, False, True, True]\n"


@pytest.mark.parametrize(("sandbox", "reaches"), [("bubblewrap", False), ("process", True)])
@pytest.mark.parametrize("family", ["AF_INET", "AF_UNIX"])
def test_only_a_plain_process_reaches_a_listener(project, tmp_path_factory, sandbox, reaches, family):
    with socket.socket(getattr(socket, family)) as listener:
        listener.bind(("127.0.0.1", 0) if family == "AF_INET" else str(tmp_path_factory.mktemp("s") / "s"))
        listener.listen()
        code = f"import socket\nprint(socket.socket(socket.{family}).connect_ex({listener.getsockname()!r}) == 0)"
        assert script(runner(project({}), sandbox), code).output == f"{reaches}\n"


def test_no_key_is_seen(project, tmp_path_factory, monkeypatch):
    key, home = uuid.uuid4().hex, tmp_path_factory.mktemp("home")
    (home / ".ssh").mkdir()
    (home / ".ssh/id_rsa").write_text(key)
    (home / "notes.py").write_text(key)
    (environment(home / "env") / "wide.pth").write_text(f"{home}\n{home}/.ssh\n")
    for name, value in {"HOME": str(home), "CARVIT_MODEL_API_KEY": key, "OTHER_TOKEN": key}.items():
        monkeypatch.setenv(name, value)
    files = dict.fromkeys([".env", "app/.env.local", "deploy.pem", ".git/config"], key)
    root = project({**files, "pyproject.toml": f"# {key}\n", ".env.example": "shown"})
    (root / "link").symlink_to(home / ".ssh/id_rsa")
    (root / "node_modules").symlink_to(home)
    (home / "env/lib/python9").mkdir()
    (home / "env/lib/python9/site-packages").symlink_to(home)
    # Upper case, so that hiding the key in the output cannot make this pass.
    command = f"(env; cat link {home}/.ssh/id_rsa {home}/notes.py; grep -r '' .; python -V) | tr a-z A-Z"
    output = runner(root, python=str(home / "env/bin/python")).run(command).output
    assert key.upper() not in output and "SHOWN" in output and "PYTHON 3" in output


@BOTH
@pytest.mark.parametrize("end", ["time-out", "cancel", "exit"])
def test_nothing_outlives_a_run(project, sandbox, end):
    mark, cancel = uuid.uuid4().hex, threading.Event()
    variables = "None" if end == "exit" else "{}"
    code = (
        "import os, subprocess, sys, time\nif not os.fork():\n"
        f"    child = [sys.executable, '-c', 'import time; time.sleep(200)', '{mark}']\n"
        f"    subprocess.Popen(child, start_new_session=True, env={variables})\n    os._exit(0)\n"
        f"os.wait()\nprint('started')\ntime.sleep({200 * (end != 'exit')})\n"
    )

    def survivors():
        return [p for p in psutil.process_iter(["cmdline"]) if mark in (p.info["cmdline"] or ())]

    if end == "cancel":
        made = runner(project({}), sandbox)
        threading.Thread(target=lambda: (until(survivors), cancel.set())).start()
        with pytest.raises(Cancelled):
            script(made, code, cancel=cancel)
    else:
        receipt = script(runner(project({}), sandbox, timeout=5 if end == "time-out" else 120), code)
        assert (receipt.output, receipt.timed_out, receipt.success) == ("started\n", end != "exit", end == "exit")
    until(lambda: not survivors())


@BOTH
@pytest.mark.parametrize("grab", ["bytearray(2**29)", "mmap.mmap(-1, 2**29)"])
def test_memory_is_capped(project, sandbox, grab):
    code = f"import mmap, time\nblock = {grab}\nfor at in range(0, 2**29, 4096): block[at] = 1\ntime.sleep(100)"
    receipt = script(runner(project({}), sandbox, memory=100), code)
    assert receipt.out_of_memory or "MemoryError" in receipt.output


@pytest.mark.parametrize("size", [100_000, 3_000_000])
def test_outputs_that_differ_past_the_cap_differ(project, size):
    run = runner(project({}), "process")
    one, again, other = (script(run, f"print('x' * {size}, __file__, {n}, 'x' * {size}, sep='\\n')") for n in (1, 1, 2))
    assert one.truncated and len(one.output) < 51_000 and one.output == other.output
    assert difference(one, other) and not difference(one, again)


def test_a_process_keeps_both_ends_of_its_output(tmp_path):
    finished = run_process(["seq", "100000"], cwd=tmp_path, timeout=60, output_limit=20)
    assert finished.stdout == "1\n2\n3\n4\n5\n\n[588875 bytes left out]\n99\n100000\n"


@BOTH
def test_runs_of_one_text_are_alike(project, sandbox):
    run = runner(project({}), sandbox)
    code = "import os, tempfile\nprint(__file__, os.getcwd(), tempfile.gettempdir(), os.environ['HOME'], hash('a'))"
    assert script(run, code).output == script(run, code).output


@BOTH
@pytest.mark.parametrize("kind", ["path", "finder"])
def test_an_editable_install_imports_the_copy(project, sandbox, kind):
    editable = pytest.importorskip("setuptools.command.editable_wheel")
    root = project({"src/pkg/__init__.py": "VALUE = 'disk'\n", "src/single.py": "VALUE = 'disk'\n"})
    site = environment(root / ".venv")
    mapping = {"pkg": str(root / "src/pkg"), "single": str(root / "src/single")}
    (site / "__editable___pkg_finder.py").write_text(editable._finder_template("pkg", mapping, {}))
    hook = "import __editable___pkg_finder; __editable___pkg_finder.install()"
    (site / "__editable__.pkg.pth").write_text(f"{root / 'src'}\n" if kind == "path" else hook)
    code = "import pkg, single; print(pkg.VALUE, single.VALUE)"
    assert subprocess.check_output([root / ".venv/bin/python", "-c", code]) == b"disk disk\n"
    files = dict.fromkeys([root / "src/pkg/__init__.py", root / "src/single.py"], "VALUE = 'copy'\n")
    assert runner(root, sandbox, python=None).run(f"cd / && python -c '{code}'", files).output == "copy copy\n"


@BOTH
def test_the_projects_own_python_comes_first(project, sandbox, tmp_path_factory, monkeypatch):
    root, active = project({}), tmp_path_factory.mktemp("active")
    (environment(active) / "sitecustomize.py").write_text("print('active')\n")
    monkeypatch.setenv("VIRTUAL_ENV", str(active))
    assert script(runner(root, sandbox, python=None), "").output == "active\n"
    (environment(root / "venv") / "sitecustomize.py").write_text("print('own')\n")
    assert script(runner(root, sandbox, python=None), "").output == "own\n"
    (environment(root / ".tox/py") / "sitecustomize.py").write_text("print('given')\n")
    assert script(runner(root, sandbox, python=".tox/py/bin/python"), "").output == "given\n"
    with pytest.raises(CarvitError, match=r"run\.python"):
        script(runner(root, sandbox, python="absent/python"), "")


def test_a_project_past_the_limit_is_refused(project, monkeypatch):
    monkeypatch.setattr(copying, "MAX_BYTES", 10)
    with pytest.raises(CarvitError, match="too large to copy"):
        runner(project({"data": "x" * 11}), "process").run("true")


def test_a_file_is_never_laid_outside_the_copy(project, tmp_path_factory):
    root, outside = project({}), tmp_path_factory.mktemp("outside")
    (outside / "a.py").write_text("old")
    (root / "a.py").symlink_to(outside / "a.py")
    (root / "folder").symlink_to(outside)
    assert runner(root, "process").run("cat a.py", {Path("a.py"): "new"}).output == "new"
    for name in ("folder/a.py", "../a.py"):
        with pytest.raises(CarvitError, match="outside the project"):
            runner(root, "process").run("true", {Path(name): "new"})
    assert (outside / "a.py").read_text() == "old"


def test_auto_never_falls_back_to_a_process(project, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(CarvitError, match=r"Install the package bubblewrap.*--sandbox process"):
        runner(project({}), "auto").run("true")
