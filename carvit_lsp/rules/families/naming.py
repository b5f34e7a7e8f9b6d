"""Pep8-naming."""

from ..editing import variables
from ..record import Rule

RULES = (
    Rule(
        codes=("N801", "N802", "N803", "N816"),
        choice="rename",
        changes={**dict.fromkeys(("N801", "N802", "N816"), ("renamed-global",)), "N803": ("renamed-parameter",)},
        chosen="""
            - def _area(sideLength):
            -     return sideLength**2
            + def _area(side):
            +     return side**2
        """,
    ),
    Rule(
        codes=("N806",),
        choice="rename",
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
