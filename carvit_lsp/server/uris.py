"""File names from URIs. The server never respells a document's URI: it echoes the editor's."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

_FILE_URI = re.compile(r"file:(?://(?P<host>[^/]*))?+(?P<path>/.*)", re.IGNORECASE | re.DOTALL)
_DRIVE = re.compile("/[A-Za-z]:")


def file_name(uri: str, *, windows: bool = os.name == "nt") -> str | None:
    """The absolute name that a `file:` URI stands for, the same however the URI is encoded."""
    match = _FILE_URI.fullmatch(uri)
    if not match:
        return None
    name = unquote(match["path"], errors="surrogateescape")
    if "\0" in name:
        return None
    if match["host"] and match["host"].lower() != "localhost":
        name = f"//{unquote(match['host'])}{name}"
    elif windows and _DRIVE.match(name):
        name = name[1].upper() + name[2:]
    return name.replace("/", "\\") if windows else name


def file_path(uri: str) -> Path | None:
    return Path(name) if (name := file_name(uri)) else None


def is_untitled(uri: str) -> bool:
    """Whether this is a buffer that has no name yet. Neovim calls one `file://`."""
    return uri.startswith("untitled:") or uri == "file://"
