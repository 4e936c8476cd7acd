"""A known offer: its clues, the pages that show it, and what counts as a change. Nothing here does I/O."""
