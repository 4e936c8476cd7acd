"""Settles each field between what the page declares and what it shows."""
