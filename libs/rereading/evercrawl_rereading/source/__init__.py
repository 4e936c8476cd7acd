"""Finds a price in a page's source text. The parsers keep no offsets, so this works them out."""
