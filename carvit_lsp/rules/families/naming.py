"""Pep8-naming."""

from ..editing import variables
from ..record import Rule

RULES = (
    Rule(
        codes=("N806",),
        rewrite=variables.in_lower_case,
        fixed="""
              def area(side):
            -     HalfSide = side / 2
            -     return 4 * HalfSide**2
            +     half_side = side / 2
            +     return 4 * half_side**2
        """,
        held="""
            def label(side):
                HalfSide = side / 2
                return f"{HalfSide=}"
        """,
    ),
)
