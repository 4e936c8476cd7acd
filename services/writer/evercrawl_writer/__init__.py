"""Stores offers, runs and pages, and publishes what has changed."""
