"""Carvit's plugin for `llm`. It stands outside the package, so that `llm` loads Carvit only when it looks for tools."""

from collections.abc import Callable

import llm


@llm.hookimpl
def register_tools(register: Callable[[type], None]) -> None:
    from carvit_lsp.agent.plugin import CodingTools

    register(CodingTools)
