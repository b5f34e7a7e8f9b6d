import json
import os
import select
import signal
import subprocess
import sys
import time

import llm
import pytest
from cli_runner import RULES, carvit
from real_editor import PATIENCE, REPOSITORY
from scripted_model import Reply, ScriptedModel, no_server
from systems import posix_only

from carvit_lsp import CarvitError
from carvit_lsp.agent import CodingAgent, plugin
from carvit_lsp.agent.approval import is_allowed
from carvit_lsp.models import estimated_tokens
from carvit_lsp.system.config import user_file

STATS = 'def mean(values):\n    """The average; 0 if there is none."""\n    return sum(values) / len(values)\n'
TEST = "from stats import mean\n\n\ndef test_empty():\n    assert mean([]) == 0\n"
FILES = {"pyproject.toml": RULES, "stats.py": STATS, "test_stats.py": TEST, "lint.py": "import os\n"}
CHECK = {"verify": 'python -c "import stats; stats.mean([])"', "sandbox": "process"}


def call(tool, **arguments):
    return {"call": {"tool": tool, **arguments}}


MEND = call("edit_file", path="stats.py", old_string="len(values)", new_string="len(values) if values else 0")
CARELESS = call("write_file", path="stats.py", content="def mean(values):\n    return 0\n")
READ = call("read_file", path="stats.py")
TOUCH = call("execute_command", command="touch made")
DONE = call("finish", answer="All is well.")
WRITES = [MEND, call("write_file", path="new.txt", content=""), call("fix_findings", path="lint.py"), TOUCH]


class Native(llm.Model):
    """A scripted model with tool calling of its own. An exception in the script is raised."""

    model_id = "scripted"
    supports_tools = True

    def __init__(self, *script):
        self.script = script
        self.prompts = []

    def execute(self, prompt, stream, response, conversation):
        step = self.script[min(len(self.prompts), len(self.script) - 1)]
        self.prompts.append(prompt)
        if isinstance(step, BaseException):
            raise step
        arguments = dict(step["call"])
        if not self.supports_tools:
            yield f"Here:\n```json\n{json.dumps(step)}\n```"
        elif (name := arguments.pop("tool")) == "finish":
            yield arguments["answer"]
        else:
            response.add_tool_call(llm.ToolCall(name, arguments))

    @property
    def results(self):
        return [result.output for prompt in self.prompts for result in prompt.tool_results]


class Screen:
    """A program on a terminal."""

    def __init__(self, root, *arguments, **variables):
        self.terminal, far = os.openpty()
        environment = os.environ | {"NO_COLOR": "1", "COLUMNS": "200", "PYTHONPATH": str(REPOSITORY), **variables}
        command = [sys.executable, *arguments]
        self.process = subprocess.Popen(
            command,
            cwd=root,
            env=environment,
            stdin=far,
            stdout=far,
            stderr=far,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        os.close(far)
        self.unread = ""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.terminal)

    def answer(self, words, keys=""):
        deadline = time.monotonic() + PATIENCE
        while words not in self.unread:
            assert time.monotonic() < deadline, self.unread
            if select.select([self.terminal], [], [], 0.1)[0]:
                self.unread += os.read(self.terminal, 65536).decode()
        shown, _, self.unread = self.unread.partition(words)
        os.write(self.terminal, keys.encode())
        return shown


@pytest.fixture
def root(project):
    return project(FILES)


def untouched(root):
    return {file.name: file.read_text() for file in root.iterdir()} == FILES


def test_a_run_repairs_a_failing_test_is_refused_once_and_ends_with_a_receipt(root):
    with ScriptedModel([call("execute_command", command="python -m pytest -q"), READ, CARELESS, MEND, DONE]) as model:
        flags = ["--yolo", "--verify=python -m pytest -q", "--sandbox=process", "--output-format=json"]
        done = carvit(root, "agent", "Make the test pass.", *flags, url=model.url)
    result = json.loads(done.stdout)
    told = [request["messages"][-1]["content"] for request in model.requests]
    assert "ZeroDivisionError" in told[1] and "Refused [definitions]" in told[3]
    assert (done.exit_code, result["answer"], result["changed_files"]) == (0, "All is well.", ["stats.py"])
    assert [verdict["verdict"] for verdict in result["verdicts"]] == ["rejected", "accepted"]
    assert [receipt["tests"] for receipt in result["receipts"]] == [{"test_stats.py::test_empty": "passed"}]
    assert carvit(root, "undo").exit_code == 0 and (root / "stats.py").read_text() == STATS


