"""A robots.txt as it applies to evercrawl. The fetcher enforces it; the url-filter spares it the work."""

import re
from codecs import BOM_UTF8

from protego import Protego

from evercrawl_core.web.urls import escape_bytes

AGENT = "evercrawl"
MAX_CRAWL_DELAY = 3600.0
MAX_ROBOTS_BYTES = 512 * 2**10
_SPACE = re.compile(rb"(?:(?<=[:\s])|^)(?:\xc2\xa0)+|(?:\xc2\xa0){1,9}(?=\s|$)")  # pasted from a word processor
_AGENT_LINE = re.compile(r"\s*user[- ]?agent(?:\s*:|\s|$)([^#]*)", re.IGNORECASE)
_HIGH_ESCAPE = re.compile(r"%[89a-f][0-9a-f]", re.IGNORECASE)
_NOT_HEX = str.maketrans("0123456789ABCDEF", "GHIJKLMNOPQRSTUV")


class RobotsRules:
    def __init__(self, content: bytes) -> None:
        self.is_cut = len(content) > MAX_ROBOTS_BYTES
        # A byte-order mark would hide the first group, and half a rule forbids more than the whole.
        lines = _SPACE.sub(b" ", content.removeprefix(BOM_UTF8)).splitlines()[: -1 if self.is_cut else None]
        self._parsed = Protego.parse("\n".join(_for_protego(escape_bytes(line)) for line in lines))
        self.crawl_delay = min(self._parsed.crawl_delay(AGENT) or 0.0, MAX_CRAWL_DELAY)
        self.sitemaps = list(self._parsed.sitemaps)

    def allows(self, url: str) -> bool:
        return self._parsed.can_fetch(_undecodable(url), AGENT)


def _for_protego(line: str) -> str:
    """It would take any start of our name for ours, and copy each rule for each of a group's agents."""
    if named := _AGENT_LINE.match(line):
        is_ours = re.search(rf"(?<![\w-]){re.escape(AGENT)}(?![a-z_-])", named[1], re.IGNORECASE)
        return f"user-agent: {AGENT if is_ours else '*' if named[1].split()[:1] == ['*'] else '-'}"
    return line if line.lstrip().lower().startswith("site") else _undecodable(line)


def _undecodable(text: str) -> str:
    """Protego reads escapes as UTF-8, which makes all letters of any other encoding equal."""
    return _HIGH_ESCAPE.sub(lambda escape: escape[0].upper().translate(_NOT_HEX), text) if "%" in text else text
