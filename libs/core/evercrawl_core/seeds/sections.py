"""Which seed's `rules` and `currency` a page is read with, so that it reads the same whichever seed fetched it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from operator import attrgetter

from evercrawl_core.contracts.records.requests import Hints, Section
from evercrawl_core.contracts.records.seeds import Seed
from evercrawl_core.web.page_addresses import Address, address_of, page_key
from evercrawl_core.web.urls import host_of

MAX_FOR_A_REDIRECT = 8
_FIELDS = ("currency", "rules")
_WATCHED = 10**6

Folder = tuple[str, str, tuple[str, ...]]  # a host, a locale and a path


def sections_of(seed_id: str, seed: Seed, applied: int = 0, start_url: str | None = None) -> Iterator[Section]:
    own = Section(seed_id, seed.url, seed.currency, seed.rules, applied)
    if seed.url not in seed.watch:
        yield own
    if start_url and host_of(start_url) != host_of(seed.url):  # the shop has moved
        yield replace(own, url="/".join([*start_url.split("/")[:3], seed.url.split("/", 3)[3]]))
    if seed.currency or seed.rules:
        yield from (replace(own, url=url, is_watched=True) for url in seed.watch)


class Sections:
    """Those of one site and market."""

    def __init__(self, sections: Iterable[Section]) -> None:
        self._watched: defaultdict[str, list[Section]] = defaultdict(list)
        self._by_folder: defaultdict[Folder, list[Section]] = defaultdict(list)
        self._last: dict[tuple[str, str, str], Section] = {}  # by host, locale and field
        for section in sorted(sections, key=attrgetter("applied")):
            self._peers(section).append(section)
            address = address_of(section.url)
            for field in _FIELDS if not section.is_watched else ():
                if getattr(section, field):
                    self._last[address.host, address.locale, field] = section
        widest = sorted(self._by_folder, key=lambda folder: len(folder[2]))[:MAX_FOR_A_REDIRECT]
        self._widest = [one for folder in widest for one in _deciding(self._by_folder[folder])]

    def around(self, url: str) -> list[Section]:
        """The few that may decide for a URL, or for one that it redirects to."""
        if not self._last and not self._watched:
            return []
        address = address_of(url)
        found = [*_deciding(self._watched.get(address.key, [])), *self._widest]
        for locale in _locales_around(address):
            for length in range(len(address.segments) + 1):
                found += _deciding(self._by_folder.get((address.host, locale, address.segments[:length]), []))
        found += filter(None, (self._last.get((address.host, address.locale, field)) for field in _FIELDS))
        return list({id(section): section for section in found}.values())

    def overruled_by(self, own: Iterable[Section]) -> list[str]:
        """The seeds that tie with these sections' seed, were applied before it, and state something else."""
        return sorted(
            {
                other.seed_id
                for section in own
                if section.currency or section.rules
                for other in self._peers(section)
                if other.applied < section.applied and other.seed_id != section.seed_id and _disagree(section, other)
            }
        )

    def _peers(self, section: Section) -> list[Section]:
        if section.is_watched:
            return self._watched[page_key(section.url)]
        address = address_of(section.url)
        return self._by_folder[address.host, address.locale, address.folder]


def with_settings(hints: Hints, url: str, sections: list[Section]) -> Hints:
    """`sections` are those around the URL that was requested."""
    page = address_of(url)
    ranked = [(closeness, one) for one in sections if (closeness := _closeness(one, page)) is not None]
    ranked.sort(key=lambda pair: (pair[0], pair[1].applied), reverse=True)
    if any(0 < len(address_of(one.url).folder) < len(page.segments) for closeness, one in ranked if closeness >= 0):
        ranked = [pair for pair in ranked if pair[0] >= 0]  # the page is in another seed's part of the shop
    return replace(
        hints,
        currency=next((one.currency for _, one in ranked if one.currency), None),
        rules=next((one.rules for _, one in ranked if one.rules), {}),
    )


def _closeness(section: Section, page: Address) -> int | None:
    """Below 0 for a seed such as `/c/kettles`, whose products lie elsewhere in its language and region."""
    own = address_of(section.url)
    if section.is_watched:
        return _WATCHED
    if own.host != page.host:
        return None
    is_inside = page.segments[: len(own.folder)] == own.folder
    if is_inside and (own.locale == page.locale or (own.locale in _locales_around(page) and not own.folder)):
        return len(own.folder) + len(own.locale and own.locale.split("/"))
    return -1 if own.locale == page.locale else None


def _locales_around(page: Address) -> set[str]:
    return {"", page.locale.partition("/")[0], page.locale}


def _deciding(peers: list[Section]) -> list[Section]:
    stating = (next((one for one in reversed(peers) if getattr(one, field)), None) for field in _FIELDS)
    return list(filter(None, stating)) or peers[-1:]


def _disagree(one: Section, other: Section) -> bool:
    pairs = ((getattr(one, field), getattr(other, field)) for field in _FIELDS)
    return any(ours and theirs and ours != theirs for ours, theirs in pairs)
