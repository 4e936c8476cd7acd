"""Runs a page's scripts in Chromium. The browser has no network: the fetcher makes each of its requests."""
