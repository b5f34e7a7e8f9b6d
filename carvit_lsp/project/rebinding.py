"""Code after which the same import may give another object."""

from collections.abc import Iterator
from pathlib import Path

from ..analysis.imports import Import
from ..core.evidence import Evidence
from .index import Index
from .namespaces import Namespaces
from .uses import Uses

_SIGNS = ("reload", "modules", "setattr", "patch", "vars", "__dict__")


def rebinding(index: Index, file: Path, name: str) -> Evidence | None:
    for other in index.mentioning(name):
        if line := index.summary(other).rebound.get(name):
            return Evidence(index.name(other), line, f"assigns `{name}` again")
    records = (record for record in index.summary(file).imports if name in (record.name, record.bound))
    return next((found for record in records for found in _of_the_source(index, file, record)), None)


def _of_the_source(index: Index, file: Path, record: Import) -> Iterator[Evidence]:
    """To patch any prefix of a dotted name is to patch it."""
    prefixes = [".".join(pair) for pair in zip(record.parts, record.parts[1:], strict=False)]
    for other in index.mentioning(*record.parts[1:]):
        for prefix in prefixes:
            if line := index.summary(other).rebound.get(prefix):
                yield Evidence(index.name(other), line, f"patches `{prefix}`")
    for other in index.mentioning(*_SIGNS):
        for source, line in index.summary(other).reloaded.items():
            if not source or source in record.parts:
                yield Evidence(
                    index.name(other), line, "reloads or patches " + (f"`{source}`" if source else "modules")
                )
    for source_file in filter(None, map(index.file_at, index.layout.modules(record.level, record.module, file))):
        for use in Uses(index, Namespaces(index), source_file, "*").hand_overs() if record.name else ():
            yield Evidence(use.path, use.line, f"hands `{source_file.stem}` to code that may write to it")
