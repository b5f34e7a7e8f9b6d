"""Hides names in real code, asks the configured model for them, and counts those that share a word with the author's.

Usage: python -m scripts.names [--count N] [--seed N] [--kinds KIND...] FOLDER...
"""

import argparse
import ast
import random
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from threading import Event

from carvit_lsp.analysis.module import Module, docstring
from carvit_lsp.analysis.scopes import Binding
from carvit_lsp.core.errors import CarvitError
from carvit_lsp.core.finding import Finding, Splice, spliced
from carvit_lsp.core.patch import PatchError
from carvit_lsp.core.policy import Policy
from carvit_lsp.core.source import Source
from carvit_lsp.models import ModelClient, connect
from carvit_lsp.proposers.choices import Choice
from carvit_lsp.proposers.names import objection, words
from carvit_lsp.proposers.naming import NamingConversation
from carvit_lsp.refactorings import carried_out
from carvit_lsp.refactorings.extraction import plan_for
from carvit_lsp.refactorings.interface import Unextractable
from carvit_lsp.system.config import load_config
from carvit_lsp.system.files import SourceFile

_ATTEMPTS = 3
_MOST_OF_A_FILE = 2


def variable(module: Module, binding: Binding) -> Choice | None:
    """A local variable that is assigned once, and read."""
    if binding.scope.kind not in ("function", "comprehension") or not isinstance(binding.node, ast.Name):
        return None
    hidden = _renamed(module, binding, "l")
    twin = next(each for each in hidden.scopes.binding_at.values() if (each.name, each.line) == ("l", binding.line))
    return Choice(hidden, twin, "lower_case")


def constant(module: Module, binding: Binding) -> Choice | None:
    """A number that is compared with, written out wherever it is used."""
    statement, reads = module.statement(binding.node), [read.node for read in binding.scope.reads[binding.name]]
    value = getattr(statement, "value", None)
    compared = [node for node in reads if isinstance(module.parent(node), ast.Compare)]
    if binding.scope.kind != "module" or type(getattr(value, "value", None)) not in (int, float) or not compared:
        return None
    assert value
    text = module.text(value)
    edits = [Splice(module.start(node), module.end(node), text) for node in reads]
    edits.append(Splice(module.start(statement), module.end(statement), "pass"))
    hidden = Module(Source(spliced(module.source.text, edits)))
    line = getattr(compared[0], "lineno", 0)
    literals = (node for node in hidden.nodes(ast.Constant) if node.lineno == line and hidden.text(node) == text)
    return Choice(hidden, next(literals), "UPPER_CASE")


def helper(module: Module, binding: Binding) -> Choice | None:
    """The body of a private function, without its docstring, as a part of a function called `run`."""
    node = binding.node
    if not (isinstance(node, ast.FunctionDef) and binding.name.startswith("_") and len(node.body) > 2):
        return None
    hidden = _renamed(module, binding, "run")
    function = next(each for each in hidden.functions if each.lineno == node.lineno)
    body = function.body[docstring(function) is not None :]
    return Choice(hidden, plan_for(hidden, body, hidden.full_lines(body[0]).start), "lower_case", "_")


KINDS = {"variable": variable, "constant": constant, "helper": helper}


def shares_a_word(one: str, other: str) -> bool:
    """A plural counts as its singular, and a single letter or a number as no word."""
    ones, others = ({w.removesuffix("s") for w in words(name) if w[1:].isalpha()} for name in (one, other))
    return not ones.isdisjoint(others)


def drawn(
    files: list[Path], hide: Callable[[Module, Binding], Choice | None], chance: random.Random
) -> Iterator[tuple[str, str, Choice]]:
    """The place, the author's name and the question. Names of one or two letters have no word to share."""
    for file in chance.sample(files, len(files)):
        found: list[tuple[str, str, Choice]] = []
        with suppress(CarvitError):
            module = Module(Source(SourceFile.read(file).text))
            bindings = list(module.scopes.binding_at.values())
            for each in chance.sample(bindings, len(bindings)):
                is_plain = len(each.scope.bindings[each.name]) == 1 and each.scope.reads.get(each.name)
                if is_plain and len(each.name.strip("_")) > 2 and len(found) < _MOST_OF_A_FILE:
                    with suppress(PatchError, Unextractable, StopIteration):
                        choice = hide(module, each)
                        found += [(f"{file.parent.name}/{file.name}:{each.line}", each.name, choice)] if choice else []
        yield from found


def asked(client: ModelClient, choice: Choice) -> str:
    """The first name that `carvit fix` would take, or none."""
    conversation, before = NamingConversation(client, [choice]), choice.module
    finding = Finding(1, 0, 1, 0, "", "", "", policy=Policy(choice="constant" if choice.style.isupper() else "rename"))
    for _ in range(_ATTEMPTS):
        try:
            note = objection(before, Module(Source(conversation.ask([], Event()).apply(before.source))), finding)
        except PatchError as error:
            note = str(error)
        if not note:
            return conversation.name
        conversation.tell(note)
    return ""


def _renamed(module: Module, binding: Binding, name: str) -> Module:
    patch = carried_out([{"line": binding.line, "rename": binding.name, "to": name}], module.source)
    return Module(Source(patch.apply(module.source)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--count", type=int, default=24)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    options = parser.parse_args()
    client = connect(load_config(Path.cwd()).settings.model)
    files = [file for folder in options.folders for file in sorted(folder.rglob("*.py"))]
    for kind in options.kinds:
        pairs, start = [], time.perf_counter()
        cases = drawn(files, KINDS[kind], random.Random(options.seed))
        for _, (place, own, choice) in zip(range(options.count), cases, strict=False):
            pairs.append((own, name := asked(client, choice)))
            print(f"{'+' if shares_a_word(own, name) else '-'} {place} {own} -> {name or '(none)'}", flush=True)
        shared, exact = sum(shares_a_word(*pair) for pair in pairs), sum(words(a) == words(b) for a, b in pairs)
        seconds = time.perf_counter() - start
        print(f"{kind}: {shared} of {len(pairs)} share a word, {exact} are the same, in {seconds:.0f} s", flush=True)


if __name__ == "__main__":
    main()
