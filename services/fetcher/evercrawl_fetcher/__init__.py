"""Fetches URLs at each host's pace, under its robots.txt."""
