"""A page's links, as a browser would resolve them."""

from collections import Counter
from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser

from evercrawl_core.urls import MAX_URL_LENGTH, absolute_url, is_web_url

MAX_LINK_BYTES = 8 * 2**20  # so that a report stays one record, whether or not its links compress
_LINKS = "a[href], area[href], link[href][rel~=next i], frame[src], iframe[src]"


@dataclass(frozen=True)
class Links:
    urls: list[str]
    dropped: dict[str, int]


def find_links(tree: LexborHTMLParser, url: str) -> Links:
    base = _base_of(tree, url)
    written = dict.fromkeys(node.attrs.get("href") or node.attrs.get("src") or "" for node in tree.css(_LINKS))
    urls: dict[str, None] = {}
    dropped: Counter[str] = Counter()
    room = MAX_LINK_BYTES
    for link in written:
        try:
            target = absolute_url(link, base)
        except ValueError:
            dropped["invalid"] += 1
            continue
        if target in urls or target == url or not is_web_url(target):
            continue
        if len(target) > MAX_URL_LENGTH:
            dropped["too_long"] += 1
        elif (room := room - len(target) - 1) < 0:
            dropped["over_limit"] += 1
        else:
            urls[target] = None
    return Links(list(urls), dict(dropped))


def _base_of(tree: LexborHTMLParser, url: str) -> str:
    node = tree.css_first("base[href]")
    try:
        base = absolute_url(node.attrs.get("href") or "", url) if node else url
    except ValueError:
        return url
    return base if is_web_url(base) and len(base) <= MAX_URL_LENGTH else url
