"""The tools. Their docstrings are what a model reads."""

import os
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Concatenate, ParamSpec, cast

import llm
from pydantic import ValidationError, validate_call

from ..core.errors import CarvitError, SourceError, excerpt
from ..core.source import split_lines
from ..edits.changes import is_python
from ..system.confinement import confined
from ..system.files import MAX_FILE_BYTES
from .functions import with_functions
from .listing import Listing, matcher
from .search import search
from .text import TextFile, cut_line
from .workspace import Declined, Workspace

P = ParamSpec("P")

MAX_LISTED_FILES = 200
MAX_RESULTS = 1000
MAX_PAGE_CHARACTERS = 200_000


def _tool(method: Callable[Concatenate["CodingTools", P], str]) -> Callable[Concatenate["CodingTools", P], str]:
    """Checks the arguments' types, and turns every error into text that a model can act on."""
    checked = validate_call(method)

    @wraps(method)
    def answered(self: "CodingTools", /, *arguments: object, **keywords: object) -> str:
        given = [os.fspath(value) if isinstance(value, os.PathLike) else value for value in arguments]
        named = {k: os.fspath(v) if isinstance(v, os.PathLike) else v for k, v in keywords.items() if v is not None}
        try:
            answer = cast(Callable[..., str], checked)(self, *given, **named)
        except ValidationError as error:
            faults = "; ".join(f"`{fault['loc'][0]}`: {fault['msg'].lower()}" for fault in error.errors())
            answer = f"Error: Bad arguments for {method.__name__.lstrip('_')}. {faults}."
        except Declined as error:
            answer = f"Not approved: {error}"
        except (SourceError, OSError) as error:
            reason = f"{error.strerror}." if isinstance(error, OSError) else str(error)
            subject = named.get("path") or (given[0] if given else method.__name__)
            answer = f"Error: {excerpt(str(subject), 200)}: {reason}"
        except CarvitError as error:
            answer = f"Error: {error}"
        return answer.encode(errors="backslashreplace").decode()

    answered.__doc__ = " ".join((method.__doc__ or "").split())
    return answered


class CodingTools(llm.Toolbox):  # type: ignore[no-untyped-call]
    """Guarded tools for the files under `root`. They never prompt. Other keywords are settings, such as `select`."""

    def __init__(self, root: str | os.PathLike[str] = ".", **settings: object) -> None:
        self.workspace = Workspace(root, settings)
        self.root = self.workspace.root

    @_tool
    def read_file(self, path: str, offset: int = 0, limit: int = 2000) -> str:
        """Show a text file with line numbers. `offset` is how many lines to skip, and `limit` how many to show."""
        if offset < 0 or limit < 1:
            raise CarvitError("`offset` must be at least 0, and `limit` at least 1.")
        lines = split_lines(TextFile.read(confined(self.root, path)).text)
        if offset >= len(lines):
            return (
                f"Error: `offset` is past the end: the file has {len(lines)} lines." if lines else "The file is empty."
            )
        page, size = [], 0
        for number, line in enumerate(lines[offset : offset + limit], offset + 1):
            page.append(f"{number:6}\t" + cut_line(line.rstrip("\r\n")))
            if (size := size + len(page[-1])) > MAX_PAGE_CHARACTERS:
                break
        if (last := offset + len(page)) < len(lines):
            page.append(f"[Lines {offset + 1}-{last} of {len(lines)}. For more, pass offset={last}.]")
        return "\n".join(page)

    @_tool
    def list_files(self, pattern: str = "**/*", path: str = ".") -> str:
        """List the files under the folder `path` that match a glob such as `**/*.py`, newest first."""
        start, matches = self._existing(path), matcher(pattern or "**/*")
        if not start.is_dir():
            raise SourceError("Not a folder. Use read_file.")
        found = [file for file in Listing(self.root).files(start) if matches(file.relative_to(start).parts)]
        found.sort(key=lambda file: -file.stat().st_mtime_ns)
        lines = list(map(self.workspace.name, found[:MAX_LISTED_FILES]))
        if len(found) > MAX_LISTED_FILES:
            lines.append(f"[The newest {MAX_LISTED_FILES} of {len(found)} files. For more, narrow the pattern.]")
        return "\n".join(lines) or "No files match."

    @_tool
    def search_files(self, pattern: str, path: str = ".", glob: str | None = None, max_results: int = 100) -> str:
        """Find the lines that match a Python regular expression, as path:line:text. `glob` picks files: `*.py`."""
        if max_results < 1:
            raise CarvitError("`max_results` must be at least 1.")
        start, matches = self._existing(path), matcher(glob or "*")
        files = [start]
        if start.is_dir():
            listed = ((file, file.relative_to(start).parts) for file in Listing(self.root).files(start))
            files = [file for file, parts in listed if matches(parts) or matches(parts[-1:])]
        return search(self.root, files, pattern, min(max_results, MAX_RESULTS))

    @_tool
    def edit_file(
        self, path: str, old_string: str, new_string: str, replace_all: bool = False, removes: list[str] | None = None
    ) -> str:
        """Replace text in a file. `old_string` must match exactly, and only once unless `replace_all`.

        To delete or rename a function, class or docstring, name it in `removes`: "f", "Class.method", "f.__doc__".
        """
        file = TextFile.read(self._writable(path), MAX_FILE_BYTES)
        if old_string == new_string:
            raise CarvitError("`old_string` and `new_string` are the same, so nothing would change.")
        return self.workspace.save("edit_file", file, file.edited(old_string, new_string, replace_all), removes or [])

    @_tool
    def write_file(self, path: str, content: str, removes: list[str] | None = None) -> str:
        """Create a file, with its folders, or replace all of its text. `removes` is as for edit_file."""
        real = self._writable(path)
        file = TextFile.read(real, MAX_FILE_BYTES) if real.exists() else TextFile(real)
        return self.workspace.save("write_file", file, file.rewritten(content), removes or [])

    @_tool
    def execute_command(self, command: str, timeout: float = 120) -> str:
        """Run a shell command in the project, for at most `timeout` seconds (up to 600). Gives output and exit code."""
        if not command.strip() or not timeout > 0:
            raise CarvitError("Give a command, and a `timeout` above 0.")
        return self.workspace.execute(command, timeout)

    @_tool
    def fix_findings(self, path: str) -> str:
        """Fix lint findings, such as unused imports, in a Python file or a folder, where the meaning stays the same."""
        return self.workspace.fix(self._existing(path))

    @_tool
    def _write_function(self, path: str, code: str) -> str:
        """Replace one function or method of a Python file, or add a new one. `code` is its whole `def`."""
        file = TextFile.read(self._writable(path), MAX_FILE_BYTES)
        return self.workspace.save("write_function", file, with_functions(file.text, code), [])

    def _existing(self, path: str) -> Path:
        if not (real := confined(self.root, path)).exists():
            raise CarvitError(f"{path}: No such file or folder.")
        return real

    def _writable(self, path: str) -> Path:
        real = confined(self.root, path)
        if path.endswith("/") or not path:
            raise CarvitError(f"`path` must name a file, and `{path}` is a folder.")
        if is_python(Path(path), b"") and not is_python(real, b""):
            raise SourceError("A link to a file without a Python suffix, which the guards would not check.")
        return real


def function_writer(tools: CodingTools) -> llm.Tool:
    """One more tool, for models that are driven by JSON."""
    return cast(Callable[..., llm.Tool], llm.Tool.function)(tools._write_function, name="write_function")
