"""A parsed page, with the parts that several sources look at."""

import re
from datetime import UTC, date, datetime
from functools import cached_property
from urllib.parse import parse_qsl, unquote

from evercrawl_core.web.html_page import HtmlPage
from evercrawl_core.web.page_marks import Mark
from evercrawl_core.web.page_tokens import READ_META
from evercrawl_core.web.urls import absolute_url, is_web_url
from evercrawl_extraction.values import clean_text

SHORT_SCRIPT = 10_000  # characters. One that is cheap to search for a platform that the address does not suggest
_SCRIPT = re.compile(r"\.(?:php|aspx?|jsp|cgi|cfm)$|^$")
_PRODUCT_ID = re.compile(r"p?id|p|(?:products?|prod|item|goods)(?:_?id)?|id_product")


class Document:
    def __init__(self, html: HtmlPage, url: str, today: date | None = None) -> None:
        self.html, self.today = html, today or datetime.now(UTC).date()
        self.url = web_url(url, None) or "http://unknown.invalid/"
        self.tree, self.tags = html.tree, html.tags

    @cached_property
    def meta(self) -> dict[str, str]:
        found: dict[str, str] = {}
        for node in self.tags["meta"]:
            attributes = node.attributes
            name = (attributes.get("property") or attributes.get("name") or "").lower()
            if (content := attributes.get("content")) and READ_META.search(name):
                found.setdefault(name, content)
        return found

    @cached_property
    def title(self) -> str:
        """An icon's title is not the page's."""
        titles = (node for node in self.tags["title"] if node.parent and node.parent.tag in ("head", "body"))
        return next((clean_text(node.text()) or "" for node in titles), "")

    @cached_property
    def first_headings(self) -> list[str]:
        return [node.text()[:200] for node in self.tags["h1"][:2]]

    @cached_property
    def canonical(self) -> str | None:
        links = (node for node in self.tags["link"] if (node.attrs.get("rel") or "").lower() == "canonical")
        return next((web_url(node.attrs.get("href"), self.url) for node in links), None)

    @cached_property
    def parameters(self) -> dict[str, str]:
        return parameters_of(self.url)

    @cached_property
    def scripts(self) -> list[tuple[str, str]]:
        """The type and the text of each inline script."""
        pairs = zip(self.tags["script"], self.html.script_texts, strict=True)
        return [((node.attrs.get("type") or "").lower(), text) for node, text in pairs if text]

    def scripts_if(self, mark: Mark) -> list[tuple[str, str]]:
        """None of them where the page lacks the mark, which spares searching each."""
        return self.scripts if self.html.outline.may_have(mark) else []

    def is_own_address(self, link: str | None) -> bool | None:
        """None for what is no link. Hosts are not compared: shops have mirrors, and their markup names any."""
        url = web_url(link, self.url)
        if url is None:
            return None
        theirs = parameters_of(url)
        for own in filter(None, (self.url, self.canonical)):
            if path_of(url) == path_of(own):
                ours = parameters_of(own)
                if _SCRIPT.search(path_of(url)) and any(map(_PRODUCT_ID.fullmatch, theirs.keys() - ours.keys())):
                    continue  # one script serves both the listing and its products
                return all(ours[name] == theirs[name] for name in ours.keys() & theirs.keys() - VARIANT_PARAMETERS)
        return False


VARIANT_PARAMETERS = frozenset(
    {"variant", "variation", "variation_id", "variantid", "sku", "skuid", "idsku", "size", "color", "colour"}
)


def declared_url(html: str) -> str:
    document = Document(HtmlPage(html), "")
    return document.canonical or web_url(document.meta.get("og:url"), None) or ""


def web_url(link: str | None, base: str | None) -> str | None:
    try:
        url = absolute_url(link, base) if link else None
    except ValueError:
        return None
    return url if url and is_web_url(url) else None


def path_of(url: str) -> str:
    return unquote(url.split("/", 3)[3].partition("?")[0].rstrip("/"), errors="backslashreplace")


def parameters_of(url: str) -> dict[str, str]:
    return {name.lower(): value for name, value in parse_qsl(url.partition("?")[2], errors="backslashreplace")}
