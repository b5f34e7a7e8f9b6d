"""Each fault gives a clear message, whole files, no process left behind, and a server that keeps working."""

import itertools
import json
import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from cli_runner import RULES, carvit
from lsp_client import AI, GUARDED, PATIENCE
from scripted_model import Reply, ScriptedModel

from carvit_lsp.lint.ruff import Ruff

pytest_plugins = ["lsp_client"]

FIX = [sys.executable, "-m", "carvit_lsp", "fix"]
UNUSED, FIXED = "import os\nprint(1)\n", "print(1)\n"

# The real ruff, unless the first line of the text names a fault.
FAULTY_RUFF = """#!/bin/sh
case "$*" in *--stdin-filename*) ;; *) exec '{ruff}' "$@";; esac
text=$(cat; echo .)
case "$text" in
    "print('die')"*) kill -9 $$;;
    "print('hang')"*) echo $$ > '{folder}/pid.new'; mv '{folder}/pid.new' '{folder}/pid'; exec sleep 300;;
esac
printf %s "${{text%.}}" | '{ruff}' "$@"
"""
DYING_MODEL = """
import os, threading
from scripted_model import ScriptedModel

with ScriptedModel([lambda request: os.kill(os.getpid(), 9)]) as model:
    print(model.url, flush=True)
    threading.Event().wait(300)
"""


@pytest.fixture
def faulty_ruff(tmp_path_factory):
    program = tmp_path_factory.mktemp("ruff") / "ruff"
    program.write_text(FAULTY_RUFF.format(ruff=Ruff(Path()).command, folder=program.parent))
    program.chmod(0o755)
    return program


@pytest.fixture(params=["killed", "silent", "endless"])
def faulty_model(request):
    """The settings that reach it, and what the message must say."""
    if request.param == "killed":
        with subprocess.Popen([sys.executable, "-c", DYING_MODEL], cwd=Path(__file__).parent, stdout=-1) as process:
            yield {"url": process.stdout.readline().decode().strip(), "timeout": PATIENCE}, "broke off its reply"
            process.kill()
    elif request.param == "silent":
        with ScriptedModel([[]], delay=300) as model:
            yield {"url": model.url, "timeout": 1}, "1 s"
    else:
        with ScriptedModel([lambda _: Reply(itertools.repeat(b"word " * 10_000))]) as model:
            yield {"url": model.url, "timeout": PATIENCE}, "MB"


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def has_ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def contents(root):
    return {path.name: path.read_text(encoding="utf-8") for path in root.iterdir() if path.name != "pyproject.toml"}


def assert_it_still_works(client, root):
    uri = client.open(root / "later.py", UNUSED)
    assert (client.run(uri, GUARDED)["state"], client.texts[uri]) == ("applied", FIXED)


def test_a_killed_ruff_costs_the_batch_only_that_file(project, faulty_ruff, monkeypatch):
    """The byte order mark makes ruff look at `a.py` once more, by itself."""
    files = {"a.py": "\ufeffprint('die')\nimport os\n", "b.py": "import os\nprint('die')\n"}
    root = project({"pyproject.toml": RULES, "c.py": UNUSED, **files})
    monkeypatch.setenv("CARVIT_RUFF_PATH", str(faulty_ruff))
    done = carvit(root, "fix")
    assert (done.exit_code, contents(root)) == (2, {**files, "c.py": FIXED})
    assert done.output.count("Ruff was ended by signal 9") == 2  # In the first check, and in the guards' re-check.


def test_a_killed_ruff_costs_the_server_only_that_text(editor, faulty_ruff):
    editor.configure(ruffPath=str(faulty_ruff))
    uri = editor.open(editor.root / "a.py", UNUSED)
    editor.change(uri, "print('die')\nimport os\n")
    assert editor.codes(uri) == []
    (message,) = editor.messages
    assert message.startswith("Ruff was ended by signal 9")

    editor.change(uri, "import os\nprint('die')\n")
    assert editor.run(uri, GUARDED)["state"] == "review"
    assert "Ruff was ended by signal 9" in editor.notes(uri)[0]["message"]
    assert_it_still_works(editor, editor.root)


def test_a_faulty_model_ends_the_batch_with_its_cause(project, faulty_model, monkeypatch):
    (model, cause), root = faulty_model, project({"pyproject.toml": RULES, "a.py": UNUSED})
    monkeypatch.setenv("CARVIT_MODEL_TIMEOUT", str(model["timeout"]))
    done = carvit(root, "fix", "--proposer=model", url=model["url"])
    assert (done.exit_code, contents(root)) == (2, {"a.py": UNUSED})
    assert cause in done.output


def test_a_faulty_model_ends_only_its_job(editor, faulty_model):
    model, cause = faulty_model
    editor.configure(model=model)
    uri = editor.open(editor.root / "a.py", UNUSED)
    outcome = editor.run(uri, AI)
    assert (outcome["state"], editor.texts[uri]) == ("error", UNUSED)
    assert cause in outcome["message"]
    assert_it_still_works(editor, editor.root)


def framed(body, header=b"Content-Length: %d"):
    body = body if isinstance(body, bytes) else json.dumps({"jsonrpc": "2.0", **body}).encode()
    return header % len(body) + b"\r\n\r\n" + body


