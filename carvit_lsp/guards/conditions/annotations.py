"""A `typing` alias and the class that it stands for are different objects, and alike only in annotations."""

import ast
from collections.abc import Iterator

from ...analysis.module import Module
from ...analysis.names import last_name
from ...analysis.scopes import FUNCTIONS, line_of
from ...verdict import Problem, doubt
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

_READERS = ("__annotations__", "get_type_hints", "get_annotations", "annotation")


def check(case: Case, use: ast.AST, guard: str) -> Iterator[Problem]:
    """`use` reads the alias now, and will read the class."""
    before, line = case.before, line_of(use)
    owner = _annotated(before, use)
    if owner is None:
        yield doubt(
            guard, line, f"{before.quote(use)} on line {line} is not in an annotation, and would be another object."
        )
        return
    is_deferred = any(
        a.name == "annotations" for s in before.nodes(ast.ImportFrom) if s.module == "__future__" for a in s.names
    )
    if not is_deferred and case.facts.path.suffix != ".pyi":
        yield from version.needs(case, line, (3, 9), "A class as a generic")
    if reader := next(filter(None, (case.facts.reader_of(name, near=True) for name in _READERS)), None) or _fields(
        before
    ):
        yield doubt(guard, line, f"The annotation on line {line} would hold another object, and {reader}.", reader)


def _annotated(module: Module, node: ast.AST) -> ast.AST | None:
    """The parameter, function or variable in whose annotation the node stands."""
    for ancestor in module.ancestry(node):
        parent = module.parent(ancestor)
        if ancestor is getattr(parent, "returns" if isinstance(parent, FUNCTIONS) else "annotation", None):
            return parent
    return None


def _fields(module: Module) -> str | None:
    calls = (call for call in module.nodes(ast.Call) if last_name(module, call) in ("fields", "signature"))
    return next((f"{module.quote(call)} on line {call.lineno} can read it" for call in calls), None)
