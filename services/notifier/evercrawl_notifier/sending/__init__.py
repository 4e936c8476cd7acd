"""Hands one message to one destination, under the address guard."""
