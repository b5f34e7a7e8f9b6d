"""Runs in a container, through Docker's command line."""

import csv
import io
import os
import shutil
import uuid
from pathlib import Path

from ..core.errors import CarvitError, excerpt
from .executor import INSIDE, Task
from .process import Finished, run_process

_DOCKER_FAILED = 125
_IMAGE_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


class Docker:
    """Without an `image`, the official one of the project's Python version runs with the project's packages."""

    name = "docker"

    def __init__(self, image: str | None) -> None:
        self.image = image

    def fault(self) -> str | None:
        if not shutil.which("docker"):
            return "`docker` is not on PATH. Install Docker."
        tried = run_process(["docker", "version"], cwd=Path("/"), timeout=30)
        return None if tried.exit_code == 0 else f"Docker does not answer ({excerpt(tried.stderr, 200)}). Start it."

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
                run_process(["docker", "rm", "--force", name], cwd=task.scratch, timeout=60)
        if finished.exit_code == _DOCKER_FAILED:
            raise CarvitError(
                f"Docker did not start the container: {excerpt(finished.stderr, 300)} Carvit downloads no image: "
                f"run `docker pull {image}`, or set `run.image`."
            )
        return finished

    def _arguments(self, task: Task, name: str, image: str) -> list[str]:
        sites = () if self.image else task.environment.sites
        variables = {
            key: value for key, value in task.variables.items() if key not in ("PATH", "VIRTUAL_ENV", "LD_LIBRARY_PATH")
        }
        if not self.image:
            variables |= {"PATH": f"{INSIDE}/tools/modules:{_IMAGE_PATH}", "CARVIT_SITES": ":".join(map(str, sites))}
        mounts = [
            _mount(task.scratch, INSIDE),
            _mount(task.copy, task.root),
            *(_mount(s, s, "readonly") for s in sites),
        ]
        return [
            *("docker", "run", "--rm", "--name", name, "--pull", "never", "--init"),
            *("--network", "none", "--read-only", "--tmpfs", "/tmp:exec"),
            *("--cap-drop", "ALL", "--security-opt", "no-new-privileges", "--user", f"{os.getuid()}:{os.getgid()}"),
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
