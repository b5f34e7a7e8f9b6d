import asyncio
import os
import sys

from cli_runner import RULES, carvit
from mcp import Client, StdioServerParameters
from scripted_model import ScriptedModel
from systems import IS_WINDOWS

TEXT = 'import os\nimport re\n\n\ndef f():\n    """Doc."""\n    return log(30)\n\n\ndef log(x):\n    return x\n'


def test_the_sdks_client_against_the_server(project):
    files = {"pyproject.toml": RULES, "m.py": TEXT, "user.py": "from m import re\n\nprint(re)\n", ".git/h.py": TEXT}
    top = project({"out.py": TEXT} | {f"root/{name}": text for name, text in files.items()})
    root = top / "root"
    if not IS_WINDOWS:
        (root / "link.py").symlink_to("../out.py")
    command = ["-m", "carvit_lsp", "mcp", "--root", str(root)]
    noise = []

    async def notice(message):
        noise.extend([message] if isinstance(message, Exception) else [])

    async def talk():
        server = StdioServerParameters(command=sys.executable, args=command, env=dict(os.environ))
        async with Client(server, message_handler=notice) as client:

            async def ask(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                return result.content[0].text if result.is_error else result.structured_content

            tools = {tool.name: tool.annotations.read_only_hint for tool in (await client.list_tools()).tools}
            readers = ("list_findings", "judge_patch", "judge_edit", "judge_refactor")
            assert tools == {**dict.fromkeys(readers, True), "fix_findings": False}

            found = (await ask("list_findings"))["findings"]
            assert [(f["path"], f["line"], f["code"]) for f in found] == [("m.py", 1, "F401"), ("m.py", 2, "F401")]

            assert (await ask("judge_patch", path="m.py", patch=[{"line": 1, "replace": ""}]))["verdict"] == "accepted"
            assert "user.py:1" in (await ask("judge_patch", path="m.py", patch=[{"line": 2, "replace": ""}]))["note"]
            assert (await ask("judge_patch", path="m.py", patch=[{"line": 99}]))["guard"] == "patch"
            sly = TEXT.replace("import os\n", "").replace("30", "3")
            assert (await ask("judge_patch", path="m.py", after=sly))["verdict"] == "rejected"
            parts = (await ask("judge_refactor", path="m.py", after=TEXT.replace("30", "29 + 1")))["parts"]
            assert [part["status"] for part in parts] == ["proved"]
            assert "either" in await ask("judge_patch", path="m.py")

            assert (await ask("judge_edit", path="m.py", after=sly))["verdict"] == "accepted"
            bare = TEXT.replace('    """Doc."""\n', "")
            assert 'removes=["f.__doc__"]' in (await ask("judge_edit", path="m.py", after=bare))["note"]
            assert (await ask("judge_edit", path="m.py", after=bare, removes=["f.__doc__"]))["verdict"] == "accepted"

            for path in ("../out.py", str(top / "out.py"), ".git/h.py", *["link.py"] * (not IS_WINDOWS)):
                for tool in tools:
                    answer = await ask(tool, path=path, **({"after": "x = 1\n"} if "judge" in tool else {}))
                    assert "outside the root" in answer or "`.git`" in answer

            assert "-import os" in (await ask("fix_findings", diff=True))["files"][0]["diff"]
            assert (root / "m.py").read_text() == TEXT
            assert (await ask("fix_findings"))["wrote"]

    asyncio.run(talk())
    assert "import os" not in (root / "m.py").read_text() and "import re" in (root / "m.py").read_text()
    assert (top / "out.py").read_text() == TEXT and not noise
    assert carvit(root, "undo").exit_code == 0 and (root / "m.py").read_text() == TEXT


def test_a_cancelled_call_stops_the_model_and_writes_nothing(project):
    root = project({"pyproject.toml": RULES, "m.py": TEXT})
    command = ["-m", "carvit_lsp", "mcp", "--root", str(root), "--proposer", "model"]

    async def talk(model):
        variables = os.environ | {"CARVIT_MODEL_URL": model.url}
        async with Client(StdioServerParameters(command=sys.executable, args=command, env=variables)) as client:
            call = asyncio.create_task(client.call_tool("fix_findings", {}))
            assert await asyncio.to_thread(model.asked.wait, 60)
            call.cancel()
            assert await asyncio.to_thread(model.disconnected.wait, 60)
            assert len((await client.call_tool("list_findings", {})).structured_content["findings"]) == 2

    with ScriptedModel([[{"line": 1, "replace": ""}]], delay=100) as model:
        asyncio.run(talk(model))
    assert (root / "m.py").read_text() == TEXT
