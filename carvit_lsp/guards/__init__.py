"""Decides whether a change may be applied. Pure: the project is known only through `Facts`, ruff through a callback."""

from .judge import BUG_GUARD, PATCH_GUARD, UNLISTED_GUARD, Shared, judge, judge_format, judge_together
from .manual import explain

__all__ = ["BUG_GUARD", "PATCH_GUARD", "UNLISTED_GUARD", "Shared", "explain", "judge", "judge_format", "judge_together"]
