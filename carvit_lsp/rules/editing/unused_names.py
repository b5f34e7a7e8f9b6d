"""The built-in rewrites for unused bindings, in the order that a maintainer would prefer them."""

import ast
from collections.abc import Callable, Iterator, Sequence

from ...analysis.exports import exports
from ...analysis.module import Module, ParseError
from ...analysis.names import import_origin
from ...analysis.scopes import DEFINITIONS, Binding
from ...analysis.values import first_live_part, is_likely_pure, is_watched
from ...core.finding import Finding, Splice, spliced
from ...core.result import Attempt
from ...core.source import Source
from ...guards.conditions import lifetime
from ...guards.conditions.public_api import exists_to_export
from ...guards.facts import Facts
from ...guards.outcome import findings as findings_guard
from ...guards.region import concerned_bindings
from .bindings import renamed, without_binding
from .imports import marked, with_exports, without_aliases
from .statements import without_statement


def proposals(module: Module, finding: Finding, facts: Facts, refused: Sequence[Attempt]) -> Iterator[str]:
    """New texts. The caller adds each one's attempt to `refused` before it asks for the next."""
    bindings = concerned_bindings(module, finding)
    flagged = module.binding_flagged_by(finding)
    if flagged is None or not bindings:
        return
    try:
        if finding.code == "F401":
            yield from _for_unused_import(module, flagged, facts)
        elif finding.code == "F811":
            yield from _for_redefinition(module, flagged, bindings[0], refused)
        elif finding.code == "F841":
            yield from _for_unused_variable(module, flagged, refused)
        else:
            yield from _for_unused_target(module, flagged)
    except (ParseError, RecursionError):
        return


def plain_proposal(module: Module, finding: Finding, facts: Facts) -> str | None:
    """The first proposal, unless it is plain that the finding needs a verdict of its own."""
    binding = module.binding_flagged_by(finding)
    if binding and finding.code == "F401" and isinstance(binding.node, ast.alias):
        if exists_to_export(module, facts, binding.node) or len(getattr(module.parent(binding.node), "names", ())) > 1:
            return None
    return next(proposals(module, finding, facts, ()), None)


def without_imports(module: Module, findings: Sequence[Finding], facts: Facts) -> tuple[str, list[Finding]] | None:
    """Deletes, at once, those unused names of one import statement that no other file is seen to need."""
    chosen = {}
    for finding in findings:
        binding = module.binding_flagged_by(finding)
        if binding and isinstance(alias := binding.node, ast.alias) and not exists_to_export(module, facts, alias):
            if binding.scope.kind != "module" or not facts.outside_use(binding.name):
                chosen[finding] = alias
    if len(chosen) < 2 or len({module.statement(alias) for alias in chosen.values()}) > 1:
        return None
    return without_aliases(module, list(chosen.values())), list(chosen)


def _for_unused_import(module: Module, binding: Binding, facts: Facts) -> Iterator[str]:
    alias = binding.node
    if not isinstance(alias, ast.alias):
        return
    if exists_to_export(module, facts, alias) and not exports(module) and binding.name in (facts.star_names() or ()):
        yield with_exports(module, facts.star_names() or [])
    yield without_aliases(module, [alias])
    if binding.scope.kind == "module" and not alias.asname and "." not in alias.name:
        if (use := facts.outside_use(binding.name)) and use.is_certain:
            yield marked(module, alias)


def _for_redefinition(module: Module, flagged: Binding, twin: Binding, refused: Sequence[Attempt]) -> Iterator[str]:
    if isinstance(flagged.node, ast.alias) and import_origin(module, flagged) == import_origin(module, twin):
        yield without_aliases(module, [flagged.node])
    if twin is flagged or not _is_removable(module, twin):
        return
    yield _without(module, twin)
    earlier = [b for b in twin.scope.bindings[twin.name] if b.line <= twin.line and _is_removable(module, b)]
    if len(earlier) > 1 and refused[-1].verdict.guard == findings_guard.ID:  # The twin had a twin of its own.
        yield _each(module, earlier, _without)


