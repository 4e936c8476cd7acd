"""Seeds in and prices out, over HTTP, with a console."""
