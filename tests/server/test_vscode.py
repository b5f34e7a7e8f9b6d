"""The packaged extension in real code-server, under Chromium. `bash .ci/vscode` prepares them.

One window serves every test, and each test has a file of its own. With pytest-xdist, use `--dist loadfile` or
`--dist loadgroup`, or every worker opens a window.
"""

import contextlib
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sysconfig
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from repairs import AVERAGE, GOOD, REPAIRED
from scripted_model import ScriptedModel, no_server

from carvit_lsp.core.settings import NEEDS_TRUST, Settings
from carvit_lsp.system.config import Config

pytestmark = pytest.mark.xdist_group("vscode")

EXTENSION = Path(__file__).parents[2] / "editors/vscode"
MANIFEST = json.loads((EXTENSION / "package.json").read_text(encoding="utf-8"))
SCRIPTS = Path(sysconfig.get_path("scripts"))
PATIENCE = 120

TEXT = 'import re\n\n\ndef check(text):\n    print("😀é"); parsed = re.compile(text)\n    return True\n'
FIXED = TEXT.replace("parsed = ", "")
KEEP_CALL = [{"line": 5, "replace": '    print("😀é"); re.compile(text)'}]
DROP_CALL = [{"line": 5, "replace": '    print("😀é")'}]
AI, GUARDED = "Fix with guarded AI", "Guarded fix"
MODELS = ("qwen2.5-coder:14b", "$(bug) [a](command:b)")
KEY = "key-for-tests"

STATUS = '[id="carvit.carvit.status"]'
LINES = ".editor-instance .view-line"
CELL_LINES = ".notebook-editor .view-line"
ACTIONS = ".action-widget .monaco-list-row"
CHOICES = ".quick-input-list .monaco-list-row"
TOASTS = ".notification-list-item-message"


def setting_name(key):
    return "carvit." + re.sub(r"-(.)", lambda match: match[1].upper(), key)


def test_every_setting_is_in_the_settings_ui_with_its_default():
    groups = MANIFEST["contributes"]["configuration"]
    declared = {name: schema["default"] for group in groups for name, schema in group["properties"].items()}
    del declared["carvit.server.path"], declared["carvit.trace.server"]
    defaults = {
        setting_name(key): "" if value is None else json.loads(json.dumps(value))
        for key, value in Config(Settings(), {}, (), trusted=False).values()
        if key != "version"  # Of the file format.
    }
    assert declared == defaults | {"carvit.trustAnnotations": None}  # It is no text, so it cannot be empty.


def test_every_setting_that_needs_trust_is_restricted():
    restricted = MANIFEST["capabilities"]["untrustedWorkspaces"]["restrictedConfigurations"]
    assert set(restricted) == set(map(setting_name, {*NEEDS_TRUST, "trusted-folders", "server.path"}))