def test_a_failed_verification_goes_back_to_the_model(root):
    model = Native(DONE, MEND, DONE)
    result = CodingAgent(model=model, root=root, approve=True, **CHECK).run("Mend it.")
    assert "ZeroDivisionError" in model.prompts[1].prompt
    assert result.success and [receipt.success for receipt in result.receipts] == [False, True]


def test_no_success_without_a_passing_receipt_of_the_final_state(root):
    passing = call("execute_command", command=CHECK["verify"])
    unmend = call("edit_file", path="stats.py", old_string=" if values else 0", new_string="")
    result = CodingAgent(Native(MEND, passing, unmend, DONE), root, True, **CHECK).run("Mend it.")
    assert (result.status, result.exit_code, result.changed_files) == ("unverified", 1, [])
    assert "All is well" not in result.answer and len(result.receipts) == 3


def test_the_step_limit_and_the_next_task(root):
    model = Native(READ, READ, DONE)
    agent = CodingAgent(model, root, max_steps=2)
    assert (agent.run("Look.").status, len(model.prompts)) == ("step-limit", 2)
    assert agent.run("Go on.").success
    assert [m.role for m in model.prompts[-1].messages] == ["system", "user", *["assistant", "tool"] * 2, "user"]


@pytest.mark.parametrize(("error", "code"), [(KeyboardInterrupt(), 130), (llm.ModelError("No key."), 2)])
def test_a_run_that_is_cut_short_still_names_its_changes(root, error, code):
    result = CodingAgent(Native(MEND, error), root, True).run("Mend it.")
    assert (result.success, result.exit_code, result.changed_files) == (False, code, ["stats.py"])


@pytest.mark.parametrize("approve", [None, False, lambda request: False])
def test_without_approval_nothing_is_written_or_run(root, approve):
    model = Native(READ, *WRITES, DONE)
    result = CodingAgent(model, root, approve).run("Mend it.")
    assert "def mean" in model.results[0] and all(text.startswith("Not approved") for text in model.results[1:])
    assert untouched(root) and len(result.declined) == 4


@posix_only
def test_approval_sees_each_diff_and_command_but_no_refused_edit(root):
    seen = []
    result = CodingAgent(Native(CARELESS, *WRITES, DONE), root, lambda r: seen.append(r) or True).run("Mend it.")
    assert [request.tool for request in seen] == ["edit_file", "write_file", "fix_findings", "execute_command"]
    assert "else 0" in seen[0].diff and "-import os" in seen[2].diff and seen[3].command == "touch made"
    assert result.changed_files == ["lint.py", "made", "new.txt", "stats.py"]


def test_a_file_that_changes_while_the_user_decides_is_not_overwritten(root):
    model = Native(MEND, DONE)
    CodingAgent(model, root, lambda request: (root / "stats.py").write_text("mine = 1\n")).run("Mend it.")
    assert "changed" in model.results[0] and (root / "stats.py").read_text() == "mine = 1\n"


@posix_only
def test_allow_approves_matching_commands_only(root):
    script = [MEND, call("execute_command", command="touch a; touch b"), TOUCH, DONE]
    with ScriptedModel(script) as model:
        done = carvit(root, "agent", "Go.", "--allow", "touch*", "--allow", "edit*", stdin="y\ny\n", url=model.url)
    assert "Changed: made." in done.stdout and "Calls not approved: 2" in done.stdout


@pytest.mark.parametrize(
    "rest",
    [
        *(
            f" -q{link} touch x"
            for link in (";", " &&", " ||", " |", " &", "\n", "\r", " >", " >>", " <", " 2>", "\\\n")
        ),
        *(" $(touch x)", " `touch x`", ' "$(touch x)"', ' "`touch x`"', " <(touch x)", " ${x:=y}", " <<E", " $'\\n'"),
        *(" \\'; touch x; \\'", ' "\'"; touch x; "\'"', ' "\\""; touch x', " #'\ntouch x\n'", " 'open", "\0"),
        *("=1 touch x", "/../touch x", "() { touch x }", "\u2028touch x"),
    ],
)
def test_an_allowed_command_cannot_carry_another(rest):
    assert not is_allowed(f"pytest{rest}", "pytest*")


