import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_demo_shows_a_fix_and_a_refusal_and_leaves_the_examples_alone():
    before = {path: path.read_bytes() for path in (ROOT / "examples").glob("*.*") if path.is_file()}
    output = subprocess.check_output([sys.executable, "-m", "scripts.demo"], cwd=ROOT, text=True)
    for expected in ("rejected [calls]", "+    re.compile(code)", "review [import-effects]", "the same as before"):
        assert expected in output
    assert {path: path.read_bytes() for path in before} == before
