"""Laws of the standard library."""

from ...core.assumptions import Assumption
from .law import Law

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

LAWS = (
    *(Law(first, first, second) for first, second in _SAME_OBJECTS.items()),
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
        assumes=Assumption.NO_GROUPS,
    ),
)
