"""How pages are read, by the seeds as the store lists them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, suppress

from evercrawl_core.contracts.records.requests import Section
from evercrawl_core.contracts.records.seeds import Seed
from evercrawl_core.errors import FatalError, UnavailableError
from evercrawl_core.seeds.markets import market_basis
from evercrawl_core.seeds.sections import Sections, sections_of
from evercrawl_core.seeds.validation import seed_id_of
from evercrawl_core.web.urls import site_of
from evercrawl_store.documents import Document
from evercrawl_store.store import Store

Place = tuple[str, str | None]  # a site and a market


class ListedSeeds:
    def __init__(self, listed: Iterable[Document], arriving: Iterable[Seed] = ()) -> None:
        """`arriving` are about to be applied, in this order."""
        self._seeds: dict[str, tuple[Place, list[Section]]] = {}
        applied = 0
        for one in listed:
            seed = Seed(**{name: one[name] for name in ("url", "currency", "rules", "watch")})
            own = list(sections_of(one["id"], seed, one.get("applied", 0), one.get("start_url")))
            self._seeds[one["id"]] = (one["site"], one.get("in_market") or one["market"] or _plain_market(one)), own
            applied = max(applied, one.get("applied", 0))
        for number, seed in enumerate(arriving, applied + 1):
            seed_id, market = seed_id_of(seed), seed.market or market_basis(seed) or None
            place = self._seeds[seed_id][0] if seed.cookies and seed_id in self._seeds else (site_of(seed.url), market)
            self._seeds[seed_id] = place, list(sections_of(seed_id, seed, number))
        self._by_place: defaultdict[Place, list[Section]] = defaultdict(list)
        for place, own in self._seeds.values():
            self._by_place[place] += own
        self._sections: dict[Place, Sections] = {}

    def is_in(self, seed_id: str, site: str, market: str | None) -> bool:
        return seed_id in self._seeds and self._seeds[seed_id][0] == (site, market)

    def sections(self, site: str, market: str | None) -> Sections:
        if (site, market) not in self._sections:
            self._sections[site, market] = Sections(self._by_place[site, market])
        return self._sections[site, market]

    def overruling(self, seed_id: str) -> str | None:
        """A warning, if the seed ties with others and overrides them because it was applied last."""
        place, own = self._seeds[seed_id]
        others = self.sections(*place).overruled_by(own)
        return f"its rules or currency now hold in place of those of {', '.join(others)}" if others else None


def overrulings(commands: Sequence[object], open_store: Callable[[], AbstractContextManager[Store]]) -> dict[str, str]:
    """By seed, for those about to be applied. A store that is missing or down holds no seed back."""
    arriving = [one for one in commands if isinstance(one, Seed)]
    if not (stating := [seed_id_of(seed) for seed in arriving if seed.rules or seed.currency]):
        return {}
    listed = []
    with suppress(FatalError, UnavailableError), open_store() as store:
        listed = store.seeds.of_sites(*(site_of(seed.url) for seed in arriving if seed.rules or seed.currency))
    seeds = ListedSeeds(listed, arriving)
    return {seed_id: words for seed_id in stating if (words := seeds.overruling(seed_id))}


def _plain_market(listed: Document) -> str | None:
    """Format 1 did not list a seed's market. One that hangs on secrets is known once the seed has run again."""
    return "unknown" if listed["cookies"] or listed["proxies"] else listed["language"]
