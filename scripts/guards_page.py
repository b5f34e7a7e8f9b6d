"""Writes the reference part of docs/guards.md from the guards' docstrings: python -m scripts.guards_page."""

from pathlib import Path

from carvit_lsp.core.rules import RULES_OF
from carvit_lsp.guards.manual import OTHER_GUARDS, entries

PAGE = Path(__file__).parent.parent / "docs" / "guards.md"
MARK = "<!-- The rest is written by `python -m scripts.guards_page`. -->\n"


def page() -> str:
    parts = [PAGE.read_text(encoding="utf-8").partition(MARK)[0] + MARK.strip()]
    for layer, guards in entries().items():
        parts += [f"## {layer}", *(f"### `{guard.id}`\n\n{guard.markdown()}" for guard in guards)]
    spelled = "\n".join(f"| [`{name}`](#{name}) | {', '.join(codes)} |" for name, codes in RULES_OF.items())
    parts += ["## Spellings by rule", f"| Spelling | Rules |\n|---|---|\n{spelled}"]
    rows = "\n".join(f"| `{guard}` | {text} |" for guard, text in OTHER_GUARDS.items())
    return "\n\n".join([*parts, "## Other names in a verdict", f"| Name | Meaning |\n|---|---|\n{rows}"]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
