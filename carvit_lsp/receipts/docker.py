"""Runs in a container, through Docker's command line."""

import csv
import io
import os
import re
import sys
import uuid
from pathlib import Path

from ..core.errors import CarvitError, excerpt
from ..system.programs import located
from .executor import INSIDE, Task
from .process import Finished, run_process

_DOCKER_FAILED = 125
_PROXIES = ("http_proxy", "https_proxy", "ftp_proxy", "all_proxy", "no_proxy")
_CURES = {
    "no such image|unable to find image": " Carvit downloads no image: run `docker pull {image}`, or set `run.image`.",
    "mounts denied|bind source path": " Share that folder with Docker, or set TMPDIR to one that it can mount.",
}
_IMAGE_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


class Docker:
    """Without an `image`, the official one of the project's Python version runs with the project's packages."""

    name = "docker"

    def __init__(self, image: str | None) -> None:
        self.image = image
        self._program = str(located("docker") or "")
        self._is_rootless = False

    def fault(self) -> str | None:
        if not self._program:
            return "`docker` is not on PATH. Install Docker."
        tried = run_process([self._program, "info", "--format", "{{json .SecurityOptions}}"], cwd=Path("/"), timeout=30)
        self._is_rootless = "name=rootless" in tried.stdout
        is_up = tried.exit_code == 0 and (tried.stdout.strip() != "null" or not tried.stderr)
        return None if is_up else f"Docker does not answer ({excerpt(tried.stderr, 200)}). Start it."

    def seen(self, scratch: Path) -> Path:
        return INSIDE

    def execute(self, task: Task) -> Finished:
        name = f"carvit-{uuid.uuid4().hex}"
        image = self.image or f"python:{task.environment.version}-slim"
        finished = None
        try:
            arguments = self._arguments(task, name, image)
            finished = run_process(arguments, cwd=task.scratch, timeout=task.timeout, cancel=task.cancel)
        finally:
            if finished is None or finished.exit_code is None:  # Killing the client leaves the container running.
                run_process([self._program, "rm", "--force", name], cwd=task.scratch, timeout=60)
        if finished.exit_code == _DOCKER_FAILED and (said := re.search(r"(?m)^docker: (.*)", finished.stderr)):
            cures = (cure.format(image=image) for sign, cure in _CURES.items() if re.search(sign, said[1], re.I))
            raise CarvitError(
                f"Docker did not start the container: {excerpt(said[1], 300).rstrip('.')}.{next(cures, '')}"
            )
        return finished

    def _arguments(self, task: Task, name: str, image: str) -> list[str]:
        sites = () if self.image else task.environment.sites
        if sys.platform != "linux" and (built := next((file for site in sites for file in site.rglob("*.so")), None)):
            raise CarvitError(
                f"The project's packages are built for this system, as {built.name} is, and cannot run in a Linux "
                "container. Set `run.image` to an image that has them installed."
            )
        variables = {
            key: value for key, value in task.variables.items() if key not in ("PATH", "VIRTUAL_ENV", "LD_LIBRARY_PATH")
        }
        # Else the client would add the proxies in its own settings, with their passwords.
        variables |= {spelled: "" for name in _PROXIES for spelled in (name, name.upper())}
        # Under rootless Docker, the container's root is the user.
        user = "0:0" if self._is_rootless else f"{os.getuid()}:{os.getgid()}"
        if not self.image:
            variables |= {"PATH": f"{INSIDE}/tools/modules:{_IMAGE_PATH}", "CARVIT_SITES": ":".join(map(str, sites))}
        mounts = [
            _mount(task.scratch, INSIDE),
            _mount(task.copy, task.root),
            *(_mount(s, s, "readonly") for s in sites),
        ]
        return [
            *(self._program, "run", "--rm", "--name", name, "--pull", "never", "--init"),
            *("--network", "none", "--read-only", "--tmpfs", "/tmp:exec"),
            *("--cap-drop", "ALL", "--security-opt", "no-new-privileges", "--user", user),
            *("--memory", f"{task.memory}m", "--memory-swap", f"{task.memory}m", "--pids-limit", "1024"),
            *(part for mount in mounts for part in ("--mount", mount)),
            *(part for key, value in variables.items() for part in ("--env", f"{key}={value}")),
            *("--workdir", str(task.root), "--entrypoint", "/bin/sh", "--", image, "-c", task.command),
        ]


def _mount(source: Path, target: Path, *options: str) -> str:
    """Docker reads this option as a row of CSV."""
    row = io.StringIO()
    csv.writer(row, lineterminator="").writerow(["type=bind", f"source={source}", f"target={target}", *options])
    return row.getvalue()
