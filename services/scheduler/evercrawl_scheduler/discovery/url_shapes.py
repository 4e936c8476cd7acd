"""Gives each link a shape: a URL pattern such as `/c/*?color=*`, and a kind that says how it relates to its page."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from urllib.parse import unquote

from evercrawl_core.web.urls import digest, looks_like_a_nonce, name_of, split_url
from evercrawl_scheduler.state.rows import ShapeKind

MAX_SEGMENTS = 5
MAX_NAMES = 4
PAGE_NUMBER = "[n]"  # ends the name of a shape that pages by its path
_PAGE_WORDS = (
    "p|pg|pag|page[dns]?|pagina|p%C3%A1gina|seite|strana|strona|stranka|stranica|stranitsa|sayfa|sida|sivu"
    "|oldal|selida|halaman|trang|offset|start|skip|from|cursor|after"
)
_PAGING = re.compile(
    r"(?!(\w*[_-])?(per|pro|por|par|on)[_-]|(?!page|limit)\w+[_-]from)"  # such as per_page and price_from
    rf"(\w*[_-]|current|cur|limit)?({_PAGE_WORDS})([_-]?(no|nr|num|number|index)|_\d)?|page(\[|%5B)\w+(\]|%5D)",
    re.IGNORECASE,
)
_PAGE_IN_PATH = re.compile(rf"(?:[/_,-](?:{_PAGE_WORDS})[/_=,-]?\d+|/\d{{1,3}})$", re.IGNORECASE)
# Some shops have one path, and say in a parameter which kind of page is meant.
_ROUTE = re.compile(r"(route|controller|main_page|action|dispatch|view|option|module|cl)=(?:[a-z_./|]|%2F|%7C){1,60}")
_NAMED_PAGE_IN_PATH = re.compile(r"/(?:page|seite|pagina|strona)[/-]\d+/?$", re.IGNORECASE)
_LISTING_WORD = re.compile(
    r"(?<![a-z])(?:collections?|[ck]ategor\w+|[ck]atalog\w*|shop|store|sale|clearance|outlet|new|arrivals|deals|offers"
    r"|specials|brands?|angebote|neu(?:heiten)?|soldes|nouveautes|boutique|ofertas|novedades|tienda|loja|promo\w*)(?![a-z])",
    re.IGNORECASE,
)
_ENDING = re.compile(r"/$|\.html?$")
_ESCAPED_AGAIN = re.compile(r"%(?:25)+")
_BETWEEN_PARTS = re.compile(r"[/?&;,]")
_FOLDER_NAME = re.compile(r"[A-Za-z_]{1,12}(-[A-Za-z]{2})?|index\.\w+")
_KEPT_SEGMENTS = frozenset(
    {"p", "c", "dp", "page", "product", "products", "item", "category", "tag", "reviews", "filter"}
)


@dataclass(frozen=True, slots=True)
class ParsedUrl:
    address: str
    parameters: list[str]
    key: str

    @classmethod
    def of(cls, url: str, ignored: Sequence[str]) -> "ParsedUrl":
        address, parameters = split_url(url, ignored)
        return cls(address, parameters, digest(address, *parameters))

    def extends(self, other: "ParsedUrl") -> bool:
        """Its path has all segments of the other's, and more, which may repeat them."""
        ours, theirs = (Counter(filter(None, one.address.split("/")[3:])) for one in (self, other))
        return bool(theirs) and theirs < ours

    @property
    def parts(self) -> Counter[str]:
        """Its segments and its parameters' names, those of a URL in a parameter too. A page number stays whole."""
        written = "&".join([self.address.split("/", 3)[3].rstrip("/"), *self.parameters])
        parts = _BETWEEN_PARTS.split(unquote(_ESCAPED_AGAIN.sub("%", written), errors="backslashreplace"))
        return Counter(part if "=" not in part or _is_paging(part) else f"{name_of(part)}=" for part in parts)

    @property
    def noise_parameter(self) -> str | None:
        """The parameter that is most likely noise."""
        others = [part for part in self.parameters if not _is_paging(part)]
        return next(filter(looks_like_a_nonce, self.parameters), others[-1] if others else None)

    @property
    def base(self) -> str:
        """Equal for URLs that differ only in the value of that parameter."""
        if (noise_parameter := self.noise_parameter) is None:
            return ""
        return digest(self.address, *(part for part in self.parameters if part != noise_parameter))[:16]


