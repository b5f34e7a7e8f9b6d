"""Measures a model on packaged programs, through the loop that every fix goes through."""
