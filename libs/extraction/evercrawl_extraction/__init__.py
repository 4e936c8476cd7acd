"""A URL and its bytes go in, and offers and links come out. Nothing here does I/O."""