def has_grown(link: ParsedUrl, page_parts: Counter[str]) -> bool:
    """Whether it is its page's URL with still more copies of what that holds."""
    if len(page_parts) == page_parts.total():
        return False  # a second copy is common in honest URLs
    parts = link.parts
    return parts.keys() == page_parts.keys() and parts > page_parts


def pattern_of(url: str) -> str:
    """Unlike a shape's name, it does not depend on the page that links the URL."""
    link = ParsedUrl.of(url, ())
    names = {
        one if _ROUTE.fullmatch(one) else _named(one)
        for one in link.parameters
        if not _is_paging(one) or _is_an_id(one)
    }
    first_page = replace(link, address=_NAMED_PAGE_IN_PATH.sub("", link.address))
    path = _path_pattern(first_page)
    return "?".join(["/*" if path[1:] in _KEPT_SEGMENTS else path, *sorted(names)[:MAX_NAMES]])


def looks_like_a_listing(url: str) -> bool:
    link = ParsedUrl.of(url, ())
    return all(map(_is_paging, link.parameters)) and bool(_LISTING_WORD.search(link.address.split("/", 3)[3]))


def _is_an_id(parameter: str) -> bool:
    """As often as it is a page's number."""
    return name_of(parameter) == "p"


def top_folder_of(name: str) -> str:
    return "/".join([*name.partition("?")[0].split("/")[:2], "**"])


def shape_of(link: ParsedUrl, page: ParsedUrl, *, is_respelt: bool, is_next: bool) -> tuple[ShapeKind, str]:
    """Filters stack into endless sets of names, so a link to the page's own path is known by what it changes."""
    pattern = _path_pattern(link)
    if not link.parameters:
        is_paging = is_next or _pages_by_path(link, page)
        return ShapeKind.NEAR, f"{pattern.rpartition('/')[0]}/{PAGE_NUMBER}" if is_paging else pattern
    if is_respelt and (noise_parameter := link.noise_parameter) and looks_like_a_nonce(noise_parameter):
        return ShapeKind.RESPELT, f"{pattern}?{_named(noise_parameter)}"
    meant = [part for part in link.parameters if not looks_like_a_nonce(part)]
    changed = [part for part in meant if part not in page.parameters]
    if len(changed) > 1:  # a filter goes back to the first page
        changed = [part for part in changed if not (_is_paging(part) and part.endswith(("=0", "=1")))]
    if is_next:
        return ShapeKind.PAGING, f"{pattern}?{_named(changed[-1]) if changed else '*'}"
    if link.address == page.address and meant and len(changed) <= 1:
        is_paging = bool(changed) and _is_paging(changed[0])
        return ShapeKind.PAGING if is_paging else ShapeKind.FACET, f"{pattern}?{_named(changed[0]) if changed else '*'}"
    names = list(dict.fromkeys(map(_named, link.parameters)))
    name = f"{pattern}?{'&'.join(names[:MAX_NAMES])}{'&…' * (len(names) > MAX_NAMES)}"
    return ShapeKind.RESPELT if is_respelt else ShapeKind.QUERY, name


def _is_paging(parameter: str) -> bool:
    return bool(_PAGING.fullmatch(name_of(parameter)))


def _pages_by_path(link: ParsedUrl, page: ParsedUrl) -> bool:
    listing, is_numbered = _PAGE_IN_PATH.subn("", _ENDING.sub("", link.address))
    own = _ENDING.sub("", page.address) if is_numbered else ""
    return bool(own) and listing in (own, _PAGE_IN_PATH.sub("", own))


def _named(parameter: str) -> str:
    name, equals, _ = parameter.partition("=")
    return f"{re.sub(r'[0-9]{3,}', '*', name)[:30]}=*" if equals else "*"


def _path_pattern(link: ParsedUrl) -> str:
    segments = [segment for segment in link.address.split("/")[3:] if segment]
    names_a_folder = (
        bool(segments) and (len(segments) > 1 or bool(link.parameters)) and _FOLDER_NAME.fullmatch(segments[0])
    )
    shown = [
        segment if segment.lower() in _KEPT_SEGMENTS or (names_a_folder and not position) else "*"
        for position, segment in enumerate(segments[:MAX_SEGMENTS])
    ]
    return "/" + "/".join(shown) + "/**" * (len(segments) > MAX_SEGMENTS)
