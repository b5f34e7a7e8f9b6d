"""Starting and stopping."""

import contextlib

from lsprotocol import types

from ...core.errors import CarvitError
from .. import config_files
from ..editor_settings import SECTION, table
from ..state import Server


def initialize(server: Server, params: types.InitializeParams) -> None:
    server.editor.name = params.client_info.name if params.client_info else ""
    server.projects.settings.initial = table(params.initialization_options)
    for uri in [folder.uri for folder in params.workspace_folders or []] or [server.workspace.root_uri]:
        if uri:
            server.projects.add_folder(uri)


def initialized(server: Server, params: types.InitializedParams) -> None:
    server.editor.set_model(server.projects.first_model())
    server.editor.status("idle")
    server.projects.pull_settings()
    server.tasks.start(server.config_files.poll(server.reconfigure))
    server.tasks.start(_subscribe(server))


def shutdown(server: Server, params: None) -> None:
    server.was_shut_down = True
    for job in (jobs := server.jobs.running()):
        job.cancel("the server is shutting down")
        job.progress.end()
    for stop in list(server.project_jobs.values()):
        stop()
    server.editor.is_listening = False
    server.tasks.cancel()
    server.save_process.end()
    server.journals.finish()
    for job in jobs:
        job.await_tidying()
    server.scratch.remove()  # An editor may kill the process as soon as it has the answer.


async def _subscribe(server: Server) -> None:
    watchers = [types.FileSystemWatcher(f"**/{name}") for name in config_files.NAMES]
    wanted = {
        "workspace.did_change_watched_files.dynamic_registration": types.Registration(
            "carvit-files",
            types.WORKSPACE_DID_CHANGE_WATCHED_FILES,
            types.DidChangeWatchedFilesRegistrationOptions(watchers),
        ),
        "workspace.did_change_configuration.dynamic_registration": types.Registration(
            "carvit-settings",
            types.WORKSPACE_DID_CHANGE_CONFIGURATION,
            types.DidChangeConfigurationRegistrationOptions(SECTION),
        ),
    }
    if registrations := [item for capability, item in wanted.items() if server.editor.supports(capability)]:
        with contextlib.suppress(CarvitError):  # Polling finds the files' changes too.
            await server.editor.ask(types.CLIENT_REGISTER_CAPABILITY, types.RegistrationParams(registrations))
