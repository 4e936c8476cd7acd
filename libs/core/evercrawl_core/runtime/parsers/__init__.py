"""Parsers run in processes of their own, so that a page that hangs or kills one costs only that page."""
