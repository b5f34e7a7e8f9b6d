"""Which findings mean that the code is wrong, so that a fix has to change what it does."""

import re

from ..core.finding import SYNTAX_ERROR, Finding
from ..core.rules import BUG_RULES

_REAL_BUGS = re.compile(r"F50[1-35-9]|F52[145]|F60[12]|F63[34]|F70[1-7]|F82[23]|F901|PLE\d+|B0(02|16|20|23|32)")


def is_real_bug(finding: Finding) -> bool:
    return finding.code in {SYNTAX_ERROR, *BUG_RULES} or _REAL_BUGS.fullmatch(finding.code) is not None
