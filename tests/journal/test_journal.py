"""The journal's file: what it holds, its bound, its faults, and `carvit stats`."""

import dataclasses
import json
import os
import random
import sqlite3
import subprocess
import sys
import zlib
from contextlib import closing
from pathlib import Path

import pytest
from cli_runner import carvit
from journalled import ACCEPTED, count, result, write
from systems import IS_WINDOWS

from carvit_lsp.core.result import Attempt
from carvit_lsp.core.settings import JournalSettings, ModelSettings, Settings
from carvit_lsp.core.verdict import Verdict
from carvit_lsp.journal import Journal, writer
from carvit_lsp.journal.entries import unpacked
from carvit_lsp.journal.store import location, readable

SMALL = Settings(journal=JournalSettings(size=1))
REJECTED = Verdict("rejected", "calls", "Keep the call.")
WRITER = """
import itertools, os, pathlib, sys
sys.path.insert(0, sys.argv[1])
from journalled import Journal, Settings, result
journal = Journal(pathlib.Path.cwd(), Settings(), "editor")
for number in range(int(sys.argv[2])):
    journal.record(result(pathlib.Path(f"{n}.py"), os.urandom(int(sys.argv[3])).hex()) for n in range(5))
    assert journal.fault is None, journal.fault
    print(flush=True)
"""


def stats(root, *arguments):
    return json.loads(carvit(root, "stats", "--output-format=json", *arguments).stdout)


def outcomes():
    with readable() as store:
        rows = store.rows("SELECT text, details FROM entries")
        return [outcome for text, details in rows for outcome in unpacked(store.text(text), details)]


def start_writer(root, rounds, size):
    command = [sys.executable, "-c", WRITER, str(Path(__file__).parents[1]), str(rounds), str(size)]
    return subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE)


def test_an_attempt_is_stored_whole_for_the_user_alone(tmp_path):
    attempts = [Attempt("model", REJECTED, seconds=1.5, tokens=(90, 7)), Attempt("candidate", ACCEPTED, after="")]
    Journal(tmp_path, Settings(), "editor").record([result(tmp_path / "a.py", "import os # é\udc80\r\n", attempts)])
    (stored,) = outcomes()
    assert (stored["before"], stored["after"], stored["findings"][0]["code"]) == ("import os # é\udc80\r\n", "", "F401")
    assert stored["attempts"][0] == {**attempts[0].to_json(), "seconds": 1.5, "tokens": [90, 7]}
    assert IS_WINDOWS or location().stat().st_mode & 0o077 == location().parent.stat().st_mode & 0o077 == 0


def test_versions_of_a_text_come_back_and_take_little_room(tmp_path):
    chance = random.Random(1)
    lines, texts = [chance.randbytes(20).hex() + "\n" for _ in range(2000)], []
    for _ in range(300):
        texts.append("".join(lines))
        del lines[chance.randrange(len(lines))]
    texts += ["aa", "aaa", "a", ""]
    Journal(tmp_path, Settings(), "fix").record(
        result(tmp_path / "a.py", old, [Attempt("rules", ACCEPTED, after=new)])
        for old, new in zip(texts, [*texts[1:], "b"], strict=True)
    )
    assert [outcome["before"] for outcome in outcomes()] == texts
    assert [outcome["after"] for outcome in outcomes()] == [*texts[1:], "b"]
    assert location().stat().st_size < 3 * len(texts[0])


def test_nothing_is_created_when_off_or_when_there_is_nothing_to_store(project):
    root = project({})
    off = Journal(root, Settings(journal=JournalSettings(enabled=False)), "fix")
    off.record([result(root / "a.py")])
    off.judged(root / "a.py", "a", "b", REJECTED)
    write(off, root / "a.py", b"new")
    Journal(root, Settings(), "fix").record([result(root / "a.py", attempts=[])])
    assert "No attempts" in carvit(root, "stats").output
    assert carvit(root, "undo").exit_code == 1
    assert not location().parent.exists()


