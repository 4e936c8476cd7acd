"""The seeds of each site, which together decide each seed's market and whose rules apply to a page."""

from collections import defaultdict
from collections.abc import Iterable

from evercrawl_core.contracts.records.frontier import SealedSecrets
from evercrawl_core.contracts.records.seeds import Seed
from evercrawl_core.contracts.records.status import SeedState
from evercrawl_core.seeds.markets import exact_market, is_derived, market_basis
from evercrawl_core.seeds.sections import Sections, sections_of
from evercrawl_scheduler.state.rows import SeedRow

MAX_MARKETS = 20


class SiteSeeds:
    def __init__(self, rows: Iterable[SeedRow]) -> None:
        self._by_site: defaultdict[str, dict[int, SeedRow]] = defaultdict(dict)
        self._sections: dict[str, dict[str | None, Sections]] = {}  # by site and market
        for row in rows:
            self.note(row)

    def note(self, row: SeedRow) -> None:
        """Call it when a seed is added, changed or removed."""
        self._sections.pop(row.site, None)
        self._by_site[row.site][row.seed_number] = row
        if row.state == SeedState.REMOVED:
            del self._by_site[row.site][row.seed_number]

    def of(self, site: str) -> Iterable[SeedRow]:
        return self._by_site.get(site, {}).values()

    def has_seeds(self, site: str, market: str | None) -> bool:
        return any(row.market == market for row in self._by_site[site].values())

    def sections(self, site: str, market: str | None) -> Sections:
        known = self._sections.setdefault(site, {})
        if market not in known:
            rows = (row for row in self._by_site[site].values() if row.market == market)
            known[market] = Sections(
                one for row in rows for one in sections_of(row.seed_id, row.seed, row.applied, row.start_url)
            )
        return known[market]

    def markets_for(
        self, site: str, seed: Seed, sealed: SealedSecrets | None, earlier: SeedRow | None
    ) -> dict[str, str]:
        """A seed keeps its market when its login is renewed. Another login to the same shop may see other prices."""
        markets, basis = dict(earlier.markets) if earlier else {}, market_basis(seed, sealed)
        if earlier and is_derived(name := earlier.market) and name:
            markets[market_basis(earlier.seed, earlier.sealed)] = name
        if not seed.market and basis not in markets and (exact := exact_market(seed, sealed)) and exact != basis:
            peers = [row for row in self._by_site[site].values() if row is not earlier]
            same_login = next((row.market for row in peers if exact_market(row.seed, row.sealed) == exact), None)
            markets[basis] = same_login or (exact if any(row.market == basis for row in peers) else basis)
        return dict(list(markets.items())[-MAX_MARKETS:])
