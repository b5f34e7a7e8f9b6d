"""What the server says to the editor and asks of it, and each editor's quirks."""

import asyncio
import logging
from collections.abc import Hashable
from pathlib import Path
from typing import Any, Literal

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from ..errors import CarvitError, excerpt, printable
from ..source import Source
from .documents import Document
from .positions import Counting

STATUS = "carvit/status"
State = Literal["idle", "working", "applied", "review", "rejected", "unchanged", "cancelled", "error"]

_ANSWER_SECONDS = 5
_APPLY_SECONDS = 30
_ECHO_SECONDS = 3

logger = logging.getLogger(__name__)


class NotApplied(CarvitError):
    """The editor was sent an edit, and the buffer did not come to show it."""


class Editor:
    def __init__(self, connection: LanguageServer) -> None:
        self.name = ""
        self.is_listening = True
        self.running_jobs = 0
        self._connection = connection
        self._problems: dict[Hashable, str] = {}
        self._warned: set[str] = set()

    def supports(self, capability: str) -> bool:
        found: object = self._connection.client_capabilities
        for name in capability.split("."):
            found = getattr(found, name, None)
        return bool(found)

    @property
    def counting(self) -> Counting:
        encoding = types.PositionEncodingKind(self._connection.workspace.position_encoding).value
        return Counting(encoding, breaks_at_lone_cr=self.name.lower() not in ("neovim", "helix"))

    def notify(self, method: str, params: object) -> None:
        if self.is_listening:
            self._connection.protocol.notify(method, params)

    async def ask(self, method: str, params: object, seconds: float = _ANSWER_SECONDS) -> Any:
        """The editor's answer. Raises CarvitError if it refuses or gives none."""
        try:
            async with asyncio.timeout(seconds):
                return await self._connection.protocol.send_request_async(method, params)
        except TimeoutError as error:
            raise CarvitError(f"The editor did not answer {method}.") from error
        except JsonRpcException as error:
            raise CarvitError(f"The editor refused {method}: {error.message}") from error

    def say(self, message: str, level: types.MessageType = types.MessageType.Info) -> None:
        self.notify(types.WINDOW_SHOW_MESSAGE, types.ShowMessageParams(level, plain(message)))

    def warn_once(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self.say(message, types.MessageType.Warning)

    def set_problem(self, subject: Hashable, message: str | None) -> None:
        """Records what is wrong with something, if anything. A problem is shown once for as long as it lasts."""
        if message is None:
            if self._problems.pop(subject, None) and not self._problems:
                self.status("working" if self.running_jobs else "idle")
            return
        if message not in self._problems.values():
            self.say(message, types.MessageType.Error)
            self.status("error", message)
        self._problems[subject] = message

    def status(self, state: State, message: str = "", uri: str | None = None) -> None:
        self.notify(STATUS, {"state": state, "message": plain(message), "uri": uri, "running": self.running_jobs})

    async def apply(self, document: Document, after: str, label: str) -> None:
        """Changes the document as it is now into `after`, and returns once the editor has reported that text."""
        seen = asyncio.Event()

        def compare() -> None:
            if _lines(document.source) == _lines(Source(after)):
                seen.set()

        # Neovim is at version 0 until the first edit, and applies an edit for version 0 to any text.
        version = max(document.version, 1) if self.name.lower() == "neovim" else document.version
        change = types.TextDocumentEdit(
            types.OptionalVersionedTextDocumentIdentifier(document.uri, version), document.positions.edits(after)
        )
        params = types.ApplyWorkspaceEditParams(types.WorkspaceEdit(document_changes=[change]), label)
        document.on_change.append(compare)
        try:
            answer = await self.ask(types.WORKSPACE_APPLY_EDIT, params, _APPLY_SECONDS)
            if not (answer and answer.applied):
                reason = answer and answer.failure_reason
                raise NotApplied(f"The editor did not apply the edit{f': {reason}' if reason else '.'}")
            await asyncio.wait_for(seen.wait(), _ECHO_SECONDS)  # Neovim says "applied" of an edit that it skipped.
        except TimeoutError as error:
            raise NotApplied("The buffer does not show the fix; it may have changed meanwhile.") from error
        finally:
            document.on_change.remove(compare)

    async def show_file(self, path: Path) -> bool:
        """Helix opens files without announcing that it can, so every editor is asked."""
        try:
            answer = await self.ask(
                types.WINDOW_SHOW_DOCUMENT, types.ShowDocumentParams(path.as_uri(), take_focus=True)
            )
        except CarvitError:
            return False
        return bool(answer and answer.success)


def plain(message: str) -> str:
    """One line in which no quoted text can act. VS Code makes a link of `[a](command:b)` in a message."""
    return printable(message).replace("](", "] (")


def described(error: Exception) -> str:
    """What to tell the user of an error. One that was not foreseen also goes to the log, with its traceback."""
    if isinstance(error, CarvitError):
        return str(error)
    logger.error("Unexpected error", exc_info=error)
    return f"Internal error ({excerpt(repr(error), 200)}). The server's log has the traceback."


def _lines(source: Source) -> list[str]:
    """Editors choose line endings themselves, and some never let a buffer be empty."""
    return [line.rstrip("\r\n") for line in source.lines] or [""]
