"""Products in, matches out, with no I/O."""
