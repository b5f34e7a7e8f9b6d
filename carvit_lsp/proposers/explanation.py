"""The part of `ruff rule` that helps a model to write the fix."""

import re

from ..finding import Finding
from ..models import estimated_tokens

_SECTION = re.compile(r"^## (.+)\n((?:```.*\n(?:.*\n)*?```\n|(?!## ).*\n)*)", re.MULTILINE)
_FENCE = re.compile(r"^```.*\n", re.MULTILINE)
_LINK = re.compile(r"\[([^\]]+)\](\([^)]*\))")
_SHOWN_BY_EXAMPLES = frozenset({"F401", "F811", "F841"})
"""The prompt has its own examples of these, and ruff's advice for them includes fixes that change the program."""


def trimmed(rule: str, finding: Finding, tokens: int) -> str:
    """Whole parts of the rule's Markdown, ending in a line break: as many as fit, the most useful first."""
    sections = dict(_SECTION.findall(rule.replace("\r\n", "\n") + "\n"))
    what, why = (_first_paragraph(sections.get(title, "")) for title in ("What it does", "Why is this bad?"))
    if not what:
        return ""
    head = f"Rule {finding.code}: {what}"
    example = _FENCE.sub("", sections.get("Example") or sections.get("Examples", "")).strip("\n")
    example = example and "Example:\n" + re.sub(r"\n{2,}", "\n", example) + "\nNow the code to fix:\n"
    wanted = [] if finding.code in _SHOWN_BY_EXAMPLES else [f"{head} {why}\n{example}", f"{head}\n{example}"]
    return next((text for text in (*wanted, f"{head}\n") if estimated_tokens(text) <= tokens), "")


def _first_paragraph(text: str) -> str:
    return _LINK.sub(r"\1", " ".join(text.strip().partition("\n\n")[0].split()))
