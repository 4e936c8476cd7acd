"""Decides which known offer a found one continues. No I/O."""
