"""Moves one machine's file into a cluster, for `evercrawl copy`. `move.py` has the steps."""
