"""Flake8-no-pep420."""

from ..record import AFTER_A_SHORTER_BLOCK, Rule

RULES = (Rule(codes=("INP",), is_about="saved file", may_raise=AFTER_A_SHORTER_BLOCK),)
