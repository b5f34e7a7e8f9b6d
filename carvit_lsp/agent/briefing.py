"""What a model is told unasked. Small ones do not think of running the tests, or of reading before they edit."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from ..analysis.names import is_test_file
from ..core.errors import CarvitError
from ..core.receipt import Receipt
from ..system.confinement import confined
from .listing import Listing
from .text import TextFile, shortened
from .workspace import Workspace

_OUTPUT_CHARACTERS = 1000
_MOST_FILES = 2
_MOST_LISTED = 2000
_DECORATION = re.compile(r"^[=_!]{3,}.*\n|^[.FEsx]+ +\[ *\d+%\]\n|^\s*\n|^[ ~^]+\n", re.MULTILINE)


def failure(receipt: Receipt) -> str:
    output = shortened(_DECORATION.sub("", receipt.output).strip(), _OUTPUT_CHARACTERS)
    return f"`{receipt.command}` {receipt.ending}:\n{output}"


def opening(workspace: Workspace, task: str, failed: Receipt, *, has_writer: bool) -> str:
    """The failure, and the short files that it or the task leads to, but for tests."""
    room = workspace.settings.model.context // 2
    short = ((name, text) for name, text in _sources(workspace, task, failed) if len(text) < room)
    files = dict(islice(short, _MOST_FILES))
    shown = (f"{name} now reads:\n```python\n{text.rstrip()}\n```" for name, text in files.items())
    step = f"The tests are probably right. Change {' or '.join(files)} with write_function."
    return "\n\n".join([failure(failed), *shown, f"The task: {task}", *[step] * bool(files and has_writer)])


def _sources(workspace: Workspace, task: str, failed: Receipt) -> Iterator[tuple[str, str]]:
    files = [
        file for file in islice(Listing(workspace.root).files(workspace.root), _MOST_LISTED) if file.suffix == ".py"
    ]
    tests = [file for file in files if is_test_file(Path(workspace.name(file)))]
    imports = "".join(
        "".join(re.findall(r"^(?:from|import) .*\n", _text(workspace, file), re.MULTILINE))
        for file in tests
        if file.name in failed.output
    )
    named = [file for said in (task, failed.output) for file in files if re.search(rf"\b{re.escape(file.name)}", said)]
    imported = [file for file in files if re.search(rf"\b{re.escape(file.stem)}\b", imports)]
    for file in dict.fromkeys([*named, *imported]):
        if file not in tests and (text := _text(workspace, file)):
            yield workspace.name(file), text


def _text(workspace: Workspace, file: Path) -> str:
    with suppress(CarvitError, OSError):
        return TextFile.read(confined(workspace.root, workspace.name(file))).text
    return ""
