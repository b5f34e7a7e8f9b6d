"""Flake8-bugbear."""

from ..editing import unused_names
from ..record import Rule

RULES = (
    Rule(
        codes=("B006",),
        purpose="behaviour",
        held="""
            def remember(item, seen=[]):
                seen.append(item)
                return seen
        """,
    ),
    Rule(
        codes=("B007",),
        edits="binding",
        rewrite=unused_names.for_target,
        may_raise=unused_names.MAY_RAISE,
        fixed="""
              def knock(door):
            -     for count in range(3):
            +     for _count in range(3):
                      door.knock()
        """,
        held="""
            def last(items):
                for item in items:
                    pass
                return item
        """,
    ),
    Rule(
        codes=("B009", "B010"),
        fixed="""
              def retitle(page):
            -     setattr(page, "title", "Home")
            -     return getattr(page, "title")
            +     page.title = "Home"
            +     return page.title
        """,
        held="""
            def retitle(find, make):
                setattr(find(), "title", make())
        """,
    ),
    Rule(codes=("B002", "B016", "B020", "B023", "B032"), is_repairable=True),
)
