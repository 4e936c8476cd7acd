"""A page's links, as a browser would resolve them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from selectolax.lexbor import LexborNode

from evercrawl_core.web.html_page import HtmlPage
from evercrawl_core.web.page_marks import Mark
from evercrawl_core.web.urls import (
    MAX_URL_LENGTH,
    absolute_url,
    digest,
    escape_bytes,
    fetchable_url,
    host_of,
    is_web_url,
    origin_of,
)

# So that a report stays one record. A sitemap's URLs always compress, since the sitemap itself did.
MAX_LINK_BYTES, MAX_LISTED_BYTES = 8 * 2**20, 15 * 2**20
MAX_REMEMBERED, MAX_REMEMBERED_LENGTH = 30_000, 300
_REFRESH = re.compile(r"""url\s*=\s*["']?([^"']+)""", re.IGNORECASE)
_DEED = re.compile(
    r"\W*(?:add to (?:cart|bag|basket|wish ?list)|adicionar ao carrinho|añadir (?:al carrito|a la cesta)"
    r"|in den warenkorb"
    r"|ajouter au panier|加入购物车|(?:log|sign) ?(?:out|off)|sair|cerrar sesión|abmelden|(?:se )?déconne\w+"
    r"|退出登录)\W*"
)


@dataclass(frozen=True)
class Links:
    urls: list[str]
    dropped: dict[str, int]


def find_links(page: HtmlPage, url: str) -> Links:
    written: dict[str, LexborNode | None] = {}  # with its element, where it has only one
    for link, node in _written_links(page):
        if link is not None:
            written[link] = None if link in written else node
    unsure = [(link, node) for link, node in written.items() if node and ("?" in link or len(link) < 30)]
    actions = {link for link, node in unsure if _says_a_deed(node)}
    if page.outline.may_have(Mark.LINK_METHOD):
        actions |= {link for link, node in unsure if (node.attrs.get("data-method") or "get").lower() != "get"}
    followed = (link if link.isascii() else _with_its_query_in(page, link) for link in written if link not in actions)
    links = resolve(followed, _base_of(page, url), url, MAX_LINK_BYTES)
    return Links(links.urls, links.dropped | ({"action": len(actions)} if actions else {}))


def resolve(written: Iterable[str], base: str, own: str, room: int) -> Links:
    urls: dict[str, None] = {}
    dropped: Counter[str] = Counter()
    origin = origin_of(base)
    for link in written:
        if room < 0:
            dropped["over_limit"] += 1
            continue
        is_rooted = link.startswith(("/", "https://", "http://")) and len(link) <= MAX_REMEMBERED_LENGTH
        target = _remembered_target(link, origin) if is_rooted else _target(link, base)
        if target is None:
            dropped["invalid"] += 1
            continue
        if target in urls or target == own or not is_web_url(target):
            continue
        if len(target) > MAX_URL_LENGTH:
            dropped["too_long"] += 1
        elif (room := room - len(target) - 1) < 0:
            dropped["over_limit"] += 1
        else:
            urls[target] = None
    return Links(list(urls), dict(dropped))


def canonical_of(page: HtmlPage, url: str) -> str | None:
    links = (node for node in page.tags["link"] if (node.attrs.get("rel") or "").lower() == "canonical")
    node = next((node for node in links if "href" in node.attrs and node.parent and node.parent.tag == "head"), None)
    target = fetchable_url(node.attrs.get("href") or "", _base_of(page, url)) if node else None
    return target if target and host_of(target) == host_of(url) else None


def next_page_of(page: HtmlPage, url: str) -> str | None:
    anchors = page.tags["a"] if page.outline.may_have(Mark.NEXT_LINK) else []
    node = next(filter(_is_next, (*page.tags["link"], *anchors)), None)
    return fetchable_url(node.attrs.get("href") or "", _base_of(page, url)) if node else None


def fingerprint_of(links: list[str], url: str) -> str:
    """Leaves out what differs between pages that list the same things: queries, and links to their other pages."""
    own = url.partition("?")[0].rstrip("0123456789/")
    paths = {link.partition("?")[0] for link in links}
    return digest(*sorted(path for path in paths if path.rstrip("0123456789/") != own))[:12]


def _written_links(page: HtmlPage) -> Iterator[tuple[str | None, LexborNode]]:
    for node in page.tags["meta"]:
        if (node.attrs.get("http-equiv") or "").lower() == "refresh":
            found = _REFRESH.search(node.attrs.get("content") or "")
            yield found[1] if found else None, node
    for node in (*filter(_is_next, page.tags["link"]), *page.tags["a"], *page.tags["area"]):
        yield node.attrs.get("href"), node
    for node in (*page.tags["frame"], *page.tags["iframe"]):
        yield node.attrs.get("src"), node


def _is_next(node: LexborNode) -> bool:
    return "next" in (node.attrs.get("rel") or "").lower().split()


def _with_its_query_in(page: HtmlPage, link: str) -> str:
    """A browser sends a path in UTF-8, and a query in the page's own encoding."""
    address, mark, query = link.partition("?")
    if page.encoding.startswith("utf"):
        return link
    return address + mark + escape_bytes(query.encode(page.encoding, errors="xmlcharrefreplace"))


def _target(link: str, base: str) -> str | None:
    try:
        return absolute_url(link, base)
    except ValueError:
        return None


# Most of a page's links are its shop's menu, and lead to the same place from each of its pages.
_remembered_target = lru_cache(MAX_REMEMBERED)(_target)


def _says_a_deed(node: LexborNode) -> bool:
    """Its URL may say nothing, and its words do."""
    first = node.first_child
    words = first.text_content if first is not None and first.next is None else None
    return bool(words and len(words) < 80 and _DEED.fullmatch(words.lower()))


def _base_of(page: HtmlPage, url: str) -> str:
    node = next((node for node in page.tags["base"] if "href" in node.attrs), None)
    return (node and fetchable_url(node.attrs.get("href") or "", url)) or url
