"""Shows the runs behind a document's last fix or repair."""

from lsprotocol import types

from ..editor import described
from ..state import Server
from .arguments import OnDocument

NAME, TITLE = "carvit.showReceipt", "Show the last receipt"


def show_receipt(server: Server, target: OnDocument) -> None:
    async def show() -> None:
        document = server.documents.get(target.uri)
        if not (page := document and server.jobs.receipts.get(document)):
            server.editor.say("This file has no receipt. A repair makes one, and so does a fix if `verify` is set.")
            return
        try:
            path = server.scratch.new_folder() / "receipt.md"
            path.write_bytes(page.encode(errors="replace"))
        except OSError as error:
            server.editor.say(described(error), types.MessageType.Warning)
            return
        if not await server.editor.show_file(path):
            server.editor.say(f"The receipt is in {path}")

    server.tasks.start(show())
