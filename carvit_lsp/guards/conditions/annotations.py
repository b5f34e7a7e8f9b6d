"""A `typing` alias and the class that it stands for are different objects, and alike only in annotations."""

import ast
from collections.abc import Iterator

from ...analysis import known
from ...analysis.imports import defers_annotations, imports
from ...analysis.module import Module
from ...analysis.names import import_origin, last_name, qualified
from ...analysis.scopes import DEFINITIONS, FUNCTIONS, line_of
from ...core.evidence import RUNNING_IT, Remark
from ...core.verdict import Problem, doubt
from ..case import Case
from . import version

_ABSTRACT = (
    "AsyncGenerator AsyncIterable AsyncIterator Awaitable Callable Collection Container Coroutine Generator Hashable "
    "ItemsView Iterable Iterator KeysView Mapping MappingView MutableMapping MutableSequence MutableSet Reversible "
    "Sequence Sized ValuesView"
)
ABSTRACT_CLASSES = tuple(_ABSTRACT.split())
CLASS_OF = {
    **{name: f"builtins.{name.lower()}" for name in "Dict FrozenSet List Set Tuple Type".split()},
    **{name: f"collections.abc.{name}" for name in ABSTRACT_CLASSES},
    **{name: f"collections.{name}" for name in ("ChainMap", "Counter", "OrderedDict")},
    **{name: f"re.{name}" for name in ("Match", "Pattern")},
    "AbstractSet": "collections.abc.Set",
    "DefaultDict": "collections.defaultdict",
    "Deque": "collections.deque",
    "ContextManager": "contextlib.AbstractContextManager",
    "AsyncContextManager": "contextlib.AbstractAsyncContextManager",
}
"""By the alias's name in `typing`."""

IN_TYPING_SINCE = {
    **dict.fromkeys("Any Callable ClassVar NoReturn Optional Type TYPE_CHECKING Union cast overload".split(), 7),
    **dict.fromkeys("Final Literal Protocol SupportsIndex TypedDict final runtime_checkable".split(), 8),
    **dict.fromkeys("Annotated".split(), 9),
    **dict.fromkeys("Concatenate ParamSpec TypeAlias TypeGuard".split(), 10),
    **dict.fromkeys("LiteralString Never NotRequired Required Self Unpack assert_never reveal_type".split(), 11),
    **dict.fromkeys("override".split(), 12),
    **dict.fromkeys("ReadOnly TypeIs".split(), 13),
}
"""The minor version of Python 3."""


def check(case: Case, use: ast.AST, guard: str) -> Iterator[Problem]:
    """`use` reads the alias now, and will read the class."""
    before, line = case.before, line_of(use)
    owner = annotated(before, use)
    if owner is None:
        yield doubt(
            guard,
            line,
            f"{before.quote(use)} on line {line} is not in an annotation, and would be another object.",
            RUNNING_IT,
        )
        return
    is_local = isinstance(owner, ast.AnnAssign) and before.scopes.scope_of[owner].kind == "function"
    is_evaluated = not (defers_annotations(before) or is_local or isinstance(use, ast.Constant))
    if case.facts.path.suffix != ".pyi" and (is_evaluated or _libraries_given(before, owner)):
        yield from version.needs(case, line, (3, 9), "A class as a generic")
    unions = (node for node in before.ancestry(use) if isinstance(node, ast.BinOp) and is_evaluated)
    if any(isinstance(getattr(side, "value", None), str) for union in unions for side in (union.left, union.right)):
        yield doubt(
            guard, line, f"On line {line}, `|` can join a string to a `typing` alias, but not to a class.", RUNNING_IT
        )
    if reader := _reader(case, use, owner):
        yield doubt(guard, line, f"The annotation on line {line} would hold another object, and {reader}.", reader)


def _reader(case: Case, use: ast.AST, owner: ast.AST) -> object:
    before = case.before
    if isinstance(owner, ast.AnnAssign) and before.scopes.scope_of[owner].kind == "function":
        return None
    holders = [node for node in before.ancestry(owner) if isinstance(node, DEFINITIONS)]
    holders = holders[:1] + [
        node
        for node in holders[1:2]
        if isinstance(node, ast.ClassDef) and getattr(holders[0], "name", "") == "__init__"
    ]
    libraries = _libraries_given(before, owner)
    for origin in libraries:
        is_own = any(case.facts.is_in_project(r) for r in imports(before).values() if origin.startswith(r.dotted))
        if not is_own and not known.listed("alike-annotations", origin):
            return Remark(f"`{origin}` may read it")
    alias = last_name(before, use)
    if (libraries or any(getattr(node, "bases", None) for node in holders)) and (value := case.facts.value_use(alias)):
        return value
    lines = [node.lineno for node in holders] or [0]
    return next(filter(None, map(case.facts.annotation_reader, lines)), None)


def builtin_for(module: Module, at: ast.AST, written: str) -> str | None:
    """`list` for a name such as `List` or `t.List`, as it is understood at that node."""
    root, dot, rest = written.partition(".")
    bindings = module.scopes.scope_of[at].owner(root).bindings.get(root, [])
    origin = import_origin(module, bindings[0]) if len(bindings) == 1 else None
    home, _, alias = f"{origin}{dot}{rest}".rpartition(".")
    wanted = CLASS_OF.get(alias, "") if home in ("typing", "typing_extensions") else ""
    return wanted.removeprefix("builtins.") if wanted.startswith("builtins.") else None


def annotated(module: Module, node: ast.AST) -> ast.AST | None:
    """The parameter, function or variable in whose annotation the node stands."""
    for ancestor in module.ancestry(node):
        parent = module.parent(ancestor)
        if isinstance(ancestor, ast.Call):
            return None
        if ancestor is getattr(parent, "returns" if isinstance(parent, FUNCTIONS) else "annotation", None):
            return parent
    return None


def _libraries_given(module: Module, owner: ast.AST) -> list[str]:
    """The imported base classes and decorators, but for standard ones, that get the annotation and may evaluate it."""
    match next(node for node in module.ancestry(owner) if isinstance(node, (ast.Module, *DEFINITIONS))):
        case ast.ClassDef(bases=bases, decorator_list=decorators):
            takers = [*bases, *decorators]
        case ast.FunctionDef() | ast.AsyncFunctionDef() as function if not isinstance(owner, ast.AnnAssign):
            takers = function.decorator_list
        case _:
            return []
    origins = (qualified(module, getattr(taker, "func", taker)) for taker in takers)
    return [origin for origin in origins if origin and not origin.startswith(".") and not known.is_standard(origin)]