def test_importing_the_journal_does_not_import_sqlite():
    code = "import sys, carvit_lsp.journal; sys.exit('sqlite3' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_keys_stay_out(project, monkeypatch):
    key = 'sk-"quoted"-1234'
    root = project({"a.py": f"KEY = '{key}'\n"})
    journal = Journal(root, Settings(model=ModelSettings(api_key=key, url="http://me:pass-word@localhost")), "agent")
    journal.judged(root / "a.py", f"'{key}'", f"{key} pass-word", dataclasses.replace(ACCEPTED, note=key))
    write(journal, root / "a.py", b"")
    with readable() as store:
        blobs = store.rows("SELECT data FROM texts UNION SELECT details FROM entries")
    stored = location().read_bytes() + b"".join(zlib.decompress(blob) for (blob,) in blobs)
    assert b"-1234" not in stored and b"pass-word" not in stored and b"KEY = " in stored
    assert "model.api-key" in carvit(root, "undo").stderr
    monkeypatch.setenv("CARVIT_MODEL_API_KEY", key)
    assert carvit(root, "undo").exit_code == 0
    assert (root / "a.py").read_text() == f"KEY = '{key}'\n"


def test_processes_share_the_journal(tmp_path):
    for process in [start_writer(tmp_path, 10, 100) for _ in range(4)]:
        process.communicate(timeout=120)
        assert process.returncode == 0
    assert count("attempts") == 4 * 10 * 5


def test_a_kill_in_mid_write_loses_only_that_write(tmp_path):
    rollback = location().with_name(f"{location().name}-journal")
    while not rollback.exists():
        with start_writer(tmp_path, 1000, 50_000) as process:
            assert process.stdout.readline()
            while not rollback.exists():
                assert process.poll() is None
            process.kill()
    Journal(tmp_path, Settings(), "fix").record([result(tmp_path / "a.py")])
    with readable() as store:
        assert store.value("PRAGMA integrity_check") == "ok"
    assert len(outcomes()) % 5 == 1 < len(outcomes())


def test_the_file_stops_growing_and_keeps_the_newest(tmp_path):
    for number in range(150):
        journal, text = Journal(tmp_path, SMALL, "fix"), os.urandom(10_000).hex()
        journal.record([result(tmp_path / "a.py", text)])
        journal.wrote(tmp_path / "a.py", os.urandom(10_000), b"%d" % number)
        assert journal.fault is None
        assert location().stat().st_size <= 1_000_000
    assert outcomes()[-1]["before"] == text
    assert 20 < count("entries") == count("attempts") < 50
    assert count("runs") < 50


def later_version():
    with closing(sqlite3.connect(location())) as db:
        db.execute("PRAGMA user_version = 2")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [(later_version, "Upgrade Carvit"), (lambda: location().write_bytes(b"junk" * 2000), "Delete it")],
)
def test_a_later_or_damaged_journal_is_left_as_it_is(project, spoil, message):
    root = project({})
    journal = Journal(root, Settings(), "fix")
    journal.record([result(root / "a.py")])
    spoil()
    data = location().read_bytes()
    journal.record([result(root / "a.py")])
    write(journal, root / "a.py", b"new")
    assert message in journal.fault
    for command in (["stats"], ["undo"], ["stats", "--export=out.jsonl"]):
        done = carvit(root, *command)
        assert (done.exit_code, message in done.stderr) == (2, True)
    assert location().read_bytes() == data
    assert sorted(path.name for path in root.iterdir()) == ["a.py", "pyproject.toml"]


def test_a_locked_journal_is_waited_for_once_and_half_a_run_is_not_undone(project, monkeypatch):
    root = project({"a.py": "a", "b.py": "b"})
    journal = Journal(root, Settings(), "fix")
    write(journal, root / "a.py", b"new")
    with closing(sqlite3.connect(location())) as db:
        db.execute("BEGIN EXCLUSIVE")
        monkeypatch.setattr(writer, "_PATIENCE_SECONDS", 0.01)
        write(journal, root / "b.py", b"new")
        monkeypatch.setattr(writer, "_PATIENCE_SECONDS", 3600)
        journal.record([result(root / "a.py")])
    assert "locked" in journal.fault
    assert "cannot be undone" in carvit(root, "undo").stderr
    assert (root / "a.py").read_text() == (root / "b.py").read_text() == "new"


