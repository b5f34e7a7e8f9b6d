"""Rewrites that say the same in other words. Each tells its shape with `match`, and its conditions with `check`."""
