"""What a link looks like, and how it relates to the page that holds it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from evercrawl_core.urls import digest, looks_like_a_nonce, name_of, split_url
from evercrawl_scheduler.rows import ShapeKind

MAX_SEGMENTS = 5
MAX_NAMES = 4
_PAGING = re.compile(
    r"(\w*[_-])?(p|pg|pag|page[ds]?|pagina|p%C3%A1gina|seite|offset|start|skip|from|cursor|after)([_-]?(no|nr|num|number|index))?"
    r"|currentpage|pagenum(ber)?",
    re.IGNORECASE,
)
_SECTION = re.compile(r"[A-Za-z_]{1,12}(-[A-Za-z]{2})?|index\.\w+")
_TELLING = frozenset({"p", "c", "dp", "page", "product", "products", "item", "category", "tag", "reviews", "filter"})


@dataclass(frozen=True, slots=True)
class Spelling:
    address: str
    parameters: list[str]
    key: str

    @classmethod
    def of(cls, url: str, ignored: Sequence[str]) -> "Spelling":
        address, parameters = split_url(url, ignored)
        return cls(address, parameters, digest(address, *parameters))

    def extends(self, other: "Spelling") -> bool:
        """Its path has all segments of the other's, and more, which may repeat them."""
        ours, theirs = (Counter(filter(None, one.address.split("/")[3:])) for one in (self, other))
        return bool(theirs) and theirs < ours

    @property
    def suspect(self) -> str | None:
        """The parameter that is most likely noise."""
        others = [part for part in self.parameters if not _PAGING.fullmatch(name_of(part))]
        return next(filter(looks_like_a_nonce, self.parameters), others[-1] if others else None)

    @property
    def base(self) -> str:
        """Equal for URLs that differ only in the value of that parameter."""
        if (suspect := self.suspect) is None:
            return ""
        return digest(self.address, *(part for part in self.parameters if part != suspect))[:16]


def shape_of(link: Spelling, page: Spelling, *, is_respelt: bool) -> tuple[ShapeKind, str]:
    """Filters stack into endless sets of names, so a link to the page's own path is known by what it changes."""
    pattern = _path_pattern(link)
    if not link.parameters:
        return ShapeKind.NEAR, pattern
    if is_respelt and (suspect := link.suspect) and looks_like_a_nonce(suspect):
        return ShapeKind.RESPELT, f"{pattern}?{_named(suspect)}"
    meant = [part for part in link.parameters if not looks_like_a_nonce(part)]
    changed = [part for part in meant if part not in page.parameters]
    if link.address == page.address and meant and len(changed) <= 1:
        is_paging = bool(changed) and bool(_PAGING.fullmatch(name_of(changed[0])))
        return ShapeKind.PAGING if is_paging else ShapeKind.FACET, f"{pattern}?{_named(changed[0]) if changed else '*'}"
    names = list(dict.fromkeys(map(_named, link.parameters)))
    name = f"{pattern}?{'&'.join(names[:MAX_NAMES])}{'&…' * (len(names) > MAX_NAMES)}"
    return ShapeKind.RESPELT if is_respelt else ShapeKind.QUERY, name


def _named(parameter: str) -> str:
    name, equals, _ = parameter.partition("=")
    return f"{re.sub(r'[0-9]{3,}', '*', name)[:30]}=*" if equals else "*"


def _path_pattern(link: Spelling) -> str:
    segments = [segment for segment in link.address.split("/")[3:] if segment]
    names_a_section = (
        bool(segments) and (len(segments) > 1 or bool(link.parameters)) and _SECTION.fullmatch(segments[0])
    )
    shown = [
        segment if segment.lower() in _TELLING or (names_a_section and not position) else "*"
        for position, segment in enumerate(segments[:MAX_SEGMENTS])
    ]
    return "/" + "/".join(shown) + "/**" * (len(segments) > MAX_SEGMENTS)