def _is_removable(module: Module, binding: Binding) -> bool:
    is_store = isinstance(module.parent(binding.node), (ast.Assign, ast.AnnAssign))
    return is_store or isinstance(binding.node, (ast.alias, *DEFINITIONS))


def _without(module: Module, binding: Binding) -> str:
    if isinstance(binding.node, ast.alias):
        return without_aliases(module, [binding.node])
    if isinstance(binding.node, DEFINITIONS) or _is_whole_statement_dead(module, binding):
        return without_statement(module, module.statement(binding.node))
    return without_binding(module, binding)


def _for_unused_variable(module: Module, flagged: Binding, refused: Sequence[Attempt]) -> Iterator[str]:
    chain = [flagged]
    if not flagged.scope.reads.get(flagged.name) and flagged.scope.kind == "function":
        stores = flagged.scope.bindings[flagged.name]
        chain = [b for b in stores if isinstance(b.node, (ast.Name, ast.ExceptHandler)) or b is flagged]
    dummy = _fresh_dummy(module, flagged)

    def remove(current: Module, binding: Binding) -> str:
        needs_name = _needs_a_name(current, binding)
        return renamed(current, binding, dummy) if needs_name else _without(current, binding)

    # A loop variable is not a dead store, and ruff does not report it.
    yield _each(module, [b for b in chain if not isinstance(module.statement(b.node), ast.For) or b is flagged], remove)
    if refused and refused[-1].verdict.guard == lifetime.ID:
        yield _each(module, chain, lambda current, binding: renamed(current, binding, dummy))


def _for_unused_target(module: Module, flagged: Binding) -> Iterator[str]:
    """A name in an unpacking or a loop's header can only be renamed, and its other bindings with it."""
    is_read = bool(flagged.scope.reads.get(flagged.name))
    chain = [
        b
        for b in flagged.scope.bindings[flagged.name]
        if b is flagged or (isinstance(b.node, ast.Name) and not is_read)
    ]
    dummy = _fresh_dummy(module, flagged)
    yield spliced(module.source.text, (Splice(module.start(b.node), module.end(b.node), dummy) for b in chain))


def _each(module: Module, bindings: list[Binding], edit: Callable[[Module, Binding], str]) -> str:
    """Edits from the bottom up, so that each remaining binding is still where it was."""
    text, current = module.source.text, module
    for start, name in sorted(((module.start(b.node), b.name) for b in bindings), reverse=True):
        current = current if text == current.source.text else Module(Source(text))
        for binding in current.scopes.binding_at.values():
            if binding.name == name and current.start(binding.node) == start:
                text = edit(current, binding)
    return text


def _needs_a_name(module: Module, binding: Binding) -> bool:
    """Whether the syntax has no form without a name there, as in unpacking."""
    is_unpacked = isinstance(module.parent(binding.node), (ast.Tuple, ast.List, ast.Starred, ast.For, ast.AsyncFor))
    return (is_unpacked and not _is_whole_statement_dead(module, binding)) or isinstance(binding.node, ast.MatchMapping)


def _is_whole_statement_dead(module: Module, binding: Binding) -> bool:
    """Whether the statement only computes a value for unused names. Its bare value would be dead code in disguise."""
    statement = module.statement(binding.node)
    if not isinstance(statement, (ast.Assign, ast.AnnAssign)) or statement.value is None:
        return False
    target, *others = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
    parts = target.elts if isinstance(target, (ast.Tuple, ast.List)) else [target]
    if others or binding.node not in parts or not all(isinstance(part, ast.Name) for part in parts):
        return False
    if target is not binding.node:
        if len(getattr(statement.value, "elts", ())) != len(parts):
            return False
        if any(binding.scope.reads.get(module.scopes.binding_at[part].name) for part in parts):
            return False
    if first_live_part(module, statement.value) is None:
        return True
    return is_likely_pure(module, statement.value) and not is_watched(module, statement)


def _fresh_dummy(module: Module, binding: Binding) -> str:
    taken = {item.name for item in module.scopes.mentions if binding.scope in item.written_in.outwards()}
    stem = "_" + (getattr(binding.node, "id", binding.name).strip("_") or "unused")
    return next(name for name in (stem, *(f"{stem}{n}" for n in range(2, len(taken) + 3))) if name not in taken)