class Window:
    """What a user can do and see. Every look waits for what is expected, and leaves a screenshot if it never comes."""

    def __init__(self, browser, root):
        self.root = root
        self._browser = browser

    def do(self, *operation):
        print(json.dumps(operation), file=self._browser.stdin, flush=True)
        answer = json.loads(self._browser.stdout.readline())
        assert "error" not in answer, answer["error"]
        return answer["value"]

    def until(self, look, holds=bool, nudge=None):
        """`nudge` is repeated, ever more rarely, for a key that a busy window may ignore."""
        deadline, next_nudge, pause = time.monotonic() + PATIENCE, 0, 3
        while True:
            if nudge and time.monotonic() > next_nudge:
                nudge()
                next_nudge, pause = time.monotonic() + pause, 2 * pause
            if holds(seen := look()):
                return seen
            if time.monotonic() > deadline:
                picture = self.root.parent / f"failure-{time.time():.0f}.png"
                self.do("screenshot", str(picture))
                pytest.fail(f"Gave up waiting. Last seen: {seen!r}. Screenshot: {picture}")
            time.sleep(0.2)

    def see(self, selector, text="", attribute=None, nudge=None):
        def matching(texts):
            return [each for each in texts if text in each]

        return matching(self.until(lambda: self.do("texts", selector, attribute), matching, nudge))[0]

    def click(self, selector, text=""):
        self.see(selector, text)
        self.do("click", selector, text)

    def text(self, selector=LINES):
        return "\n".join(line.rstrip() for line in self.do("texts", selector))

    def shows(self, text, selector=LINES):
        self.until(lambda: self.text(selector), text.__eq__)

    def tooltip(self):
        return self.see(STATUS, attribute="aria-label")

    def quick_open(self, query, choice):
        def ask():
            self.do("press", "Escape")
            self.do("press", "F1")
            self.see(".quick-input-box .monaco-inputbox.synthetic-focus")
            self.do("press", "Control+A")
            self.do("insert", query)

        self.see(f"{CHOICES}.focused", choice, nudge=ask)
        self.do("press", "Enter")

    def command(self, title):
        self.quick_open(f">{title}", title)

    def open(self, name, text, line=1):
        (self.root / name).write_text(text, encoding="utf-8")
        self.quick_open(f"{self.root / name}:{line}", name)
        self.see(".tab.active", name)

    def quick_fix(self, title):
        def ask():
            self.do("press", "Escape")
            self.do("press", "Control+.")

        self.see(".editor-instance .squiggly-warning")
        self.see(ACTIONS, title, nudge=ask)
        self.click(ACTIONS, title)

    def tidy(self):
        if self.do("texts", ".tab.dirty"):
            self.command("File: Save All Files")
            self.until(lambda: not self.do("texts", ".tab.dirty"))
        self.command("View: Close All Editors")
        self.until(lambda: not self.do("texts", ".tab"))
        if self.do("texts", TOASTS):
            self.command("Notifications: Clear All Notifications")


@contextlib.contextmanager
def running(command, **options):
    with subprocess.Popen(command, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            if process.stdin:  # The browser closes at the end of its input.
                process.stdin.close()
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(30)
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def tools():
    cached = [str(Path(os.environ["TOOLS"], "code-server/bin"))] if "TOOLS" in os.environ else []
    found = {
        "code-server": shutil.which("code-server", path=os.pathsep.join([*cached, *os.get_exec_path()])),
        "chromium": shutil.which("chromium"),
        "node": shutil.which("node"),
        "carvit.vsix": next(EXTENSION.glob("carvit.vsix"), None),
        "playwright-core": next(EXTENSION.glob("node_modules/playwright-core"), None),
    }
    if missing := [name for name, path in found.items() if not path]:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"Missing {', '.join(missing)}: set TOOLS and run .ci/vscode")
    return found


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")


def traced(path, program):
    """Puts a wrapper of an installed program at `path`. Returns the file to which each of its runs adds a line."""
    runs = path.with_suffix(".runs")
    write(path, f'#!/bin/sh\necho run >>{shlex.quote(str(runs))}\nexec {shlex.quote(str(SCRIPTS / program))} "$@"\n')
    path.chmod(0o755)
    return runs