@pytest.mark.parametrize(("pragma", "message"), [("max_page_count = 1", "full"), ("query_only = 1", "readonly")])
def test_a_full_or_read_only_journal_is_only_a_fault(tmp_path, monkeypatch, pragma, message):
    journal, connect = Journal(tmp_path, Settings(), "fix"), sqlite3.connect
    journal.record([result(tmp_path / "a.py")])
    monkeypatch.setattr(sqlite3, "connect", lambda *a, **k: connect(*a, **k).execute(f"PRAGMA {pragma}").connection)
    journal.record([result(tmp_path / "a.py", os.urandom(50_000).hex())])
    assert message in journal.fault
    assert count("entries") == 1


def test_a_state_folder_that_cannot_be_made_is_only_a_fault(tmp_path):
    location().parent.touch()
    journal = Journal(tmp_path, Settings(), "fix")
    write(journal, tmp_path / "a.py", b"new")
    assert str(location()) in journal.fault


def test_a_journal_of_version_1_is_read(project):
    root = project({"app.py": "def main():\n    print(1)\n"}).resolve()
    dump = (Path(__file__).parents[1] / "cases/journal-1.sql").read_text()
    location().parent.mkdir()
    with closing(sqlite3.connect(location())) as db:
        db.executescript(dump.replace(f"X'{b'/project'.hex().upper()}", f"X'{bytes(root).hex()}"))
    figures = stats(root)
    assert (figures["rules"]["successes"], figures["models"]["small"]["successes"]) == (2, 1)
    assert figures["rejections"]["by_model"] == {"small": 1}
    assert carvit(root, "stats", "--export=samples.jsonl").exit_code == 0
    assert "2 same, 0 changed" in carvit(root, "replay", "samples.jsonl").stdout
    assert carvit(root, "undo").exit_code == 0
    assert (root / "app.py").read_text() == "import os, re\ndef main():\n    shown = print(1)\n"


def test_stats_keep_the_proposers_apart(project, tmp_path_factory):
    root, path = project({}), Path("a.py")
    wrong, right = Attempt("model", REJECTED, seconds=2, tokens=(10, 1)), Attempt("model", ACCEPTED, seconds=1)
    shared = result(path, "shared", [Attempt("rules", ACCEPTED, seconds=0.5)])
    journal = Journal(root, Settings(model=ModelSettings(name="[red]small\x1b")), "fix")
    journal.record(
        [
            shared,
            dataclasses.replace(shared, finding=dataclasses.replace(shared.finding, column=11)),
            result(path, "held", status="review"),
            result(path, "first", [Attempt("rules", Verdict("rejected", "scope", "")), right]),
            result(path, "second", [wrong, right], code="F841"),
            result(path, "picked", [wrong, wrong, Attempt("candidate", ACCEPTED, seconds=2)], code="F841"),
            result(path, "failed", [wrong, wrong], code="F811"),
        ]
    )
    Journal(root, Settings(), "guard").judged(path, "a", "b", Verdict("review", "probe", ""))
    Journal(tmp_path_factory.mktemp("other"), Settings(), "save").record([result(path)])

    figures = stats(root)
    assert figures["models"]["[red]small\x1b"] == {
        **{"findings": 4, "attempts": 8, "successes": 2, "by_candidate": 1, "review": 0, "rejected": 1},
        **{"first_try": 1, "first_try_rate": 0.25, "mean_attempts": 2, "mean_seconds": 3.5},
        **{"tokens_read": 50, "tokens_written": 5},
    }
    counted = ("findings", "attempts", "successes", "review", "rejected")
    assert [figures["rules"][name] for name in counted] == [4, 3, 2, 1, 1]
    assert [figures["total"][name] for name in counted] == [8, 12, 4, 2, 1]
    assert figures["rejections"] == {
        "by_guard": {"calls": 5, "scope": 1},
        "by_rule": {"F841": 3, "F811": 2, "F401": 1},
        "by_model": {"[red]small\x1b": 5},
    }
    assert (figures["callers"]["review"], figures["reviews"]["by_guard"]) == (1, {"probe": 1})
    assert stats(root, "--all")["doors"] == {"fix": 7, "guard": 1, "save": 1}
    table = [" ".join(line.split()) for line in carvit(root, "stats").stdout.split("\n")]
    assert {r"Built-in rules [red]small\x1b Callers Total", "Findings 4 4 1 8", "calls 5 0"} <= set(table)
