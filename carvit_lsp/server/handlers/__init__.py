"""One file for each request, or for each group of notifications."""
