"""Store it."""
