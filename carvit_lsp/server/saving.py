"""The work of a save: formatting and fixes by rules, under a hard deadline. Never the model.

A worker thread goes from one accepted text to the next. At the deadline the answer is the latest of them, whatever
the thread is in the middle of.
"""

import asyncio
import contextlib
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from threading import Event

from lsprotocol import types

from ..batch import Batch
from ..errors import Cancelled, SourceError
from ..finding import Finding
from ..result import Result
from ..settings import OnSaveSettings
from ..snapshot import Snapshot
from ..source import Source
from . import verdicts
from .background import in_thread
from .documents import Buffer, Document
from .editor import described
from .projects import Project
from .state import Server

_DIFF_SECONDS = 0.05

Edits = dict[Buffer, list[types.TextEdit]]


class _Work:
    """Formatting comes first, so that slow fixes cannot cost it, and again last, to tidy up after them."""

    def __init__(self, project: Project, path: Path, text: str) -> None:
        self.formatted = text
        self.batch: Batch | None = None
        self.refusal: Result | None = None
        self.stopped = Event()
        self._project = project
        self._path = path
        self._tidied: str | None = None

    @property
    def latest(self) -> str:
        return self._tidied or (self.batch.snapshot.source.text if self.batch else self.formatted)

    def run(self, formats: bool, buffers: Mapping[Path, str] | None) -> None:
        """Fixes only if given the project's open `buffers`."""
        fixer = self._project.fixer
        if formats:
            self.formatted = self._format(Snapshot(self._path, Source(self.formatted), ()))
        if buffers is None or self.stopped.is_set():
            return
        snapshot = fixer.check(self._path, self.formatted, honour_excludes=True)
        if not any(map(self._is_wanted, snapshot.findings)):
            return
        self.batch = Batch(fixer, snapshot, self.stopped, wanted=self._is_wanted)
        with self._project.judging:
            if self.stopped.is_set():
                raise Cancelled
            fixer.index.refresh(buffers)
            self.batch.settle(marks=False)
            self.batch.settle(marks=True)
        if formats and self.batch.fixed:
            self._tidied = self._format(self.batch.snapshot)

    def _is_wanted(self, finding: Finding) -> bool:
        """People save while typing: the use of an import or a variable may be about to be written."""
        return finding.is_guarded and (finding.code == "F811" or self._project.fixer.settings.on_save.remove_unused)

    def _format(self, snapshot: Snapshot) -> str:
        result = self._project.fixer.format(snapshot, "rules")
        if result.status == "accepted" and result.after is not None:
            return result.after
        self.refusal = result
        return snapshot.source.text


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
    work = _Work(project, project.path_of(document), part.source.text)
    deadline = asyncio.timeout_at(start + settings.timeout)
    problem = None
    try:
        async with deadline:
            await in_thread(partial(work.run, formats, buffers if fixes else None))
    except SourceError:
        pass  # Code that does not parse yet is saved as it is, and its diagnostics say why.
    except Exception as error:
        late = f"Stopped after {settings.timeout:g} s, with what was accepted by then. Raise `on-save.timeout`."
        problem = late if deadline.expired() else described(error)
    finally:
        work.stopped.set()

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
    if work.batch and texts and after != work.formatted:
        _report_once_shown(server, document, texts, after, list(work.batch.fixed))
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
