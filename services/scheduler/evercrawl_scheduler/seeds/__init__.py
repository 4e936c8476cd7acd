"""The seeds, and when each falls due."""
