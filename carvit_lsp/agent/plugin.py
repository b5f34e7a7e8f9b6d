"""The tools as `llm -T CodingTools` gets them."""

from collections.abc import Sequence

from . import tools
from .approval import Approval


class CodingTools(tools.CodingTools):  # type: ignore[no-untyped-call]
    """Read, search and edit a project behind Carvit's guards. Writes and commands ask for approval."""

    def __init__(self, root: str = ".", yolo: bool = False, allow: str | Sequence[str] = ()) -> None:
        configuration = self._config  # What `llm` stores to continue a conversation; the base class would replace it.
        super().__init__(root)
        self._config = configuration  # type: ignore[misc]
        self.workspace.approval = Approval(True if yolo is True else None, allow)
