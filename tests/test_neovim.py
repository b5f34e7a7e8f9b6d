"""Real headless Neovim, set up with the Lua in docs/editors.md."""

import json
import os
import re
import shutil
import subprocess
import sysconfig
import time
from pathlib import Path

import pytest
from scripted_model import ScriptedModel

HERE = Path(__file__).parent
TEXT = 'import re\n\n\ndef check(text):\n    print("😀é"); parsed = re.compile(text)\n    return True\n'
FIXED = TEXT.replace("parsed = ", "")
KEEP_CALL = [{"line": 5, "replace": '    print("😀é"); re.compile(text)'}]
DROP_CALL = [{"line": 5, "replace": '    print("😀é")'}]


@pytest.fixture
def neovim(project, tmp_path_factory):
    if not shutil.which("nvim"):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("nvim is not on PATH")
    home = tmp_path_factory.mktemp("neovim")
    setup = re.search(r"```lua\n(.*?)```", (HERE.parent / "docs/editors.md").read_text(encoding="utf-8"), re.DOTALL)
    (home / "init.lua").write_text(setup[1], encoding="utf-8")

    def run(answer, text=TEXT, **variables):
        root = project({"a.py": text})
        with ScriptedModel([answer]) as model:
            env = {
                **os.environ,
                **{f"XDG_{kind}_HOME": str(home) for kind in ("CONFIG", "DATA", "STATE", "CACHE")},
                "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"],
                "CARVIT_MODEL_URL": model.url,
                "CARVIT_SELECT": "F",
                "DRIVER": str(HERE / "neovim_driver.lua"),
                "REPORT": str(home / "report.json"),
                **variables,
            }
            command = ["nvim", "--headless", "-n", "-i", "NONE", "-u", home / "init.lua", "a.py"]
            command += ["-c", "lua dofile(vim.env.DRIVER)"]
            subprocess.run(command, cwd=root, env=env, stdin=subprocess.DEVNULL, timeout=200, check=True)
        seen = json.loads((home / "report.json").read_text(encoding="utf-8"))
        assert "failure" not in seen
        return seen

    return run


def test_an_accepted_fix_changes_the_buffer_and_one_undo_restores_it(neovim):
    seen = neovim(KEEP_CALL, TEXT.replace("\n", "\r\n"))
    assert (seen["state"], seen["text"], seen["undone"]) == ("applied", FIXED, TEXT)


def test_a_rejected_fix_shows_its_note(neovim):
    seen = neovim(DROP_CALL)
    assert (seen["state"], seen["text"]) == ("rejected", TEXT)
    (note,) = seen["notes"]
    assert note["line"] == 5
    assert "re.compile" in note["message"]


def test_typing_during_a_slow_answer_applies_nothing(neovim, tmp_path_factory):
    asked = tmp_path_factory.mktemp("signal") / "asked"

    def answer_once_typed(_):
        """The answer races Neovim's delayed didChange. Whichever wins, the edit must not land."""
        asked.touch()
        for _ in range(6000):
            if asked.with_suffix(".done").exists():
                break
            time.sleep(0.01)
        return KEEP_CALL

    seen = neovim(answer_once_typed, TYPE_WHEN=str(asked))
    assert seen["state"] in ("cancelled", "unchanged")
    assert seen["text"] == TEXT + "# typed\n"