def python_extension(home, interpreter):
    """Stands in for Microsoft's, which is not on conda-forge, with the part of its API that selects an environment."""
    folder = home / "extensions/ms-python.python-1.0.0"
    manifest = {"publisher": "ms-python", "name": "python", "version": "1.0.0", "main": "main.js"}
    trust = {"untrustedWorkspaces": {"supported": True}}
    write(
        folder / "package.json",
        manifest | {"engines": {"vscode": "^1.91.0"}, "activationEvents": [], "capabilities": trust},
    )
    write(
        folder / "main.js",
        f"""exports.activate = () => ({{ environments: {{
            getActiveEnvironmentPath: () => ({{ path: {json.dumps(str(interpreter))} }}),
            resolveEnvironment: async ({{ path }}) => ({{ executable: {{ uri: require("vscode").Uri.file(path) }} }}),
            onDidChangeActiveEnvironmentPath: () => ({{ dispose() {{}} }}),
        }} }});""",
    )


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    """A window on a project that is not trusted yet, and that asks for its own server, ruff and model."""
    found = tools()
    home = tmp_path_factory.mktemp("vscode")
    root = home / "shop"
    with contextlib.ExitStack() as stack:
        model = stack.enter_context(ScriptedModel([KEEP_CALL], MODELS))
        projects_model = stack.enter_context(ScriptedModel([KEEP_CALL], MODELS))
        programs = {
            "setting": traced(root / "tools/server", "carvit-lsp"),
            "environment": traced(root / ".venv/bin/carvit-lsp", "carvit-lsp"),
            "ruff": traced(root / ".venv/bin/ruff", "ruff"),
        }
        write(root / "pyproject.toml", '[tool.carvit]\nselect = ["F"]\nmodel.context = 5000\n')
        # VS Code's own filter for restricted settings looks for their full names, so these are nested.
        own = {"carvit.server": {"path": "tools/server"}, "carvit.model": {"url": projects_model.url}}
        write(root / ".vscode/settings.json", own)
        write(
            home / "data/User/settings.json",
            {
                "carvit.model.url": model.url,
                "carvit.model.apiKey": KEY,
                "carvit.onSave.timeout": 60,
                "[python]": {"editor.defaultFormatter": "carvit.carvit"},
                "files.autoSave": "off",
                "editor.minimap.enabled": False,
                "editor.quickSuggestions": {"other": "off"},
                "editor.cursorBlinking": "solid",
                "diffEditor.useInlineViewWhenSpaceIsLimited": False,
                "security.workspace.trust.startupPrompt": "never",
                "security.workspace.trust.banner": "never",
                "workbench.startupEditor": "none",
                "workbench.editor.useModal": "off",
                "workbench.reduceMotion": "on",
                "workbench.secondarySideBar.defaultVisibility": "hidden",
                "workbench.colorTheme": "Dark Modern",
                "chat.disableAIFeatures": True,
                "extensions.ignoreRecommendations": True,
                "git.enabled": False,
                "remote.autoForwardPorts": False,
            },
        )
        python_extension(home, root / ".venv/bin/python")

        env = {name: value for name, value in os.environ.items() if not name.startswith(("CARVIT_", "VSCODE_"))}
        env |= {f"XDG_{kind}_HOME": str(home / "xdg") for kind in ("CONFIG", "DATA", "STATE", "CACHE")}
        # The launcher runs the first Node.js on PATH, and needs its own.
        env["PATH"] = os.pathsep.join(map(str, [Path(found["code-server"]).parent, SCRIPTS, env["PATH"]]))
        env["EXTENSIONS_GALLERY"] = "{}"
        env["VSCODE_CLI"] = "1"  # Keeps this PATH, where a login shell would give another.
        env["CARVIT_MODEL_URL"] = stack.enter_context(no_server())  # In force only if the editor's setting is lost.
        code = [found["code-server"], "--user-data-dir", home / "data", "--extensions-dir", home / "extensions"]
        subprocess.run([*code, "--install-extension", found["carvit.vsix"]], env=env, check=True, timeout=300)

        code += ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--log", "info"]
        code += ["--disable-telemetry", "--disable-update-check", "--disable-proxy"]
        log = home / "code-server.log"
        stack.enter_context(running(code, env=env, stdout=stack.enter_context(log.open("w")), stderr=subprocess.STDOUT))
        driver = [found["node"], EXTENSION / "test/browser.mjs", found["chromium"]]
        browser = stack.enter_context(running(driver, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"))

        window = Window(browser, root)
        address = window.until(lambda: re.search(r"listening on (http://127\.0\.0\.1:\d+)", log.read_text()))[1]
        window.do("goto", f"{address}/?folder={root}")
        window.see(".explorer-item", "pyproject.toml")
        yield SimpleNamespace(window=window, model=model, projects_model=projects_model, programs=programs, home=home)


@pytest.fixture(scope="module")
def by_trust(session):
    """What one AI fix uses before and after the workspace is trusted. Trust is given once, so this comes first."""
    window, used = session.window, {}

    def fix(name):
        window.open(name, TEXT, line=5)
        window.quick_fix(AI)
        window.shows(FIXED)
        window.see(STATUS, "F841 accepted")
        models = {"user's model": session.model, "project's model": session.projects_model}
        asked = {name for name, model in models.items() if model.requests}
        session.model.requests.clear()
        return asked | {name for name, runs in session.programs.items() if runs.exists()}

    used["untrusted"] = fix("untrusted.py")
    window.command("Workspaces: Manage Workspace Trust")
    window.see(".workspace-trust-editor .monaco-button", "Trust")
    window.do("press", "Control+Enter")
    window.see(STATUS, "idle")
    window.tidy()
    used["trusted"] = fix("trusted.py")

    write(window.root / ".vscode/settings.json", {})
    window.until(session.programs["environment"].exists)
    window.see(STATUS, "idle")
    window.tidy()
    return used


@pytest.fixture
def window(session, by_trust):
    yield session.window
    session.window.tidy()


@pytest.fixture
def model(session, by_trust):
    session.model.answers = [KEEP_CALL]
    session.model.requests.clear()
    return session.model


@contextlib.contextmanager
def held(answer):
    """An answer that the model gives only at the end of the block."""
    released = threading.Event()
    try:
        yield lambda _: released.wait(5 * PATIENCE) and answer
    finally:
        released.set()


@contextlib.contextmanager
def configured(window, settings):
    """Workspace settings for a while. The title shows when the window has read them."""
    file = window.root / ".vscode/settings.json"
    write(file, settings | {"window.title": "configured"})
    try:
        window.see(".command-center", "configured")
        yield
    finally:
        write(file, {})
        window.until(lambda: "configured" not in window.text(".command-center"))


def test_a_workspace_chooses_programs_and_the_address_only_once_trusted(by_trust):
    assert by_trust == {"untrusted": {"user's model"}, "trusted": {"project's model", "setting", "ruff"}}


def test_an_accepted_fix_changes_the_buffer_and_its_verdict_is_visible(window, model):
    window.open("accepted.py", TEXT, line=5)
    with held(KEEP_CALL) as second:
        model.answers = [DROP_CALL, second]
        window.quick_fix(AI)
        window.see(STATUS, "attempt 2/3")
    window.shows(FIXED)
    window.see(STATUS, "F841 accepted")
    assert re.search(r"[1-9]\d* accepted, \d+ review, \d+ rejected\sModel qwen2.5-coder:14b: ready", window.tooltip())

    window.do("press", "Control+Z")
    window.shows(TEXT)
    window.click(STATUS)
    window.click(CHOICES, "accepted.py:5")
    assert "re.compile" in window.see(CHOICES, "Attempt 1 (model): rejected")
    window.see(CHOICES, "Attempt 2 (model): accepted")
    window.click(CHOICES, "Show the diff")
    window.shows(TEXT, ".editor.original .view-line")
    window.shows(FIXED, ".editor.modified .view-line")


def test_the_key_is_sent_and_defaults_do_not_override_the_project(window, model):
    window.open("settings.py", TEXT, line=5)
    window.quick_fix(AI)
    window.shows(FIXED)
    assert model.requests[0]["options"]["num_ctx"] == 5000
    assert model.calls[-1][2]["Authorization"] == f"Bearer {KEY}"


def test_a_rejected_fix_shows_its_note_and_changes_nothing(window, model):
    model.answers = [DROP_CALL]
    window.open("rejected.py", TEXT, line=5)
    window.quick_fix(AI)
    window.see(STATUS, "F841 rejected")
    window.command("Problems: Focus on Problems View")
    assert "re.compile" in window.see(".markers-panel .monaco-list-row", "carvit-guard")
    window.command("View: Toggle Panel Visibility")
    assert window.text() == TEXT

    window.click(STATUS)
    window.click(CHOICES, "rejected.py:5")
    window.click(CHOICES, "Show the diff")
    window.shows(TEXT.replace("; parsed = re.compile(text)", ""), ".editor.modified .view-line")


def test_typing_during_a_slow_answer_loses_nothing_and_applies_nothing(window, model):
    window.open("typing.py", TEXT, line=5)
    with held(KEEP_CALL) as slow:
        model.answers = [slow]
        window.quick_fix(AI)
        window.until(lambda: model.requests)
        window.do("press", "Control+End")
        window.do("type", "# typed while the model thought,")
    window.do("type", " and as it answered")
    window.until(lambda: window.see(STATUS), re.compile("cancelled|unchanged").search)
    window.shows(TEXT + "# typed while the model thought, and as it answered")


def test_cancel_stops_a_fix(window, model):
    window.open("cancelled.py", TEXT, line=5)
    with held(KEEP_CALL) as slow:
        model.answers = [slow]
        window.quick_fix(AI)
        window.see(STATUS, "attempt 1/3")
        window.command("Carvit: Cancel Running Fixes")
        window.see(STATUS, "cancelled")
    assert window.text() == TEXT


def test_a_review_opens_in_the_diff_editor_and_is_applied_on_request(window):
    text, after = 'print("a".format(b=int.real))\n', 'print("a".format())\n'
    window.open("review.py", text)
    window.quick_fix(GUARDED)
    window.see(STATUS, "F522 review")
    window.quick_fix("Show the unverified diff")
    window.see(".tab.active", "review.py (unverified fix)")
    window.shows(text, ".editor.original .view-line")
    window.shows(after, ".editor.modified .view-line")

    window.click(".tab.active .codicon-close")
    window.shows(text)
    window.click(STATUS)
    window.click(CHOICES, "review.py:1")
    window.click(CHOICES, "Apply the unverified fix")
    window.shows(after)
    window.see(STATUS, "F522 applied")


@pytest.mark.parametrize(
    ("name", "settings", "saved"),
    [
        ("format", {"editor.formatOnSave": True}, "import os\n\nx = [1, 2]\n"),
        ("fix", {"editor.formatOnSave": True, "carvit.onSave.fix": True}, "x = [1, 2]\n"),
        ("fix_all", {"editor.codeActionsOnSave": {"source.fixAll.carvit": "explicit"}}, "x=[1,2]\n"),
    ],
)
def test_saving(window, model, name, settings, saved):
    file, text = window.root / f"save_{name}.py", "import os\nx=[1,2]\n"
    window.open(file.name, text)
    window.see(".editor-instance .squiggly-warning")
    with configured(window, settings | {"carvit.onSave.removeUnused": name != "format"}):
        window.do("press", "Control+S")
        window.until(file.read_text, saved.__eq__)
    assert not model.requests


def test_fix_file_works_after_a_restart(window, session):
    runs = session.programs["environment"]
    before = runs.read_text()
    window.open("whole.py", "import os\nimport re\n\nprint(1)\n")
    window.command("Carvit: Restart Server")
    window.until(runs.read_text, before.__ne__)
    window.command("Carvit: Fix File")
    window.until(lambda: window.text().strip(), "print(1)".__eq__)
    window.see(STATUS, "accepted")
    window.command("Carvit: Show Log")
    window.see(".output-view .view-line", "Starting")
    window.command("View: Toggle Panel Visibility")


def test_a_repair_and_its_receipt(window, model):
    model.answers, tail = [GOOD], "print('```\\n<h1>big</h1> [a](command:b)')\n"
    window.open("grades.py", AVERAGE + tail)
    window.command("Carvit: Repair File")
    window.shows(REPAIRED + tail)

    def list_verdicts():  # The edit arrives before its verdict does.
        window.do("press", "Escape")
        window.click(STATUS)

    window.see(CHOICES, "Repair accepted", nudge=list_verdicts)
    window.click(CHOICES, "Repair accepted")
    window.click(CHOICES, "Show the receipt")
    window.until(lambda: window.do("frames", ".markdown-body h3"), lambda titles: "The run, after" in titles)
    assert any("<h1>big</h1> [a](command:b)" in text for text in window.do("frames", ".markdown-body pre"))
    assert window.do("frames", ".markdown-body :is(h1, a)") == ["Repair of grades.py: accepted"]


def test_picking_a_model_shows_names_as_text_and_takes_effect(window, model):
    window.open("picked.py", TEXT, line=5)
    with configured(window, {"carvit.model.name": MODELS[0]}):
        window.command("Carvit: Pick an Installed Model")
        assert window.see(f"{CHOICES} .label-name", "command:b").replace("\u200b", "") == MODELS[1]
        window.click(CHOICES, "command:b")
        window.see(STATUS, "command:b", attribute="aria-label")
        window.quick_fix(AI)
        window.shows(FIXED)
    assert model.requests[0]["model"] == MODELS[1]


@pytest.mark.parametrize(
    ("program", "message"), [("nowhere/carvit-lsp", "carvit.server.path names no program"), ("false", "did not start")]
)
def test_a_missing_or_broken_server_is_reported_and_replaced_once_the_setting_is_mended(window, program, message):
    window.open(f"{Path(program).name}.py", TEXT)
    with configured(window, {"carvit.server.path": program}):
        assert "stopped" in window.see(STATUS, message, attribute="aria-label")
    window.see(STATUS, "idle")
    window.see(".editor-instance .squiggly-warning")


def notebook(*sources):
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    cells = [cell | {"source": source} for source in sources]
    metadata = {"language_info": {"name": "python"}}
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4})


