"""What differs between the systems that the tests run on."""

import os
import shutil
import subprocess
import sys

import pytest

IS_WINDOWS = sys.platform == "win32"

posix_only = pytest.mark.skipif(IS_WINDOWS, reason="Needs POSIX modes, links, signals or a POSIX shell.")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="Needs Linux.")
windows_only = pytest.mark.skipif(not IS_WINDOWS, reason="Needs Windows. `.ci/wine` runs it.")


def as_a_user(root, *arguments, groups=(), **options):
    """Runs `carvit` in a process for which file modes count, as they do not for root."""
    command = [sys.executable, "-m", "carvit_lsp", *arguments]
    if not IS_WINDOWS and os.geteuid() == 0:
        if not shutil.which("setpriv"):
            pytest.skip("Root ignores file modes.")
        command = ["setpriv", "--bounding-set=-all", "--inh-caps=-all", *(f"--groups={n}" for n in groups), *command]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    return subprocess.run(command, cwd=root, **streams | options)
