"""Opening, changing and closing documents."""

from lsprotocol import types

from ..documents import Document
from ..state import Server
from ..uris import file_path, is_untitled


def did_open(server: Server, params: types.DidOpenTextDocumentParams) -> None:
    item = params.text_document
    if not (file_path(item.uri) or is_untitled(item.uri)):
        return  # A notebook cell or a remote file: the guards could not see the code that uses it.
    _close(server, item.uri)
    document = Document(item.uri, item.text, item.version, server.editor.counting)
    server.documents.add(document)
    for folder in [document.path.parent] if document.path else server.projects.folders:
        server.config_files.watch(folder)
    server.diagnostics.refresh(document)


def did_change(server: Server, params: types.DidChangeTextDocumentParams) -> None:
    document = server.documents.get(params.text_document.uri)
    if document is None or not params.content_changes:
        return
    document.update(params.content_changes[-1].text, params.text_document.version)
    for job in server.jobs.running(document):
        if job.source != document.source:
            job.cancel("the text changed")
    server.diagnostics.refresh(document, after_pause=True)


def did_close(server: Server, params: types.DidCloseTextDocumentParams) -> None:
    _close(server, params.text_document.uri)


def _close(server: Server, uri: str) -> None:
    if document := server.documents.get(uri):
        for job in server.jobs.running(document):
            job.cancel("the document was closed")
        server.documents.remove(document)
        server.diagnostics.forget(document)
