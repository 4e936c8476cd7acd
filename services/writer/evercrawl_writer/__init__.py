"""Store it, and tell what has changed."""
