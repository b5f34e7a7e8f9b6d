"""Changes of settings, settings files and workspace folders."""

from lsprotocol import types

from .. import config_files
from ..editor_settings import table
from ..state import Server
from ..uris import file_path


def did_change_configuration(server: Server, params: types.DidChangeConfigurationParams) -> None:
    if params.settings is not None:  # Null only means "ask again".
        server.projects.settings.pushed = table(params.settings, shared=True)
    server.projects.pull_settings()
    server.reconfigure()


def did_change_watched_files(server: Server, params: types.DidChangeWatchedFilesParams) -> None:
    paths = [path for change in params.changes if (path := file_path(change.uri)) and path.name in config_files.NAMES]
    for path in paths:
        server.config_files.acknowledge(path)
    if paths:
        server.reconfigure()


def did_change_folders(server: Server, params: types.DidChangeWorkspaceFoldersParams) -> None:
    for folder in params.event.removed:
        server.projects.remove_folder(folder.uri)
    for folder in params.event.added:
        server.projects.add_folder(folder.uri)
    server.projects.pull_settings()
    server.reconfigure()
