"""A coding agent whose every write is checked. Its names need the extra `agent`, and are imported on first use."""

import importlib
from typing import TYPE_CHECKING

from ..system.extras import require

if TYPE_CHECKING:
    from .approval import Request
    from .loop import CodingAgent
    from .outcome import AgentResult
    from .tools import CodingTools

__all__ = ["AgentResult", "CodingAgent", "CodingTools", "Request"]

_MODULES = {"AgentResult": "outcome", "CodingAgent": "loop", "CodingTools": "tools", "Request": "approval"}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    require("agent")
    return getattr(importlib.import_module(f".{_MODULES[name]}", __name__), name)
