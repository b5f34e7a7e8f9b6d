"""Which names can occur in code that a module hands to `eval` or `exec`, or in a key that it looks up in a namespace.

That can be known only if the text is put together from the module's own string literals.
"""

import ast
import re
from dataclasses import dataclass, field

from .module import Module
from .names import WORD, assigned_value, qualified
from .scopes import Binding

_TEXT_METHODS = frozenset({"replace", "join", "format", "strip", "lstrip", "rstrip", "split", "splitlines"})
_PASS_THROUGH = frozenset({"textwrap.dedent", "textwrap.indent", "builtins.str", "builtins.list", "builtins.sorted"})
_NUMBERS = frozenset({"builtins.len", "builtins.range", "builtins.int"})
_INSPECTING = frozenset({"locals", "globals", "vars", "dir", "eval", "exec", "getattr", "_getframe"})
_HOLE = re.compile(r"%[-\d.]*[srdif]")
_TEMPLATE_WORD = re.compile(r"(def )?((?:\w|%[-\d.]*[srdif])+)")


@dataclass
class Vocabulary:
    """`patterns` are words with a hole in them. The arguments of `functions` are known only for calls in the module."""

    words: set[str] = field(default_factory=set)
    patterns: set[str] = field(default_factory=set)
    functions: set[str] = field(default_factory=set)

    def spells(self, name: str) -> bool:
        """Whether the name is a word, or could be put together from words and digits."""
        ends = {0}
        for end in range(1, len(name) + 1):
            if any(name[start:end] in self.words or name[start:end].isdigit() for start in ends):
                ends.add(end)
        return len(name) in ends or any(re.fullmatch(pattern, name) for pattern in self.patterns)


def vocabulary(module: Module, code: ast.expr) -> Vocabulary | None:
    search = _Search(module)
    return search.found if search.is_known(code) and _INSPECTING.isdisjoint(search.found.words) else None


