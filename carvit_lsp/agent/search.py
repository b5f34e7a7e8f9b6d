"""Searches files in a process of its own, since only a kill stops a regular expression that backtracks for ever."""

import json
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from ..core.errors import CarvitError, SourceError, excerpt
from ..core.source import split_lines
from .text import MAX_READ_BYTES, TextFile

SECONDS = 10.0

_SHOWN_CHARACTERS = 300
_SKIPPED = "skipped"


def search(root: Path, files: Sequence[Path], pattern: str, max_results: int) -> str:
    try:
        re.compile(pattern)
    except (re.error, RecursionError, OverflowError) as error:
        raise CarvitError(f"Invalid regular expression: {error}. Put `\\` before a literal `(`, `[` or `*`.") from error
    job = json.dumps([str(root), list(map(str, files)), pattern, max_results]).encode()
    notes = []
    try:
        command, packages = [sys.executable, "-m", __name__], Path(__file__).parents[2]
        done = subprocess.run(command, input=job, capture_output=True, cwd=packages, timeout=SECONDS)
        if done.returncode:
            raise CarvitError(f"The search failed: {excerpt(done.stderr.decode(errors='replace')[-200:], 200)}")
        output = done.stdout
    except subprocess.TimeoutExpired as error:
        output = error.stdout or b""
        notes.append(f"Error: The search timed out after {SECONDS:g} s. Use a simpler pattern, or a narrower path.")
    items = [json.loads(line) for line in output.split(b"\n")[:-1]]
    matches = [item for item in items if item != _SKIPPED]
    if len(matches) > max_results:
        notes.append(
            f"[Stopped at {max_results} matches, and there are more. Narrow the search, or raise max_results.]"
        )
    elif not matches and not notes:
        notes.append("No matches.")
    if skipped := items.count(_SKIPPED):
        notes.append(f"[Files over {MAX_READ_BYTES // 1_000_000} MB, or unreadable, were not searched: {skipped}.]")
    return "\n".join(matches[:max_results] + notes)


def _matches(root: Path, files: Sequence[Path], pattern: re.Pattern[str]) -> Iterator[str]:
    for file in files:
        try:
            if file.stat().st_size > MAX_READ_BYTES:
                _send(_SKIPPED)
            lines = split_lines(TextFile.read(file).text)
        except OSError:
            _send(_SKIPPED)
            continue
        except SourceError:
            continue
        for number, ended in enumerate(lines, 1):
            if found := pattern.search(line := ended.rstrip("\r\n")):
                start = max(0, min(found.start() - _SHOWN_CHARACTERS // 3, len(line) - _SHOWN_CHARACTERS))
                end = start + _SHOWN_CHARACTERS
                shown = "..." * (start > 0) + line[start:end] + "..." * (end < len(line))
                yield f"{file.relative_to(root).as_posix()}:{number}:{shown}"


def _send(item: str) -> None:
    print(json.dumps(item), flush=True)


def _serve() -> None:
    root, files, pattern, max_results = json.load(sys.stdin)
    for match in islice(_matches(Path(root), list(map(Path, files)), re.compile(pattern)), max_results + 1):
        _send(match)


if __name__ == "__main__":
    _serve()
