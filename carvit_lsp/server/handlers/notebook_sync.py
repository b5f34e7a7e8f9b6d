"""Opening, changing and closing notebooks."""

from collections.abc import Iterable

from lsprotocol import types

from ..documents import Buffer
from ..notebooks import Notebook
from ..state import Server
from ..uris import file_path, is_untitled
from .sync import changed, closed, opened


def did_open(server: Server, params: types.DidOpenNotebookDocumentParams) -> None:
    uri = params.notebook_document.uri
    if is_untitled(uri) or ((path := file_path(uri)) and path.suffix == Notebook.suffix):
        notebook = Notebook(uri)
        notebook.cells = list(params.notebook_document.cells)
        _add_texts(server, notebook, params.cell_text_documents)
        notebook.rebuild()
        opened(server, notebook)


def did_change(server: Server, params: types.DidChangeNotebookDocumentParams) -> None:
    notebook, change = server.documents.get(params.notebook_document.uri), params.change.cells
    if not isinstance(notebook, Notebook) or change is None:
        return
    earlier = notebook.buffers
    if structure := change.structure:
        array = structure.array
        notebook.cells[array.start : array.start + array.delete_count] = array.cells or []
        for item in structure.did_close or []:
            notebook.python_texts.pop(item.uri, None)
        _add_texts(server, notebook, structure.did_open or [])
    updated = {cell.document: cell for cell in change.data or []}
    notebook.cells = [updated.get(cell.document, cell) for cell in notebook.cells]
    for content in change.text_content or []:
        if buffer := notebook.python_texts.get(content.document.uri):
            buffer.change(content.changes, content.document.version)
    notebook.rebuild()
    for buffer in set(earlier).difference(notebook.buffers):
        server.diagnostics.clear(buffer)
    if change.text_content or earlier != notebook.buffers:  # Running a cell changes only its data.
        changed(server, notebook)


def did_close(server: Server, params: types.DidCloseNotebookDocumentParams) -> None:
    closed(server, params.notebook_document.uri)


def _add_texts(server: Server, notebook: Notebook, items: Iterable[types.TextDocumentItem]) -> None:
    for item in items:
        if item.language_id == "python":
            notebook.python_texts[item.uri] = Buffer(item.uri, item.text, item.version, server.editor.counting)
