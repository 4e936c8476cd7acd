"""Runs what the README and the manual show."""
