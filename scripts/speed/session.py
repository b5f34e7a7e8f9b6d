"""The least of an editor: one document, open in one language server."""

import json
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

import psutil

from carvit_lsp.lint.ruff import Ruff

CARVIT = [sys.executable, "-m", "carvit_lsp", "server"]
RUFF = [Ruff(Path()).command, "server"]

Message = dict[str, Any]


class Session:
    def __init__(self, command: list[str], root: Path, path: Path) -> None:
        self.uri, self.text, self.version = path.as_uri(), path.read_text(encoding="utf-8"), 1
        log = subprocess.DEVNULL if command == RUFF else None
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log)
        folders = [{"uri": root.as_uri(), "name": root.name}]
        self.request("initialize", processId=None, capabilities={}, workspaceFolders=folders)
        self._send(method="initialized", params={})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._send(id=0, method="shutdown")
        self._send(method="exit")
        self._process.communicate()

    def open(self) -> list[Message]:
        item = {"uri": self.uri, "languageId": "python", "version": 1, "text": self.text}
        self._send(method="textDocument/didOpen", params={"textDocument": item})
        return self._diagnostics()

    def edit(self, keystrokes: int = 1) -> list[Message]:
        """Sends the whole text for each keystroke, and waits for the diagnostics of the last."""
        for _ in range(keystrokes):
            self.version += 1
            document, change = {"uri": self.uri, "version": self.version}, {"text": f"{self.text}# {self.version}\n"}
            self._send(method="textDocument/didChange", params={"textDocument": document, "contentChanges": [change]})
        return self._diagnostics()

    def actions(self, diagnostic: Message) -> Any:
        where = {"textDocument": {"uri": self.uri}, "range": diagnostic["range"]}
        return self.request("textDocument/codeAction", **where, context={"diagnostics": [diagnostic]})

    def request(self, method: str, **params: object) -> Any:
        self._send(id=1, method=method, params=params)
        return self.wait(lambda message: message.get("id") == 1 and "method" not in message)["result"]

    def wait(self, matches: Callable[[Message], bool]) -> Message:
        stream = self._process.stdout
        assert stream
        while True:
            length = int(stream.readline().partition(b":")[2])
            while stream.readline().strip():
                pass
            message: Message = json.loads(stream.read(length))
            if matches(message):
                return message

    @property
    def processes(self) -> list[psutil.Process]:
        server = psutil.Process(self._process.pid)
        return [server, *server.children(recursive=True)]

    def _diagnostics(self) -> list[Message]:
        params = self.wait(lambda message: message.get("params", {}).get("version") == self.version)["params"]
        assert params["diagnostics"], "The sample has findings, so the server cannot have linted it."
        return list(params["diagnostics"])

    def _send(self, **message: object) -> None:
        assert self._process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self._process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self._process.stdin.flush()
