"""Cancels jobs at the user's wish."""

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from ..state import Server

NAME, TITLE = "carvit.cancel", "Cancel the running fix"

_REASON = "you stopped it"


def cancel(server: Server, *arguments: object) -> None:
    """Cancels the job of one document, or with no argument every job."""
    match arguments:
        case ():
            jobs = server.jobs.running()
            for stop in list(server.project_jobs.values()):
                stop()
        case ({"uri": str(uri)},):
            jobs = server.jobs.running(document) if (document := server.documents.get(uri)) else []
        case _:
            raise JsonRpcInvalidParams(f'{NAME} takes {{"uri": URI}} or nothing.')
    for job in jobs:
        job.cancel(_REASON)


def cancel_progress(server: Server, params: types.WorkDoneProgressCancelParams) -> None:
    if stop := server.project_jobs.get(params.token):
        stop()
    for job in server.jobs.running():
        if job.progress.token == params.token:
            job.cancel(_REASON)
