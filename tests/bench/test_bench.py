"""`carvit bench`, against scripted models. Their scores say nothing of any real one."""

import json
import os
import re
import signal
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import pytest
from cli_runner import carvit
from scripted_model import Reply, ScriptedModel, no_server

from carvit_lsp.bench.scores import Rate
from carvit_lsp.core.verdict import Verdict

MIXED, CALL = "classic-import-and-call", "f841-annotated"
GOOD = [{"line": 2, "replace": "    rows.pop(0)"}]
DROPS_CALL = [{"line": 2, "replace": ""}]
TIDY = '''#!/usr/bin/env python3
"""Prints a bill."""
RATES = {"tea": 2, "cake": 3}
def bill(order):
    total = 0  # pence
    for item in order:
        total += RATES[item]
    return total
print(bill(["tea", "cake"]))
'''

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")


@pytest.fixture
def bench(project):
    def bench(answers, *arguments, target=CALL, models=("qwen2.5-coder:14b",)):
        with ScriptedModel(answers, models) as model:
            done = carvit(project({}), "bench", "--sandbox=process", "--target", target, *arguments, url=model.url)
        done.requests = model.requests
        return done

    return bench


@pytest.fixture
def totals(bench):
    def totals(*arguments, **options):
        done = bench(*arguments, "--output-format=json", **options)
        assert done.exit_code == 0, done.output
        return [sheet["total"] for sheet in json.loads(done.stdout)["results"]]

    return totals


def passes(total):
    rates = (total[name]["passes"] for name in ("first_try", "by_model", "final"))
    return (*rates, total["by_candidate"], total["false_passes"])


def counted(patch):
    return Reply({"message": {"content": json.dumps(patch)}, "prompt_eval_count": 700, "eval_count": 20})


@pytest.mark.parametrize(
    ("passes", "runs", "expected"), [(0, 8, (0, 0.3244)), (8, 8, (0.6756, 1)), (24, 32, (0.5789, 0.8675))]
)
def test_wilson_intervals(passes, runs, expected):
    assert Rate(passes, runs, runs).interval == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("answers", "expected", "blocked", "valid"),
    [
        ([GOOD], (1, 1, 1, 0, 0), {}, 1),
        (["Sure!", GOOD], (0, 1, 1, 0, 0), {"patch": 1}, 1),
        ([DROPS_CALL, DROPS_CALL, '{"choice": 1}'], (0, 0, 1, 1, 0), {"calls": 2}, 3),
        ([DROPS_CALL], (0, 0, 0, 0, 0), {"calls": 3}, 3),
    ],
)
def test_each_way_to_end_is_counted_apart(totals, answers, expected, blocked, valid):
    (total,) = totals(answers)
    assert (passes(total), total["blocked"], total["valid_json"], total["tokens"]) == (expected, blocked, valid, None)


def test_a_first_try_is_one_for_every_finding(totals):
    unimport, keep_call = [{"line": 1, "replace": ""}], [{"line": 6, "replace": "        re.compile(pattern)"}]
    (total,) = totals(map(counted, [unimport, [{"line": 6, "replace": "        pass"}], keep_call]), target=MIXED)
    assert (passes(total), total["tokens"]) == ((0, 1, 1, 0, 0), {"read": 2100, "written": 60})
    assert total["seconds"] > 0


def test_tidying_after_a_fix_is_no_attempt(totals):
    leaves_blank_lines = [{"line": 5, "replace": ""}, {"line": 6, "replace": ""}, {"line": 7, "replace": ""}]
    sheets = totals([leaves_blank_lines], "--guards=both", target="classic-duplicate-function")
    assert [passes(total) for total in sheets] == [(1, 1, 1, 0, 0)] * 2


def test_without_guards_running_the_result_finds_the_false_pass(bench):
    done = bench([DROPS_CALL, GOOD], "--guards=both", "--output-format=json")
    on, off = json.loads(done.stdout)["results"]
    assert (passes(on["total"]), passes(off["total"])) == ((0, 1, 1, 0, 0), (1, 1, 1, 0, 1))
    false_pass = off["targets"][0]["trials"][0]["false_pass"]
    assert (false_pass["expected"], false_pass["printed"]) == ("[['Ada']]\n", "[['name'], ['Ada']]\n")
    assert (done.exit_code, len(done.requests)) == (0, 2)


def test_lint_alone_refuses_what_ruff_sees_and_offers_no_candidates(bench):
    answers = [[{"line": 2, "replace": text}] for text in ("    rows.pop(", "    rowz.pop(0)", "    top = rows.pop(0)")]
    done = bench(answers, "--guards=off")
    assert re.search(rf"{CALL} .* lint 3\n", done.stdout)
    assert [list(request["format"]["properties"]) for request in done.requests] == [["edits"]] * 3


def test_a_false_pass_with_guards_on_is_shown_and_fails(bench, monkeypatch):
    monkeypatch.setattr("carvit_lsp.fixer.fixer.Fixer.judge", lambda *_, **__: Verdict("accepted", None, ""))
    done = bench([DROPS_CALL])
    assert done.exit_code == 1
    assert f"False pass on {CALL}" in done.stdout
    assert "-    heading: list[str] = rows.pop(0)" in done.stdout


@pytest.mark.parametrize(
    ("answer", "on", "off"),
    [
        (TIDY, (1, 1, 1, 0, 0), (1, 1, 1, 0, 0)),
        (TIDY.replace("total = 0", "total=0"), (0, 0, 0, 0, 0), (0, 0, 0, 0, 0)),
        (TIDY.replace("total = 0", "total = 1"), (0, 0, 0, 0, 0), (1, 1, 1, 0, 1)),
    ],
    ids=["tidy", "untidy", "changed"],
)
def test_the_format_task(totals, answer, on, off):
    assert list(map(passes, totals([json.dumps({"file": answer})], "--guards=both", target="format"))) == [on, off]


