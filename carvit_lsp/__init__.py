"""Carvit: lint fixes that guards admit only if they keep the code's meaning."""
