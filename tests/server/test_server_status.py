import pytest
from lsp_client import AI, APPLY, FIX_ALL, GUARDED
from scripted_model import ScriptedModel, no_server

pytest_plugins = ["lsp_client"]

CALL = "import re\n\n\ndef check(text):\n    parsed = re.compile(text)\n    return True\n"
DROP_CALL, KEEP_CALL = [{"line": 5, "replace": ""}], [{"line": 5, "replace": "    re.compile(text)"}]


def hover(editor, uri, line, character):
    params = {"textDocument": {"uri": uri}, "position": {"line": line, "character": character}}
    return editor.request("textDocument/hover", params)


def test_a_verdict_lists_every_attempt(editor):
    with ScriptedModel([DROP_CALL, KEEP_CALL], models=["mine"]) as model:
        editor.configure(model={"url": model.url, "name": "mine"})
        uri = editor.open(editor.root / "a.py", CALL)
        assert editor.sent("carvit/status")[-1]["model"] == {"name": "mine", "state": "unknown"}
        outcome = editor.run(uri, AI, 4)
    verdict = outcome["verdict"]
    assert outcome["model"] == {"name": "mine", "state": "ready"}
    assert [verdict[key] for key in ("uri", "code", "line", "status", "via")] == [uri, "F841", 5, "accepted", "model"]
    assert (verdict["before"], verdict["after"]) == (CALL, editor.texts[uri])
    assert "-    parsed = re.compile(text)\n+    re.compile(text)\n" in verdict["diff"]
    refused, accepted = verdict["attempts"]
    assert (refused["verdict"], accepted["verdict"]) == ("rejected", "accepted")
    assert refused["guard"] and "re.compile" in refused["note"]
    attempts = [status["attempt"] for status in editor.sent("carvit/status") if status["attempt"]]
    assert attempts == [{"number": 1, "limit": 3}, {"number": 2, "limit": 3}]


def test_a_rejected_patch_has_a_diff_and_no_text_to_apply_and_hover_explains_its_guard(editor):
    with ScriptedModel([DROP_CALL]) as model:
        editor.configure(model={"url": model.url}, maxAttempts=1)
        uri = editor.open(editor.root / "a.py", CALL)
        assert hover(editor, uri, 4, 6) is None
        verdict = editor.run(uri, AI, 4)["verdict"]
    assert (verdict["status"], verdict["after"], "-    parsed" in verdict["diff"]) == ("rejected", None, True)
    note, guard, explanation = hover(editor, uri, 4, 6)["contents"]["value"].split("\n\n", 2)
    assert ("re.compile" in note, verdict["guard"] in guard, bool(explanation)) == (True, True, True)
    assert hover(editor, uri, 0, 0) is None


def test_an_unverified_fix_stays_a_review(editor):
    uri = editor.open(editor.root / "a.py", 'print("a".format(b=int.real))\n')
    verdict = editor.run(uri, GUARDED)["verdict"]
    assert (verdict["status"], verdict["after"]) == ("review", 'print("a".format())\n')
    assert editor.actions(uri)[APPLY]["command"]["arguments"] == [{"uri": uri, "finding": verdict["finding"]}]
    outcome = editor.run(uri, APPLY)
    assert (outcome["state"], outcome["verdict"]["status"]) == ("applied", "review")


def test_fix_all_has_one_verdict(editor):
    uri = editor.open(editor.root / "a.py", "import os\n" + CALL)
    verdict = editor.run(uri, FIX_ALL)["verdict"]
    assert (verdict["status"], verdict["code"], verdict["after"]) == ("accepted", None, editor.texts[uri])
    assert [attempt["verdict"] for attempt in verdict["attempts"]] == ["accepted", "accepted"]


@pytest.mark.parametrize(("name", "state"), [("small", "ready"), ("absent", "unavailable")])
def test_models_are_listed(editor, name, state):
    with ScriptedModel([""], models=["large", "small"]) as model:
        editor.configure(model={"url": model.url, "name": name})
        for arguments in ([], [{"uri": editor.root.as_uri()}], [{"uri": (editor.root / "a.py").as_uri()}]):
            assert editor.execute("carvit.listModels", *arguments) == ["large", "small"]
    assert editor.sent("carvit/status")[-1]["model"] == {"name": name, "state": state}
    assert model.requests == []


def test_listing_without_a_model_server_fails_with_the_cure(editor):
    with no_server() as url:
        editor.configure(model={"url": url})
        error = editor.respond_to("workspace/executeCommand", {"command": "carvit.listModels"})["error"]
    assert (error["code"], "ollama serve" in error["message"]) == (-32803, True)
    assert editor.sent("carvit/status")[-1]["model"]["state"] == "unavailable"