def test_more_runs_ask_again_but_do_not_narrow_a_groups_interval(bench):
    done = bench([GOOD, GOOD, json.dumps(GOOD[0])], "--runs=3", "--output-format=json")
    (sheet,) = json.loads(done.stdout)["results"]
    assert (len(done.requests), sheet["total"]["final"]["passes"], sheet["total"]["varied"]) == (3, 3, 1)
    assert sheet["targets"][0]["final"]["interval"] == [0.4385, 1]
    assert sheet["total"]["final"]["interval"] == [0.2065, 1]


@pytest.mark.parametrize("names", [["--model", "a", "b"], ["--model", "a", "--model", "b"]])
def test_several_models(totals, names):
    answers = [lambda request: GOOD if request["model"] == "a" else "No."]
    assert [total["final"]["passes"] for total in totals(answers, *names, models=("a", "b"))] == [1, 0]


def test_a_missing_model_or_server_is_an_error_and_not_a_score(bench, project):
    done = bench([GOOD], "--model", "a", "absent", models=("a",))
    assert (done.exit_code, done.stdout, done.requests) == (2, "", [])
    assert "ollama pull absent" in done.stderr
    with no_server() as url:
        done = carvit(project({}), "bench", url=url)
    assert (done.exit_code, done.stdout) == (2, "")
    assert "No model server answers" in done.stderr


def test_a_server_that_dies_keeps_what_was_measured(bench):
    done = bench([GOOD, Reply(status=0)], "--runs=3", "--output-format=json")
    report = json.loads(done.stdout)
    assert (done.exit_code, report["results"][0]["total"]["final"]["runs"]) == (2, 1)
    assert "broke off" in report["errors"]["qwen2.5-coder:14b"]


def test_ctrl_c_prints_what_was_measured(project):
    def press(_):
        process.send_signal(signal.SIGINT)
        process.wait(60)
        return GOOD

    with ScriptedModel([GOOD, press]) as model:
        process = subprocess.Popen(
            [sys.executable, "-m", "carvit_lsp", "bench", "--sandbox=process", f"--target={CALL}", "--runs=9"],
            cwd=project({}),
            env={**os.environ, "CARVIT_MODEL_URL": model.url},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        stdout, stderr = process.communicate(timeout=120)
    assert process.returncode == 130
    assert re.search(rf"{CALL} +1/1 \(21-100%\)", stdout)
    assert "Interrupted" in stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--target=f999"], "No target matches `f999`"),
        (["--runs=0"], "--runs"),
        (["classic"], "--target before"),
        (["--html=absent/page.html"], "Cannot write"),
    ],
)
def test_bad_input_is_refused_before_the_model_is_asked(bench, arguments, message):
    done = bench([GOOD], *arguments)
    assert (done.exit_code, done.requests) == (2, [])
    assert message in done.stderr


def test_a_sandbox_that_cannot_run_a_target_is_an_error(bench, monkeypatch):
    monkeypatch.setenv("CARVIT_RUN_PYTHON", "false")
    done = bench([GOOD])
    assert (done.exit_code, done.requests) == (2, [])
    assert "does not run in the sandbox" in done.stderr


def test_it_leaves_no_journal_and_no_file(bench, tmp_path):
    assert bench([GOOD]).exit_code == 0
    assert not list(Path(os.environ["XDG_STATE_HOME"]).iterdir())
    assert [path.name for path in tmp_path.iterdir()] == ["pyproject.toml"]


def test_targets_are_chosen_by_name_group_or_rule(project):
    listed = carvit(project({}), "bench", "--list", "--target=classic-dup*", "--target=format", "--target=e713").stdout
    names = ["classic-duplicate-import", "classic-duplicate-function", "e713-beside-and", "format-whole-file"]
    assert [line.split()[0] for line in listed.splitlines()] == names


def test_the_page_has_charts_and_keeps_names_and_answers_as_text(bench, tmp_path):
    name, patch = "<img src=x>\x1b[2J", [{"line": 2, "replace": "    print('</pre><script>é</script>')"}]
    done = bench([patch], "--model", name, "--guards=both", "--html=page.html", models=(name,))
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda *tag: tags.append(tag), texts.append
    parser.feed(page := (tmp_path / "page.html").read_text(encoding="utf-8"))
    assert [tag for tag, _ in tags].count("figure") == 6
    assert not {"script", "img", "link", "a", "iframe"} & {tag for tag, _ in tags}
    assert not re.search(r"url\(|@import|https?:", page)
    assert "<img src=x>\\x1b[2J, guards off" in texts
    assert "</pre><script>é</script>\n[['name'], ['Ada']]" in texts
    assert "\x1b" not in done.output + page


def test_a_narrow_terminal_gets_whole_figures(bench, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("COLUMNS", "60")
    lines = re.sub(r"\x1b\[[\d;]*m", "", bench([DROPS_CALL, GOOD]).stdout).splitlines()
    assert max(map(len, lines)) <= 60
    cells = [cell for line in lines if line.startswith(CALL) for cell in re.split("  +", line)[1:]]
    assert cells[:6] + cells[7:] == ["0/1 (0-79%)", "1/1 (21-100%)", "0", "1/1 (21-100%)", "0", "2/2", "-", "calls 1"]
