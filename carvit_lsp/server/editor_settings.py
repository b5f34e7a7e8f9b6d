"""The three ways in which an editor gives settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..system.config import section_named

SECTION = "carvit"

Table = dict[str, object]
"""Unchecked values by dotted name."""


@dataclass
class EditorSettings:
    """Later fields win. `pulled` is by the URI of a workspace folder, with None for files outside them all."""

    initial: Table = field(default_factory=dict)
    pushed: Table = field(default_factory=dict)
    pulled: dict[str | None, Table] = field(default_factory=dict)

    def for_folder(self, uri: str | None) -> Table:
        return self.initial | self.pushed | self.pulled.get(uri, {})


def table(given: object, *, shared: bool = False) -> Table:
    """Settings given bare or under "carvit". In a `shared` table, other tables are the sections of other tools."""
    if not isinstance(given, Mapping):
        return {SECTION: given} if given else {}  # Lua's empty table arrives as a list.
    if SECTION in given:
        return table(given[SECTION])
    flat: Table = {}
    for name, value in given.items():
        if (section := section_named(name)) and (isinstance(value, Mapping) or value == []):
            flat |= {f"{section}.{key}": item for key, item in dict(value).items()}
        elif name != "trace" and not (shared and isinstance(value, Mapping)):  # `trace` is the client library's own.
            flat[name] = value
    return {name: value for name, value in flat.items() if value is not None and value != ""}
