"""A batch that asks the model about several findings at once, or works in several processes."""

import json
import re
import subprocess
import sys
import threading

from scripted_model import Reply, ScriptedModel

import carvit_lsp


def delete_the_line(request):
    return [{"line": int(re.search(r'^(\d+): "import', request["messages"][-1]["content"], re.M)[1]), "replace": ""}]


def fix(root, model, at_once):
    settings = {"url": model.url, "concurrency": at_once}
    return carvit_lsp.fix(root, select="F401", proposer="model", max_attempts=1, model=settings)


def test_requests_overlap_up_to_the_setting(project):
    root = project(
        {"a.py": "import os\nimport re\nimport sys\nX = 1\n", "b.py": "import os\nimport re\nimport sys\nY = 1\n"}
    )
    three, lock, counts = threading.Barrier(3, timeout=60), threading.Lock(), [0]

    def answer(request):
        with lock:
            counts.append(counts[-1] + 1)
        three.wait()
        with lock:
            counts.append(counts[-1] - 1)
        return delete_the_line(request)

    with ScriptedModel([answer]) as model:
        report = fix(root, model, 3)
    assert (max(counts), len(model.requests)) == (3, 6)
    assert [(result.best.via, result.iterations) for result in report.fixed] == [("model", 1)] * 6
    assert ((root / "a.py").read_text(), (root / "b.py").read_text()) == ("X = 1\n", "Y = 1\n")


def test_answers_that_are_only_safe_apart_are_not_both_applied(project):
    files = {
        "app.py": "import left\nimport right\nprint(1)\n",
        "left.py": "import hook\nL = 1\n",
        "right.py": "import hook\nR = 1\n",
        "hook.py": "print('hooked')\n",
    }
    root = project(files)
    with ScriptedModel([delete_the_line]) as model:
        fix(root / "app.py", model, 2)
    assert (root / "app.py").read_text() == "import left\nprint(1)\n"


def test_a_failing_server_is_not_asked_about_every_finding(project):
    root = project({f"m{number}.py": "import os\nX = 1\n" for number in range(12)})
    with ScriptedModel([Reply({"error": "no"}, 400)]) as model:
        report = fix(root, model, 2)
    assert report.exit_code == 2
    assert len(model.requests) <= 4


MODULE = """\
import os
from parts import part_{previous}


def label(name, pair):
    first, second = pair
    unused = name.split()
    spare = os.sep
    return "%s %s" % (name, first), "%s" % name, dict(a=1)
"""


def test_several_processes_give_what_one_does(tmp_path):
    outcomes = []
    for jobs in ("1", "3"):
        root = tmp_path / jobs
        (root / "parts").mkdir(parents=True)
        (root / "pyproject.toml").write_text('[tool.carvit]\nproposer = "rules"\n')
        for number in range(13):
            (root / f"parts/part_{number}.py").write_text(MODULE.format(previous=(number + 1) % 13))
        command = [sys.executable, "-m", "carvit_lsp", "fix", "--select=F,RUF059,UP031,C408", "--output-format=json"]
        report = json.loads(subprocess.run([*command, "-j", jobs], cwd=root, capture_output=True).stdout)
        kept = [(result["line"], result["note"]) for file in report["files"] for result in file["kept"]]
        outcomes.append((report["summary"], report["notices"], kept, [file["diff"] for file in report["files"]]))
    assert outcomes[0] == outcomes[1]
    assert outcomes[0][0]["fixed"] >= 13 * 4
