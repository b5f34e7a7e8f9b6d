"""Flake8-executable."""

from ..record import Rule

RULES = (Rule(codes=("EXE",), is_about="shebang"),)
