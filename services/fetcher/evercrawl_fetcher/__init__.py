"""Get it, politely."""
