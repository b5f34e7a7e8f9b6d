"""The listed rewrites, each with its side conditions."""
