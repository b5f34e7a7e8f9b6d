"""Runs Carvit, ruff and autoflake over released code, and counts what each clears and what each breaks."""
