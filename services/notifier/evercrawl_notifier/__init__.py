"""Tells people of the changes that their rules ask for."""
