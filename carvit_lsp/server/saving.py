"""The work of a save: formatting and fixes by rules, under a hard deadline. Never the model.

At the deadline the answer is the latest text that the save process has reported, whatever it is in the middle of.
"""

import asyncio
import contextlib
from collections.abc import Mapping

from lsprotocol import types

from ..core.errors import SourceError
from ..core.result import Result
from ..core.settings import OnSaveSettings
from . import verdicts
from .background import in_thread
from .documents import Buffer, Document
from .editor import described
from .save_worker import Order, SaveReport
from .state import Server

_DIFF_SECONDS = 0.05

Edits = dict[Buffer, list[types.TextEdit]]


async def save(server: Server, document: Document, formatting: Buffer | None = None) -> Edits:
    """The edits for a request to format a buffer, or else for fix-all. There are none if the text changes meanwhile."""
    part = document.alone(formatting) if formatting else document
    start, source = asyncio.get_running_loop().time(), document.source
    try:
        project = await asyncio.wait_for(server.projects.of(document), OnSaveSettings.timeout)
    except TimeoutError:
        return {}  # The editor has not given its settings yet.
    settings = project.fixer.settings.on_save
    formats = bool(formatting) and settings.format
    fixes = (settings.fix or not formatting) and part is document and not project.fault  # A cell is not judged alone.
    if document.source != source:
        return {}
    buffers = server.documents.texts_under(project.fixer.root)
    fixer, text = project.fixer, part.source.text
    order = Order(fixer.root, fixer.settings, project.path_of(document), text, formats, buffers if fixes else None)
    work = SaveReport(text, text)

    def keep(report: SaveReport) -> None:
        nonlocal work
        work = report

    deadline = asyncio.timeout_at(start + settings.timeout)
    try:
        async with deadline:
            await server.save_process.run(order, keep)
        problem = work.error
    except Exception as error:
        late = f"Stopped after {settings.timeout:g} s, with what was accepted by then. Raise `on-save.timeout`."
        problem = late if deadline.expired() else described(error)

    server.journals.record(fixer, "save", work.fixed + work.judged)

    def is_current() -> bool:
        return server.documents.get(document.uri) is document and document.source == source

    if not is_current():
        return {}
    # A fix was judged against the other open files too.
    after = work.latest if buffers == server.documents.texts_under(project.fixer.root) else work.formatted
    try:
        texts = part.split(after)
    except SourceError as error:
        texts, problem = {}, str(error)
    edits = await _edits(texts, start + settings.timeout)
    if not is_current():
        return {}

    if problem:
        server.editor.status("unchanged" if deadline.expired() else "error", problem, document.uri)
    elif refusal := work.refusal:
        message = f"Not formatted: {refusal.note}"
        server.editor.warn_once(message)
        server.editor.status("rejected", message, document.uri, verdict=verdicts.of_result(document, refusal))
    if work.fixed and texts and after != work.formatted:
        _report_once_shown(server, document, texts, after, list(work.fixed))
    return edits


async def _edits(texts: Mapping[Buffer, str], deadline: float) -> Edits:
    """Fine edits keep the cursor and marks in place, but finding them can take quadratic time."""
    changes = [(buffer, buffer.positions, text) for buffer, text in texts.items()]
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout_at(max(deadline, asyncio.get_running_loop().time() + _DIFF_SECONDS)):
            return await in_thread(lambda: {buffer: positions.edits(text) for buffer, positions, text in changes})
    return {buffer: [positions.one_edit(text)] for buffer, positions, text in changes}


def _report_once_shown(
    server: Server, document: Document, texts: Mapping[Buffer, str], after: str, fixed: list[Result]
) -> None:
    """The editor may drop the answer, so the fixes count only if the next change shows them."""
    before = document.source.text

    def report() -> None:
        document.on_change.remove(report)
        if document.shows(texts):
            message = f"Fixed {len(fixed)} {'finding' if len(fixed) == 1 else 'findings'} on save."
            verdict = verdicts.of_batch(document, before, after, fixed)
            server.editor.status("applied", message, document.uri, verdict=verdict)

    document.on_change.append(report)
