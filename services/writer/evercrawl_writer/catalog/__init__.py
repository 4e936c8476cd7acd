"""The catalogue, its matches, and who has become cheaper than the user."""
