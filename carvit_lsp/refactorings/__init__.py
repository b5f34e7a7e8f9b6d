"""Edits that are asked for by name, and carried out by code. Nothing here is trusted: the guards judge the result."""

from .indentation import fitted
from .named import carried_out, is_named

__all__ = ["carried_out", "fitted", "is_named"]
