"""A module for each kind of thing that the API serves."""
