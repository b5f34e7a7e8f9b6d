"""What the tests in real editors share."""

import contextlib
import os
import shutil
import sysconfig
import threading
import time
from pathlib import Path

import pytest
from scripted_model import ScriptedModel

REPOSITORY = Path(__file__).parent.parent
PATIENCE = 60

TEXT = 'import re\n\n\ndef check(text):\n    print("😀é"); parsed = re.compile(text)\n    return True\n'
FIXED = TEXT.replace("parsed = ", "")
KEEP_CALL = [{"line": 5, "replace": '    print("😀é"); re.compile(text)'}]
DROP_CALL = [{"line": 5, "replace": '    print("😀é")'}]
UNTIDY = "import os\nimport re\nimport re\nprint( re )\n"
FORMATTED = "import os\nimport re\nimport re\n\nprint(re)\n"
TWIN_REMOVED = "import os\nimport re\n\nprint(re)\n"


def require(*programs):
    for program in programs:
        if not shutil.which(program):
            (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{program} is not on PATH")


def environment(home, model):
    """Ruff's rules are set for both servers, since its defaults vary with its version."""
    (home / "ruff").mkdir()
    (home / "ruff/ruff.toml").write_text('lint.select = ["F"]\n')
    return {
        **os.environ,
        **{f"XDG_{kind}_HOME": str(home) for kind in ("CONFIG", "DATA", "STATE", "CACHE")},
        "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"],
        "CARVIT_MODEL_URL": model.url,
        "CARVIT_ON_SAVE_TIMEOUT": str(PATIENCE),
    }


def until(look, holds=bool):
    """Polls until what `look` gives is as wanted, and returns it."""
    deadline = time.monotonic() + PATIENCE
    while not holds(seen := look()):
        assert time.monotonic() < deadline, f"Gave up waiting. Last seen:\n{seen}"
        time.sleep(0.05)
    return seen


@contextlib.contextmanager
def held_model(answer):
    """A model that answers once its `release` is set."""
    release = threading.Event()
    with ScriptedModel([lambda _: release.wait(PATIENCE) and answer]) as model:
        model.release = release
        try:
            yield model
        finally:
            release.set()
