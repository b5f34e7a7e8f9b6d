"""Formats a document. Editors ask for this when they save."""

from lsprotocol import types

from ..saving import save
from ..state import Server


async def formatting(server: Server, params: types.DocumentFormattingParams) -> list[types.TextEdit] | None:
    if not (found := server.documents.find(params.text_document.uri)):
        return None
    document, buffer = found
    return (await save(server, document, formatting=buffer)).get(buffer)
