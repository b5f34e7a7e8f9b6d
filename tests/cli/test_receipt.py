"""The stored forms of a receipt, and `carvit receipt`."""

import json
import sys

import pytest
from cli_runner import RULES, carvit
from real_editor import require

from carvit_lsp import CarvitError, Receipt

RECEIPT = Receipt("echo `a`", "```\n\x1b[2J# title\n", 0, 0.5, "process", tests={"t": "passed"})


@pytest.fixture
def root(project, monkeypatch):
    require("bwrap")
    monkeypatch.setenv("CARVIT_RUN_PYTHON", sys.executable)
    monkeypatch.setenv("CARVIT_RUN_TIMEOUT", "120")
    versions = {"a.py": "print('[red]1', __file__)\n", "same.py": "print('[red]' + '1', __file__)\n"}
    return project({"pyproject.toml": RULES, **versions, "other.py": "print('\\x1b[2J2')\n"})


def test_json_round_trip():
    assert Receipt.from_json(json.loads(json.dumps(RECEIPT.to_json()))) == RECEIPT


@pytest.mark.parametrize(
    ("change", "says"),
    [
        ({"version": 2}, "Upgrade"),
        ({"output": None}, "`output`"),
        ({"tests": []}, "`tests`"),
        ({"code": [1]}, "`code`"),
    ],
)
def test_a_later_or_broken_receipt_is_refused(change, says):
    with pytest.raises(CarvitError, match=says):
        Receipt.from_json(RECEIPT.to_json() | change)


def test_output_stays_text_in_markdown():
    page = RECEIPT.markdown()
    assert "````text\n```\n\\x1b[2J# title\n````" in page and "`` echo `a` ``" in page and "not isolated" in page


def test_two_files_side_by_side(root):
    same, other = (carvit(root, "receipt", "a.py", name) for name in ("same.py", "other.py"))
    assert (same.exit_code, other.exit_code) == (0, 1)
    assert any("[red]1" in line and "\\x1b[2J2" in line for line in other.stdout.split("\n"))
    assert "### After" in carvit(root, "receipt", "a.py", "other.py", "--output-format=markdown").stdout
    assert carvit(root, "receipt", "a.py", "other.py", "--verify=python same.py").exit_code == 0


def test_stored_receipts(root):
    data = json.loads(carvit(root, "receipt", "a.py", "other.py", "--output-format=json").stdout)
    for name, content in {"old": data["before"], "new": data["after"], "both": data, "bad": []}.items():
        (root / f"{name}.json").write_text(json.dumps(content))
    pairs = {"old.json old.json": 0, "old.json new.json": 1, "both.json both.json": 1}
    pairs |= {"old.json bad.json": 2, "old.json a.py": 2}
    assert {pair: carvit(root, "receipt", *pair.split()).exit_code for pair in pairs} == pairs


def test_doctor_names_the_sandbox(root, monkeypatch):
    assert "sandbox  bubblewrap" in carvit(root, "doctor").stdout
    monkeypatch.setenv("CARVIT_SANDBOX", "process")
    assert "process (not isolated)" in carvit(root, "doctor").stdout
