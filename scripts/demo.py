"""Fixes a copy of `examples/` without a model, and runs it before and after: python -m scripts.demo."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(Path(__file__).parent.parent / "examples", Path(scratch, "examples"))
        program = [sys.executable, "-B", "main.py"]
        before = subprocess.check_output(program, cwd=copy, text=True)
        for command in ("guard shop.py --patch bad-patch.json", "fix --proposer rules"):
            print(f"$ carvit {command}", flush=True)
            if subprocess.run([sys.executable, "-m", "carvit_lsp", *command.split()], cwd=copy).returncode > 1:
                return 2
            print()
        after = subprocess.check_output(program, cwd=copy, text=True)
    print(f"main.py prints {'the same as before' if after == before else 'SOMETHING ELSE'}:\n{after}", end="")
    return int(after != before)


if __name__ == "__main__":
    sys.exit(main())
