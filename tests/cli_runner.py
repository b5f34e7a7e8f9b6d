"""Runs `carvit` as a user would, in a project's folder."""

import contextlib
import json
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner

from carvit_lsp import cli

RULES = '[tool.ruff.lint]\nselect = ["F"]\n[tool.carvit]\nproposer = "rules"\n'
"""A pyproject.toml under which nothing contacts a model."""

SUSPECT = "def test_a():\n    assert 1\n\n\ndef test_a():\n    assert 2\n"
PROBE = "try:\n    import turbo\nexcept ImportError:\n    pass\n"


def carvit(root, *arguments, stdin=None, url=None):
    with contextlib.chdir(root):
        variables = {"CARVIT_MODEL_URL": url, "FORCE_COLOR": None}
        return CliRunner().invoke(cli.carvit, arguments, input=stdin, env=variables, catch_exceptions=False)


def report(root, *arguments, **options):
    return json.loads(carvit(root, "fix", "--output-format=json", *arguments, **options).stdout)


def git(root, *arguments, stdin=None):
    if sys.platform == "win32" and not shutil.which("git"):
        pytest.skip("Git is not installed.")
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *identity, *arguments], cwd=root, input=stdin, check=True, capture_output=True)
