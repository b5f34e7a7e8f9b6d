"""Flake8-builtins."""

from ..editing import variables
from ..record import Rule

RULES = (
    Rule(
        codes=("A001",),
        rewrite=variables.with_an_underscore,
        fixed="""
              def add(table, row):
            -     id = table.insert(row)
            -     return table.get(id)
            +     id_ = table.insert(row)
            +     return table.get(id_)
        """,
        held="""
            def label(row):
                id = row[0]
                return "{id}".format(**locals())
        """,
    ),
)
