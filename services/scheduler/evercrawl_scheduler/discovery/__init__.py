"""Which kinds of link bring products, and which are traps."""
