"""A robots.txt as it applies to evercrawl. The fetcher enforces it; the url-filter spares it the work."""

from protego import Protego

AGENT = "evercrawl"
MAX_CRAWL_DELAY = 3600.0
MAX_ROBOTS_BYTES = 512 * 2**10


class RobotsRules:
    def __init__(self, content: bytes) -> None:
        # A byte-order mark would hide the first group.
        self._parsed = Protego.parse(content.decode("utf-8-sig", errors="replace"))
        self.crawl_delay = min(self._parsed.crawl_delay(AGENT) or 0.0, MAX_CRAWL_DELAY)
        self.sitemaps = list(self._parsed.sitemaps)

    def allows(self, url: str) -> bool:
        return self._parsed.can_fetch(url, AGENT)
