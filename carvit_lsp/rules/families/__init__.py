"""The records, in a file for each family of ruff's rules."""