def test_malformed_messages_are_named_and_skipped(launch, project):
    client = launch(root := project({}))
    client.open(root / "a.py", "")
    change = {
        "textDocument": {"uri": (root / "never-opened.py").as_uri(), "version": 2},
        "contentChanges": [{"text": ""}],
    }
    for data, named in [
        (framed(b'{"jsonrpc": '), "not valid JSON"),
        (framed(b"\xff\xfe\x00"), "not valid JSON"),
        (framed(b"[" * 100_000), "not valid JSON"),
        (framed(b""), "not valid JSON"),
        (framed(b"[1]"), "not a JSON object"),
        (framed(b"{}"), "name of a method"),
        (b"Content-Type: text/plain\r\n\r\n", "needs a `Content-Length`"),
        (b"Content-Length: many\r\n\r\n{}", "needs a `Content-Length`"),
        (b"Content-Length: 99999999999999\r\n\r\n{}", "at most 256 MB"),
        (b"Content-Length: 2\r\n\r\n{}, and more", "outside any message"),
        (framed({"method": "textDocument/didOpen", "params": {"textDocument": 1}}), "`textDocument/didOpen` do not"),
        (framed({"method": "textDocument/didChange", "params": change}), "never-opened.py, which is not open"),
    ]:
        client.send_bytes(data)
        assert client.actions("untitled:none") == {}
        assert any(named in message for message in client.messages), (data[:60], client.messages)
    assert_it_still_works(client, root)


def test_a_bad_request_gets_an_error_for_its_answer(editor):
    document = {"uri": editor.open(editor.root / "a.py", UNUSED)}
    for method, params, code in [
        ("textDocument/hover", {"textDocument": document, "position": "here"}, -32602),
        ("textDocument/hover", {"textDocument": document, "position": {"line": -1, "character": 0}}, -32602),
        ("textDocument/codeAction", None, -32602),
        ("no/such", {"type_name": "not a name"}, -32601),
        (7, {}, -32600),
    ]:
        assert editor.respond_to(method, params)["error"]["code"] == code
    editor.send_bytes(framed({"method": "$/unknown"}) + framed({"id": "unasked", "result": 1}, b"content-length:%d"))
    assert editor.actions(document["uri"], 999, 999, end=(0, 0)) is not None
    assert editor.messages == []
    assert_it_still_works(editor, editor.root)


def test_a_change_with_a_range_edits_only_that_range_even_out_of_bounds(editor):
    uri = editor.open(editor.root / "a.py", "import os\n")
    far = {"line": 99, "character": 99}
    change = {"range": {"start": far, "end": far}, "text": "import re\n"}
    editor.versions[uri] = 2
    editor.notify("textDocument/didChange", {"textDocument": {"uri": uri, "version": 2}, "contentChanges": [change]})
    assert editor.codes(uri) == ["F401", "F401"]


def test_a_write_that_runs_out_of_room_leaves_the_file_whole(project):
    large = UNUSED + "# padding\n" * 1000
    root = project({"pyproject.toml": RULES, "a.py": large, "b.py": UNUSED})

    def limit_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run(FIX, cwd=root, env=environment, capture_output=True, text=True, preexec_fn=limit_room)
    assert (done.returncode, contents(root)) == (2, {"a.py": large, "b.py": FIXED})
    assert "Not written: File too large" in done.stdout and "Traceback" not in done.stderr


def test_the_server_fixes_without_room_on_the_disk(launch, project):
    script = (
        "import resource; from carvit_lsp.server import main; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)); main()"
    )
    assert_it_still_works(launch(root := project({}), command=[sys.executable, "-B", "-c", script]), root)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_in_mid_batch_keeps_what_is_done_and_ends_ruff(project, faulty_ruff, number):
    stuck = "import os\nprint('hang')\n"
    root = project({"pyproject.toml": RULES, "a.py": UNUSED, "b.py": stuck})
    with subprocess.Popen(
        FIX,
        cwd=root,
        env=os.environ | {"CARVIT_RUFF_PATH": str(faulty_ruff)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        until(lambda: (faulty_ruff.parent / "pid").exists() and (root / "a.py").read_text() == FIXED)
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(number)
        output = process.communicate(timeout=PATIENCE)[0]
    assert (process.returncode, contents(root)) == (130, {"a.py": FIXED, "b.py": stuck})
    assert "Interrupted" in output and "Traceback" not in output
    until(lambda: all(map(has_ended, children)))


@pytest.mark.parametrize("number", [None, signal.SIGTERM, signal.SIGKILL])
def test_nothing_outlives_the_server(launch, project, number):
    client = launch(root := project({}))
    client.open(root / "a.py", UNUSED)
    server = psutil.Process(client.process.pid)
    until(lambda: len(server.children()) == 2)  # The process for saves, and the ruff that waits for the next edit.
    children = server.children()
    if number:
        server.send_signal(number)
    else:
        client.process.stdin.close()
    assert client.process.wait(PATIENCE) == (-number if number == signal.SIGKILL else 1)
    until(lambda: all(map(has_ended, children)))