def test_a_notebook_is_judged_as_a_whole(window):
    window.open("cells.ipynb", notebook("import os\nimport re", "%time print(1)", 're.compile("a")'))
    window.see(".notebook-editor .squiggly-warning")
    window.command("Carvit: Fix File")
    window.shows('import re\n%time print(1)\nre.compile("a")', CELL_LINES)


def test_a_notebook_is_fixed_on_save(window):
    window.open("saved.ipynb", notebook("import os\nimport re", 're.compile("a")'))
    window.see(".notebook-editor .squiggly-warning")
    actions = {"notebook.source.fixAll.carvit": "explicit"}
    with configured(window, {"notebook.codeActionsOnSave": actions, "carvit.onSave.removeUnused": True}):
        window.do("press", "Control+S")
        saved = window.until((window.root / "saved.ipynb").read_text, lambda text: text and "import os" not in text)
    assert ["".join(cell["source"]).strip() for cell in json.loads(saved)["cells"]] == ["import re", 're.compile("a")']


def test_a_notebooks_review_opens_in_the_diff_editor(window):
    def open_menu():
        window.do("press", "Escape")
        window.click(CELL_LINES, "print")
        window.do("press", "Control+.")

    window.open("review.ipynb", notebook("x = 1", 'print("a".format(b=int.real), x)'))
    window.see(".notebook-editor .squiggly-warning")
    for title in GUARDED, "Show the unverified diff":
        window.see(ACTIONS, title, nudge=open_menu)
        window.click(ACTIONS, title)
        window.see(STATUS, "F522 review")
    window.see(".editor.original .view-line", 'print("a".format(b=int.real), x)')
    window.see(".editor.modified .view-line", 'print("a".format(), x)')