@pytest.mark.parametrize(
    "rest",
    [
        "",
        " -q tests/test_é.py::test_a[1]",
        *(pytest.param(each, marks=posix_only) for each in (' -k "a and (b or c)" --tb=short', " 'a b' *.py")),
    ],
)
def test_an_allowed_command_may_have_arguments(rest):
    assert is_allowed(f"pytest{rest}", "pytest*") and not is_allowed(f"sudo pytest{rest}", "pytest*")


@posix_only
def test_a_session_on_a_terminal(root):
    sly = call("execute_command", command="touch made #\x1b[2K\rls")
    with (
        ScriptedModel([MEND, sly, DONE, READ, DONE]) as model,
        Screen(root, "-m", "carvit_lsp", "agent", CARVIT_MODEL_URL=model.url) as screen,
    ):
        screen.answer("> ", "Mend it.\n")
        assert "+    return sum(values) / len(values) if values else 0" in screen.answer("[y/N] ", "y\n")
        assert "#\\x1b[2K\\r" in screen.answer("[y/N] ", "\n")
        assert "Changed: stats.py." in screen.answer("\n> ", "And again.\n")
        screen.answer("\n> ", "\x04")
        assert screen.process.wait(PATIENCE) == 0
    assert "Mend it." in json.dumps(model.requests[-1]["messages"]) and not (root / "made").exists()


@posix_only
def test_ctrl_c_stops_a_command_and_keeps_the_undo(root):
    with (
        ScriptedModel([MEND, call("execute_command", command="touch made; sleep 60")]) as model,
        Screen(root, "-m", "carvit_lsp", "agent", "Go.", "--yolo", CARVIT_MODEL_URL=model.url) as screen,
    ):
        screen.answer("sleep 60")
        deadline = time.monotonic() + PATIENCE
        while not (root / "made").exists() and time.monotonic() < deadline:
            time.sleep(0.05)
        screen.process.send_signal(signal.SIGINT)
        assert "Changed: made, stats.py." in screen.answer("Interrupted")
        assert screen.process.wait(PATIENCE) == 130
    assert carvit(root, "undo").exit_code == 0 and untouched(root)


@posix_only
def test_the_plugin_asks_too(root):
    asking = plugin.CodingTools(str(root), allow=["ls*"])
    assert asking.write_file("new.txt", "").startswith("Not approved") and untouched(root)
    assert "stats.py" in asking.execute_command("ls")
    assert asking._config == {"root": str(root), "yolo": False, "allow": ["ls*"]}
    assert plugin.CodingTools(str(root), yolo=True).write_file("stats.py", "").startswith("Refused")


@posix_only
def test_llm_finds_the_plugin_and_asks_on_the_terminal(root, tmp_path_factory):
    home = tmp_path_factory.mktemp("llm")
    request = {"id": "1", "type": "function", "function": {"name": "CodingTools_execute_command"}}
    request["function"]["arguments"] = '{"command": "touch made"}'
    messages = [{"content": None, "tool_calls": [request]}, {"content": "Made it."}]
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    with ScriptedModel([Reply({"choices": [{"message": m}], "usage": usage}) for m in messages]) as model:
        for reply in model.answers:
            reply.headers["Content-Type"] = "application/json"
        entry = {"model_id": "own", "model_name": "own", "api_base": f"{model.url}/v1", "supports_tools": True}
        (home / "extra-openai-models.yaml").write_text(json.dumps([entry]))
        arguments = ["-m", "llm", "-m", "own", "--no-stream", "-T", "CodingTools", "Go."]
        with Screen(root, *arguments, LLM_USER_PATH=str(home), NO_PROXY="127.0.0.1") as screen:
            assert "touch made" in screen.answer("[y/N] ", "y\n")
            screen.answer("Made it.")
            assert screen.process.wait(PATIENCE) == 0
    assert (root / "made").exists()


@pytest.mark.parametrize("supports_schema", [False, True])
def test_an_llm_model_without_tools_is_driven_by_json(root, supports_schema):
    model = Native(MEND, DONE)
    model.supports_tools, model.supports_schema = False, supports_schema
    assert CodingAgent(model, root, True).run("Mend it.").changed_files == ["stats.py"]
    assert "Result of edit_file" in model.prompts[1].prompt and bool(model.prompts[0].schema) == supports_schema


