"""Guards for an edit that changes behaviour on purpose. They ask only whether the code is still whole."""

from .judge import judge_integrity

__all__ = ["judge_integrity"]
