"""Ruff, run as a process: its findings, its formatting and the settings that it resolves."""
