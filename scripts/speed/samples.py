"""The code that is measured."""

import argparse
from pathlib import Path

RULES = '[tool.ruff.lint]\nselect = ["E4", "E7", "E9", "F"]\n[tool.carvit]\nproposer = "rules"\n'

_FUNCTION = '''
def total_{number}(items, scale=2):
    """Adds up the items that count."""
    {first}
    for position, item in enumerate(items):
        if item.weight > position and item.name not in ("a", "b"):
            print(f"{{item.name}}: {{item.weight * scale}}")
    return sum(item.weight for item in items) + {number}

'''


def real_module() -> str:
    """Python's own argparse, about 2,600 lines, with 10 unused imports and 10 unused variables."""
    unused = "bisect calendar csv decimal fnmatch fractions glob heapq json pprint".split()
    text = Path(argparse.__file__).read_text(encoding="utf-8")
    imports = "".join(f"import {name}\n" for name in unused)
    return text.replace("import os as _os\n", f"import os as _os\n{imports}", 1) + "\n" + module(100, 10)


def module(lines: int, findings: int = 0) -> str:
    """Functions, of which `findings`, evenly spread, have an unused variable."""
    count = lines // _FUNCTION.count("\n")
    flagged = {number * count // findings for number in range(findings)}
    return "".join(
        _FUNCTION.format(number=number, first="unused = items.sort()" if number in flagged else "items.sort()")
        for number in range(count)
    )


def project(root: Path, main: str, files: int = 0, settings: str = "") -> Path:
    """Writes `shop/core.py`, which it returns, and that many modules of 100 lines. One in ten imports it."""
    body = module(100)
    texts = {"pyproject.toml": RULES + settings, "shop/__init__.py": "", "shop/core.py": main}
    for number in range(files):
        head = "import os\n\nSEPARATOR = os.sep\n" if number % 10 else "from shop import core\n\nADD = core.total_0\n"
        texts[f"shop/part_{number // 100}/item_{number}.py"] = head + body.replace("total_", f"sum_{number}_")
    for name, text in texts.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    return root / "shop/core.py"
