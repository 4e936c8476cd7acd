"""The URLs in a sitemap, an index, a feed or a text file.

Real sitemaps are often malformed, so they are scanned and not parsed. That also expands no entity.
"""

import html
import re
from collections.abc import Iterator

from evercrawl_core.contracts.codings import GZIP_MAGIC, CodingError
from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.packing import MAX_SITEMAP_BYTES, gunzip, html_text

_ROOT = re.compile(r"<([\w.-]+:)?(urlset|sitemapindex|feed|rss|RDF)[\s>/]")
_COMMENT = re.compile(r"<!--(?:.*?-->|.*)", re.DOTALL)
_TEXT = r"(?:\s*+<!\[CDATA\[([^<>]*?)\]\]>|([^<>]*+))"
_ATOM_ENTRY = re.compile(r"<(/?)(?:\w+:)?(entry|item)[\s>]|<(?:\w+:)?link\b([^<>]*+)>" + _TEXT)
_ATTRIBUTE = re.compile(r"""\b(href|rel)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9a-fA-F]{1,6});")
_LINE = re.compile(r"^[ \t]*(https?://\S+)[ \t\r]*$", re.MULTILINE | re.IGNORECASE)
HEAD = 4096


class SitemapError(Exception):
    def __init__(self, outcome: Outcome, detail: str) -> None:
        super().__init__(detail)
        self.outcome = outcome


def sitemap_text(body: bytes) -> str:
    """By its bytes, since names and types are wrong as often as not."""
    for _ in range(2):
        if body.startswith(GZIP_MAGIC):
            try:
                body = gunzip(body, MAX_SITEMAP_BYTES)
            except CodingError as error:
                outcome = Outcome.BAD_SITEMAP if error.outcome == Outcome.BAD_ENCODING else error.outcome
                raise SitemapError(outcome, str(error)) from None
    return html_text(body)


def listed_urls(text: str) -> tuple[Iterator[str], bool] | None:
    """The URLs as written, and whether they are other sitemaps. None for what is no sitemap."""
    if "<!ENTITY" in text and text.lstrip()[:14].lower() != "<!doctype html":
        raise SitemapError(Outcome.BAD_SITEMAP, "it declares XML entities")
    text = _COMMENT.sub("", text) if "<!--" in text else text
    root = _ROOT.search(text, 0, HEAD)
    if root is None:
        is_a_list = "<" not in text[:HEAD] and _LINE.search(text, 0, HEAD)
        return ((line[1] for line in _LINE.finditer(text)), False) if is_a_list else None
    if root[2] not in ("urlset", "sitemapindex"):
        return _feed_urls(text), False
    # Images and videos have a `loc` too, under a prefix of their own.
    places = re.finditer(rf"<(?:{re.escape(root[1] or '')})?(?:loc|sitemap)(?:\s[^<>]*+)?>{_TEXT}", text)
    return (url for found in places if (url := _value(found[1], found[2]))), root[2] == "sitemapindex"


def _feed_urls(text: str) -> Iterator[str]:
    is_in_an_entry = False
    for found in _ATOM_ENTRY.finditer(text):
        if found[2]:
            is_in_an_entry = not found[1]
        elif is_in_an_entry:
            attributes = {name: double or single for name, double, single in _ATTRIBUTE.findall(found[3])}
            url = _value(None, attributes["href"]) if "href" in attributes else _value(found[4], found[5])
            if url and attributes.get("rel", "alternate") == "alternate":
                yield url


def _value(literal: str | None, escaped: str | None) -> str:
    return (literal or _ENTITY.sub(lambda entity: html.unescape(entity[0]), escaped or "")).strip()
