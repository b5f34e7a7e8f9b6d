"""The real `docker` client against a mock engine, which runs nothing."""

import json
import os
import socketserver
import struct
import sys
import sysconfig
import tempfile
import threading
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pytest
from real_editor import require
from systems import posix_only

from carvit_lsp import CarvitError
from carvit_lsp.receipts import Runner
from carvit_lsp.system.config import load_config

pytestmark = posix_only


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def reply(self, data, status=200):
        body = json.dumps(data).encode() * (status != 204)
        self.send_response(status)
        self.send_header("Api-Version", "1.44")
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body * (self.command != "HEAD"))

    def do_GET(self):
        self.reply({"SecurityOptions": self.server.options, "OSType": "linux"})

    do_HEAD = do_GET

    def do_DELETE(self):
        self.server.removed.append(self.path)
        self.reply(None, 204)

    def do_POST(self):
        engine, action = self.server, self.path.partition("?")[0].rpartition("/")[2]
        body = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        if action == "create":
            engine.created, engine.name = json.loads(body), self.path.partition("name=")[2]
            self.reply(
                *({"message": engine.refusal[1]}, engine.refusal[0]) if engine.refusal else ({"Id": "c" * 64}, 201)
            )
        elif action == "start":
            self.reply(None, 204)
            if not engine.hangs:
                engine.ended.set()
        elif action == "attach":
            self.wfile.write(b"HTTP/1.1 101 UPGRADED\r\nConnection: Upgrade\r\nUpgrade: tcp\r\n\r\n")
            self.wfile.write(struct.pack(">BxxxI", 1, 3) + b"hi\n")
            engine.ended.wait()
            self.close_connection = True
        else:
            self.wfile.write(b"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n")
            engine.ended.wait()
            self.wfile.write(json.dumps({"StatusCode": engine.exit_code}).encode())
            self.close_connection = True


@pytest.fixture
def engine(monkeypatch):
    require("docker")
    with tempfile.TemporaryDirectory() as folder:
        server = socketserver.ThreadingUnixStreamServer(f"{folder}/socket", Handler)
        vars(server).update(options=["name=seccomp"], refusal=None, hangs=False, exit_code=0, removed=[])
        server.ended, server.daemon_threads, server.handle_error = threading.Event(), True, lambda *_: None
        proxies = {
            "default": {f"{kind}Proxy": "http://me:hunter2@proxy.invalid" for kind in ("http", "https", "ftp", "all")}
        }
        Path(folder, "config.json").write_text(json.dumps({"proxies": proxies}))
        monkeypatch.setenv("DOCKER_HOST", f"unix://{folder}/socket")
        monkeypatch.setenv("DOCKER_CONFIG", folder)
        monkeypatch.delenv("DOCKER_CONTEXT", raising=False)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.ended.set()
        server.shutdown()
        server.server_close()


def run(root, **settings):
    overrides = {"sandbox": "docker", "run": {"python": sys.executable, "timeout": 60, **settings}}
    return Runner(root, load_config(root, overrides).settings).run("pytest -q")


def test_the_container_that_the_engine_is_asked_for(project, engine, monkeypatch):
    monkeypatch.setenv("OTHER_TOKEN", "hunter2")
    root, site = project({"a,b/pyproject.toml": ""}) / "a,b", sysconfig.get_path("purelib")
    receipt = run(root, memory=256)
    assert (receipt.sandbox, receipt.output, receipt.exit_code) == ("docker", "hi\n", 0)
    asked, host = engine.created, engine.created["HostConfig"]
    assert (asked["Image"], asked["Cmd"]) == (f"python:3.{sys.version_info.minor}-slim", ["-c", "pytest -q"])
    assert (asked["User"], asked["WorkingDir"]) == (f"{os.getuid()}:{os.getgid()}", str(root))
    limits = {"NetworkMode": "none", "ReadonlyRootfs": True, "CapDrop": ["ALL"], "PidsLimit": 1024, "AutoRemove": True}
    limits |= {"SecurityOpt": ["no-new-privileges"], "Memory": 256 << 20, "MemorySwap": 256 << 20}
    assert {name: host[name] for name in limits} == limits
    mounts = {mount["Target"]: (mount["Source"], mount.get("ReadOnly")) for mount in host["Mounts"]}
    assert mounts[site] == (site, True) and mounts[str(root)][0] != str(root)
    assert "hunter2" not in json.dumps(asked)


@pytest.mark.parametrize(("options", "user"), [(["name=rootless"], "0:0"), ([], "1000:1000")])
def test_the_user_is_the_one_who_owns_the_copy(project, engine, monkeypatch, options, user):
    for name in ("getuid", "getgid"):
        monkeypatch.setattr(os, name, lambda: 1000)
    engine.options = options
    run(project({}))
    assert engine.created["User"] == user


@pytest.mark.parametrize(
    ("refusal", "cure"),
    [
        ((404, "No such image: mine:latest"), "run `docker pull mine`"),
        ((500, "Mounts denied: The path /x is not shared from the host"), "Share that folder with Docker"),
        ((500, "no space left on device"), "no space left on device."),
    ],
)
def test_each_refusal_gets_its_own_cure(project, engine, refusal, cure):
    engine.refusal = refusal
    with pytest.raises(CarvitError) as raised:
        run(project({}), image="mine")
    assert cure in str(raised.value) and ("pull" in str(raised.value)) == ("pull" in cure)


def test_the_commands_own_exit_125_is_no_failure_of_docker(project, engine):
    engine.exit_code = 125
    assert run(project({})).exit_code == 125


def test_a_container_that_times_out_is_removed(project, engine):
    engine.hangs = True
    assert run(project({}), timeout=2).timed_out
    assert [path.partition("/containers/")[2] for path in engine.removed] == [f"{engine.name}?force=1"]


def test_an_engine_that_does_not_answer(project, engine, monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_HOST", f"{os.environ['DOCKER_HOST']}-gone")
    with pytest.raises(CarvitError, match="Docker does not answer"):
        run(project({}))


def test_packages_built_for_macos_are_not_mounted_into_linux(project, engine, monkeypatch):
    monkeypatch.setattr("carvit_lsp.receipts.docker.sys", type("Mac", (), {"platform": "darwin"}))
    with pytest.raises(CarvitError, match="cannot run in a Linux container"):
        run(project({}))
    assert run(project({}), image="mine").exit_code == 0
