"""Finds which product of the catalogue each offer is."""
