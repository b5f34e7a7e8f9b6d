"""Formats a document. Editors ask for this when they save."""

from lsprotocol import types

from ..saving import save
from ..state import Server


async def formatting(server: Server, params: types.DocumentFormattingParams) -> list[types.TextEdit] | None:
    uri = params.text_document.uri
    document = server.documents.get(uri)
    if document is None or (buffer := document.buffer(uri)) is None:
        return None
    return (await save(server, document, uri, formats=True)).get(buffer)
