"""Accepted fixes as samples: exporting them from the journal, and judging them again offline."""
