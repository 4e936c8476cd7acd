"""Reads stored pages again: to try a rule, to show where a price stands, and to correct the history."""
