"""Explains the guard behind a note."""

import re

from lsprotocol import types

from ... import guards
from ..diagnostics import note_diagnostic
from ..documents import span
from ..state import Server

_CODE_OR_MARKUP = re.compile(r"(?P<code>`[^`]+`(?!`))|[\\`*_\[\]<>&~]")


def hover(server: Server, params: types.HoverParams) -> types.Hover | None:
    if not (found := server.documents.find(params.text_document.uri)):
        return None
    document, buffer = found
    offset = document.offset(buffer, params.position)
    for note in document.notes.values():
        start, end = span(note.source, note.finding)
        if note.source == document.source and start <= offset <= end:
            shown = note_diagnostic(server.editor, document, note)
            parts = [] if server.editor.is_vs_code else [_escaped(shown.message)]  # It shows the diagnostic itself.
            if isinstance(shown.code, str) and (explanation := guards.explain(shown.code)):
                parts += [f"**Guard `{shown.code}`**", server.editor.worded(explanation)]
            if not parts:
                return None
            return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, "\n\n".join(parts)), shown.range)
    return None


def _escaped(note: str) -> str:
    """A note quotes the file and the model, and neither may make a link or an image of it."""
    return _CODE_OR_MARKUP.sub(lambda match: match["code"] or f"\\{match[0]}", note)