class _Search:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.found = Vocabulary()
        self.seen: set[object] = set()

    def is_known(self, node: ast.AST | None) -> bool:
        parts: list[ast.expr]
        match node:
            case ast.Constant(value=str(text)):
                self.found.words.update(WORD.findall(text), WORD.findall(_HOLE.sub(" ", text)))
                return True
            case ast.Constant(value=value):
                return not isinstance(value, bytes)
            case ast.Name():
                return self._variable(node)
            case ast.BinOp(left=ast.Constant(value=str(template)), op=ast.Mod()) if self._has_harmless_holes(template):
                parts = [node.left]
            case ast.BinOp():
                parts = [node.left, node.right]
            case ast.Tuple() | ast.List():
                parts = node.elts
            case ast.JoinedStr():
                parts = node.values
            case ast.IfExp():
                parts = [node.body, node.orelse]
            case ast.FormattedValue() | ast.Subscript(value=ast.List() | ast.Tuple()):
                parts = [node.value]
            case ast.Subscript(value=ast.Name() as items) if self._is_list(items):
                parts = [items]
            case ast.GeneratorExp() | ast.ListComp():
                parts = [node.elt]
            case ast.Call() if qualified(self.module, node.func) in _NUMBERS:
                return True
            case ast.Call() if qualified(self.module, node.func) in _PASS_THROUGH:
                parts = _arguments(node)
            case ast.Call(func=ast.Attribute(value=text_value, attr=method)) if method in _TEXT_METHODS:
                parts = [text_value, *_arguments(node)]
            case _:
                return False
        return all(map(self.is_known, parts))

    def _has_harmless_holes(self, template: str) -> bool:
        """Whether each hole takes a number, names a new function, or is only a part of a longer word."""
        patterns = set()
        for defines, word in _TEMPLATE_WORD.findall(template):
            if not defines and re.search("%[-\\d.]*[sr]", word):
                if not _HOLE.sub("", word):
                    return False
                patterns.add(".*".join(map(re.escape, _HOLE.split(word))))
        self.found.patterns |= patterns
        return "%(" not in template

    def _variable(self, node: ast.Name) -> bool:
        scope, name = variable = self.module.variable(node)
        if variable in self.seen:
            return True
        self.seen.add(variable)
        bindings = scope.bindings.get(name, [])
        added = (self._additions(read.node) for read in scope.reads.get(name, []) if self._is_list(node, or_call=True))
        return bool(bindings) and all(map(self._binding, bindings)) and all(added)

    def _is_list(self, node: ast.Name, or_call: bool = False) -> bool:
        kinds = (ast.List, ast.ListComp, ast.Call) if or_call else (ast.List, ast.ListComp)
        values = (assigned_value(self.module, binding) for binding in self.module.bindings_of(node))
        return any(isinstance(value, kinds) and not self._counts(value) for value in values)

    def _counts(self, value: ast.AST | None) -> bool:
        return isinstance(value, ast.Call) and qualified(self.module, value.func) in (*_NUMBERS, "builtins.enumerate")

    def _binding(self, binding: Binding) -> bool:
        if isinstance(binding.node, ast.arg):
            return self._parameter(binding)
        value, unpacking = assigned_value(self.module, binding), self.module.parent(binding.node)
        is_counter = isinstance(unpacking, ast.Tuple) and unpacking.elts[0] is binding.node
        if is_counter and isinstance(value, ast.Call) and qualified(self.module, value.func) == "builtins.enumerate":
            return True
        return self.is_known(value)

    def _parameter(self, binding: Binding) -> bool:
        function, top = binding.scope.node, self.module.scopes.module
        if not isinstance(function, ast.FunctionDef) or binding.scope.parent is not top or function.decorator_list:
            return False
        self.found.functions.add(function.name)
        calls = [self._call_of(read.node) for read in top.reads.get(function.name, [])]
        given = (argument for call in calls if call for argument in _given_for(binding, function, call))
        defaults = filter(None, (*function.args.defaults, *function.args.kw_defaults))
        return bool(calls) and all(calls) and all(map(self.is_known, (*given, *defaults)))

    def _additions(self, node: ast.AST) -> bool:
        """Whether this use of a list puts only known text into it."""
        while isinstance(parent := self.module.parent(node), (ast.List, ast.Tuple, ast.Subscript)):
            if isinstance(parent.ctx, ast.Store):
                return False
            node = parent
        if isinstance(parent, ast.Call):  # Handed to a function, which might add to it.
            is_builtin = (qualified(self.module, parent.func) or "").startswith("builtins.")
            return is_builtin or is_evaluator(self.module, parent.func) or getattr(parent.func, "attr", "") == "join"
        if not isinstance(parent, ast.Attribute):
            is_copy = isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Slice)
            return is_copy or not isinstance(parent, (ast.Assign, ast.keyword))
        calls = [self._call_of(parent)]
        match self.module.parent(parent):
            case ast.Assign(targets=[ast.Name() as alias]):
                scope, name = self.module.variable(alias)
                calls = [self._call_of(read.node) for read in scope.reads.get(name, [])]
        return all(call and all(map(self.is_known, _arguments(call))) for call in calls)

    def _call_of(self, callee: ast.AST) -> ast.Call | None:
        call = self.module.parent(callee)
        return call if isinstance(call, ast.Call) and call.func is callee else None


def is_evaluator(module: Module, callee: ast.expr) -> bool:
    """`eval`, `exec`, or the `exec_` of code that also ran on Python 2."""
    origin = qualified(module, callee) or ""
    return origin in ("builtins.eval", "builtins.exec") or origin.endswith(".exec_")


def _given_for(parameter: Binding, function: ast.FunctionDef, call: ast.Call) -> list[ast.expr]:
    positional: list[ast.AST] = [*function.args.posonlyargs, *function.args.args]
    if parameter.node not in positional or any(isinstance(each, ast.Starred) for each in call.args):
        return _arguments(call)
    named = (keyword.value for keyword in call.keywords if keyword.arg in (parameter.name, None))
    return [*call.args[positional.index(parameter.node) :][:1], *named]


def _arguments(call: ast.Call) -> list[ast.expr]:
    return [*call.args, *(keyword.value for keyword in call.keywords)]
