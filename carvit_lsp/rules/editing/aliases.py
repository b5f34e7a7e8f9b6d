"""Writes `list` for every use of `typing.List`, and likewise for the other builtins, and deletes their import."""

import ast
import re

from ...analysis.module import Module
from ...analysis.type_expressions import CLASS_OF
from ...core.finding import Finding, Splice, changed_lines
from ...core.source import Source
from ...guards.region import statement_at
from .imports import without_aliases


def replaced(module: Module, finding: Finding) -> tuple[Splice, ...]:
    statement = statement_at(module, finding.line)
    if not isinstance(statement, ast.ImportFrom):
        return ()
    splices, gone = set(), []
    for alias in statement.names:
        name, binding = alias.asname or alias.name, module.scopes.binding_at.get(alias)
        reads = binding.scope.reads.get(name, []) if binding else []
        if statement.module == "typing" and alias.name in CLASS_OF and not reads:
            gone.append(alias)
        elif statement.module == "typing" and (wanted := CLASS_OF.get(alias.name, "")).startswith("builtins."):
            builtin = wanted.removeprefix("builtins.")
            gone.append(alias)
            for read in reads:
                start = module.start(read.node)
                uses = re.finditer(rf"(?<![\w.]){name}\b", module.text(read.node))
                splices |= {Splice(start + use.start(), start + use.end(), builtin) for use in uses}
    if not gone:
        return ()
    splices.update(changed_lines(module.source, Source(without_aliases(module, gone))))
    return tuple(sorted(splices, key=lambda splice: splice.start))
