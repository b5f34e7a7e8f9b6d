"""Laws of the standard library."""

import ast
from functools import partial

from ...core.assumptions import Assumption
from ..builtin_names import standard_name
from ..version import Version
from .law import Found, Law

_FLAGS = {
    "A": "ASCII",
    "I": "IGNORECASE",
    "L": "LOCALE",
    "M": "MULTILINE",
    "S": "DOTALL",
    "U": "UNICODE",
    "X": "VERBOSE",
}
_SAME_OBJECTS = {
    **{f"re.{short}": f"re.{name}" for short, name in _FLAGS.items()},
    **{f"{module}.error": "OSError" for module in ("mmap", "os", "resource", "select", "socket")},
    "io.open": "open",
}
_SAME_SINCE = {
    "datetime.timezone.utc": ("datetime.UTC", (3, 11)),
    "asyncio.TimeoutError": ("TimeoutError", (3, 11)),
    "socket.timeout": ("TimeoutError", (3, 10)),
}
EXCEPTIONS = frozenset(
    "asyncio.CancelledError asyncio.QueueEmpty asyncio.QueueFull json.JSONDecodeError pickle.PicklingError "
    "pickle.UnpicklingError queue.Empty queue.Full re.error shutil.SameFileError sqlite3.DatabaseError sqlite3.Error "
    "sqlite3.IntegrityError sqlite3.OperationalError struct.error subprocess.CalledProcessError "
    "subprocess.TimeoutExpired".split()
)
"""Classes that every Python has, so that it makes no difference when they are looked up."""


def _is_for_python(since: tuple[int, int], version: Version, node: ast.AST, found: Found) -> bool:
    return version.attempt.outside.python >= since


def _is_a_new_decorator(version: Version, node: ast.AST, found: Found) -> bool:
    decorators = getattr(version.module.parent(node), "decorator_list", ())
    return node in decorators and version.attempt.outside.python >= (3, 9)


def _note_the_classes(version: Version, node: ast.AST, found: Found) -> bool:
    version.attempt.builtins.update(EXCEPTIONS & {standard_name(version.module, each) for each in found["ERRORS"]})
    return True


def _is_unchecked(version: Version, node: ast.AST, found: Found) -> bool:
    found["OTHERS"] = [each for each in found["OPTIONS"] if ast.unparse(each) != "check=False"]
    return len(found["OTHERS"]) < len(found.pop("OPTIONS"))


LAWS = (
    *(Law(first, first, second) for first, second in _SAME_OBJECTS.items()),
    *(
        Law(first, first, second, provided=partial(_is_for_python, since))
        for first, (second, since) in _SAME_SINCE.items()
    ),
    Law("current-folder", "pathlib.Path('.')", "pathlib.Path()"),
    Law("empty-deque", "collections.deque([], **OPTIONS)", "collections.deque(**OPTIONS)"),
    Law(
        "run-unchecked",
        "subprocess.run(COMMAND, **OPTIONS)",
        "subprocess.run(COMMAND, **OTHERS)",
        provided=_is_unchecked,
    ),
    Law("cache-without-size", "functools.lru_cache(maxsize=None)", "functools.cache", provided=_is_a_new_decorator),
    Law(
        "suppress",
        """
        with contextlib.suppress(*ERRORS):
            BODY
        """,
        """
        try:
            BODY
        except (*ERRORS,):
            pass
        """,
        provided=_note_the_classes,
        assumes=Assumption.NO_GROUPS,
    ),
)
