"""Repairs code that fails. A repair changes behaviour on purpose, so its evidence is runs, and not a proof."""
