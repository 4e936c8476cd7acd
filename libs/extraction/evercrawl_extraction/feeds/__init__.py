"""Shops' catalogue feeds: where they are, and what their pages say."""
