"""McCabe."""

from .. import measures
from ..record import LAYOUT, Rule

RULES = (Rule(codes=("C901",), choice="extract", weigh=measures.complexity, may_raise=LAYOUT),)
