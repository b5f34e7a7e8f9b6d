"""Which findings mean that the code is wrong, so that a fix has to change what it does."""

from ..core.finding import SYNTAX_ERROR, Finding
from ..rules import rule_for


def is_real_bug(finding: Finding) -> bool:
    return finding.code == SYNTAX_ERROR or rule_for(finding.code).is_repairable
