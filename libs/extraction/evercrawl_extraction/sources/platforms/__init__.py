"""The data that shop platforms embed for their own scripts."""
