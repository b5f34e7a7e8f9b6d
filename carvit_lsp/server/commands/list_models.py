"""Lists the models that the user's model server has."""

from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from ...core.errors import ModelError
from ..background import in_thread
from ..editor import ModelState, plain
from ..projects import Project
from ..state import Server
from ..uris import file_path

NAME = "carvit.listModels"

_REQUEST_FAILED = -32803


async def list_models(server: Server, *arguments: object) -> list[str]:
    match arguments:
        case ({"uri": str(uri)},) | (str(uri),):
            document = server.documents.get(uri)
            project = await server.projects.at(document.path if document else file_path(uri))
        case () | (None,):
            project = await server.projects.at(None)
        case (dict(argument),) if argument.get("uri") is None:
            project = await server.projects.at(None)
        case _:
            raise JsonRpcInvalidParams(f'{NAME} takes {{"uri": URI}} or nothing.')
    if fault := project.fault or project.model_fault:
        raise JsonRpcException(plain(fault), _REQUEST_FAILED)
    state: ModelState = "unavailable"
    try:
        names = await in_thread(lambda: project.fixer.model.installed())
        if await in_thread(lambda: _is_ready(project)):
            state = "ready"
        return names
    except ModelError as error:
        raise JsonRpcException(plain(str(error)), _REQUEST_FAILED) from None
    finally:
        if server.editor.set_model(project.fixer.settings.model, state):
            server.editor.repeat_status()


def _is_ready(project: Project) -> bool:
    try:
        project.fixer.model.check()
    except ModelError:
        return False
    return True