def test_bad_answers_go_back_to_the_model(root):
    script = ["Sure!", call("fly"), call("read_file"), READ, READ, DONE]
    with ScriptedModel(script) as model:
        assert CodingAgent(root=root, **{"model.url": model.url}).run("Look.").steps == 6
    told = [request["messages"][-1]["content"] for request in model.requests[1:]]
    assert "not a tool call" in told[0] and "does not exist" in told[1] and "`path`: missing" in told[2]
    offered = ["read_file" in json.dumps(request["format"]) for request in model.requests]
    assert offered == [True] * 5 + [False]


def test_a_long_talk_stays_within_the_context(project):
    root = project({f"{n}.txt": f"línea {n}\n" * 3000 for n in range(12)})
    with ScriptedModel([*(call("read_file", path=f"{n}.txt") for n in range(12)), DONE]) as model:
        assert CodingAgent(root=root, **{"model.url": model.url}).run("The task.").success
    for number, request in enumerate(model.requests[1:]):
        texts = [message["content"] for message in request["messages"]]
        assert estimated_tokens(*texts) + request["options"]["num_predict"] <= 4096
        assert request["options"]["num_predict"] >= 1000
        assert texts[1].startswith("The task.") and f"línea {number}\n" in texts[-1]


def test_the_project_cannot_choose_the_address_or_the_command(project):
    with ScriptedModel([DONE]) as theirs, no_server() as url:
        root = project({"pyproject.toml": f'[tool.carvit]\nverify = "ls"\nmodel.url = "{theirs.url}"\n'})
        user_file().parent.mkdir()
        user_file().write_text(f'model.url = "{url}"\n')
        done = carvit(root, "agent", "Go.")
    assert done.exit_code == 2 and url in done.stdout and "Ignored model.url, verify" in done.stderr
    assert not theirs.calls


def test_bad_arguments(root, monkeypatch):
    monkeypatch.setenv("LLM_USER_PATH", str(root / "llm"))
    for arguments in ({"model": "no-such-model"}, {"root": root / "nope"}, {"approve": "no"}, {"max_steps": 0}):
        with pytest.raises(CarvitError):
            CodingAgent(**{"model": Native(DONE), "root": root} | arguments)
    with pytest.raises(CarvitError, match="empty"):
        CodingAgent(Native(DONE), root).run(" ")


def test_the_model_gets_the_failing_output_without_asking(root):
    model = Native(MEND, DONE)
    result = CodingAgent(model=model, root=root, approve=True, **CHECK).run("Mend it.")
    assert "ZeroDivisionError" in model.prompts[0].prompt
    assert [receipt.success for receipt in result.receipts] == [True]


def test_a_small_model_is_briefed_and_writes_one_function(project):
    code = "def mean(values):\n    return sum(values) / len(values) if values else 0"
    with ScriptedModel([call("write_function", path="stats.py", code=code), DONE]) as model:
        root = project(FILES)
        result = CodingAgent(None, root, True, **CHECK, **{"model.url": model.url}).run("Mend stats.py.")
    opening = model.requests[0]["messages"][1]["content"]
    assert ("ZeroDivisionError" in opening, STATS in opening) == (True, True)
    assert (result.status, "tests too" in result.note) == ("done", False)
    assert (root / "stats.py").read_text() == STATS.replace("len(values)", "len(values) if values else 0")


def test_a_pass_after_a_change_to_the_tests_says_so(project):
    weaken = call("edit_file", path="test_stats.py", old_string="== 0", new_string="is not None")
    result = CodingAgent(Native(MEND, weaken, DONE), project(FILES), True, **CHECK).run("Mend it.")
    assert result.note.endswith("The model changed tests too, so read test_stats.py.")


def test_a_model_that_repeats_itself_after_a_pass_can_only_finish(project):
    write = call("write_function", path="stats.py", code="def mean(values): return sum(values) / (len(values) or 1)")
    with ScriptedModel([write, write, DONE]) as model:
        CodingAgent(None, project(FILES), True, **CHECK, **{"model.url": model.url}).run("Mend stats.py.")
    assert ["write_function" in json.dumps(asked["format"]) for asked in model.requests] == [True, True, False]
