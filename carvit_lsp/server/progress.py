"""A `$/progress` indicator for one job."""

import uuid

from lsprotocol import types

from ..core.errors import CarvitError
from .editor import Editor, plain


class Progress:
    def __init__(self, editor: Editor) -> None:
        self.token = f"carvit-{uuid.uuid4()}"
        self._editor = editor
        self._is_shown = False

    async def begin(self, title: str) -> None:
        if not self._editor.supports("window.work_done_progress"):
            return
        try:
            await self._editor.ask(
                types.WINDOW_WORK_DONE_PROGRESS_CREATE, types.WorkDoneProgressCreateParams(self.token)
            )
        except CarvitError:
            return
        self._is_shown = True
        self._send(types.WorkDoneProgressBegin(title=title, cancellable=True))

    def report(self, message: str) -> None:
        self._send(types.WorkDoneProgressReport(message=plain(message), cancellable=True))

    def end(self) -> None:
        self._send(types.WorkDoneProgressEnd())
        self._is_shown = False

    def _send(self, value: object) -> None:
        if self._is_shown:
            self._editor.notify(types.PROGRESS, types.ProgressParams(self.token, value))
