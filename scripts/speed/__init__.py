"""Measures how long Carvit makes people wait, each time as a ratio within one run."""
