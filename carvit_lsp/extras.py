"""The optional dependencies."""

from importlib.util import find_spec

from .errors import CarvitError

_PACKAGES = {"agent": ("llm", "pathspec"), "mcp": ("mcp",)}


class MissingExtra(CarvitError, ImportError):
    """A feature's packages are not installed."""


def require(extra: str) -> None:
    if missing := [name for name in _PACKAGES[extra] if find_spec(name) is None]:
        raise MissingExtra(
            f"This needs the extra `{extra}`, and {' and '.join(missing)} cannot be imported. "
            f"Install `carvit-lsp[{extra}]`: in a clone, run `pip install '.[{extra}]'`."
        )
