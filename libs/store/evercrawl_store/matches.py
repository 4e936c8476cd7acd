"""Which product each offer is: the matcher's answer, and what people have said, which overrules it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum, auto

from evercrawl_core.contracts.plain import to_plain
from evercrawl_core.runtime.concurrency import together
from evercrawl_store.cells import Cell, Cells
from evercrawl_store.documents import Document
from evercrawl_store.journal import Journal, Note, Subject
from evercrawl_store.name_journal import NameJournal
from evercrawl_store.tables import CATALOG_STATE, MATCHES, PRODUCT_MATCHES, Backend, Key, buckets, in_bucket

_MATCHED_SITES = "matched"


class MatchStatus(StrEnum):
    MATCHED = auto()
    REVIEW = auto()
    REJECTED = auto()


@dataclass(frozen=True, slots=True)
class Answers:
    """All that is said of one offer."""

    proposed: str | None = None  # by the matcher
    is_certain: bool = False
    score: float = 0.0
    reasons: list[str] = field(default_factory=list)
    confirmed: str | None = None
    rejected: list[str] = field(default_factory=list)

    @property
    def product_id(self) -> str | None:
        """The product that it is compared with."""
        return self.confirmed or (self.proposed if self.is_certain and self.proposed not in self.rejected else None)

    def by_product(self) -> dict[str, Document]:
        def pair(product_id: str, status: MatchStatus, said: str | None = None) -> Document:
            is_proposed = product_id == self.proposed
            return {
                "status": str(status),
                "score": self.score if is_proposed else None,
                "reasons": [*filter(None, [said]), *(self.reasons if is_proposed else ())],
                "by": "person" if said else "matcher",
            }

        pairs = {one: pair(one, MatchStatus.REJECTED, "rejected by a person") for one in self.rejected}
        if self.confirmed:
            pairs[self.confirmed] = pair(self.confirmed, MatchStatus.MATCHED, "confirmed by a person")
        elif self.proposed and self.proposed not in pairs:
            pairs[self.proposed] = pair(self.proposed, MatchStatus.MATCHED if self.is_certain else MatchStatus.REVIEW)
        return pairs


class Matches:
    def __init__(self, backend: Backend, journal: Journal, site_journal: NameJournal) -> None:
        self._journal = journal
        self._site_journal = site_journal
        self._by_offer = Cells(backend, MATCHES)
        self._by_product = Cells(backend, PRODUCT_MATCHES)
        self._state = Cells(backend, CATALOG_STATE)

    async def fetch(self, site: str, offer_id: str) -> tuple[Answers, int]:
        """With the stamp that `replace` needs."""
        cell = await self._by_offer.fetch(in_bucket(site, offer_id))
        return (Answers(**cell.document or {}), cell.stamp) if cell else (Answers(), 0)

    async def replace(self, site: str, offer_id: str, old: Answers, stamp: int, new: Answers) -> None:
        """The offer's own row goes last, so that a replay still knows which products to tell."""
        before, after, stamp = old.by_product(), new.by_product(), stamp + 1

        async def put_pair(product_id: str) -> None:
            names = {"id": product_id, "site": site, "offer_id": offer_id}
            pair = names | {"status": after[product_id]["status"]} if product_id in after else None
            await self._journal.put(Note(Subject.PAIR, (product_id, site, offer_id), stamp))
            await self._by_product.put((product_id, f"{site} {offer_id}"), pair, stamp)

        await together(map(put_pair, {*before, *after}))
        await self._by_offer.put(in_bucket(site, offer_id), to_plain(new), stamp)

    async def fetch_of_product(self, product_id: str) -> list[Document]:
        return [cell.document async for _, cell in self._by_product.fetch_all((product_id,)) if cell.document]

    def of_products(self, product_ids: Iterable[str]) -> Iterator[Document]:
        """Each has the product's `id`, a `status`, and the offer's `site` and `offer_id`."""
        return self._by_product.documents((product_id,) for product_id in product_ids)

    def pairs(self) -> Iterator[Document]:
        """The same, of all products."""
        return self._by_product.documents()

    def pair_cells(self, names: Iterable[tuple[str, ...]]) -> Iterator[tuple[str, Cell]]:
        """For each product's id, site and offer's id. The text is the last two."""
        return self._by_product.scan((product_id, f"{site} {offer_id}") for product_id, site, offer_id in names)

    def of_offers(self, names: Iterable[tuple[str, str]]) -> dict[str, Answers]:
        """By id, for these sites and ids."""
        cells = self._by_offer.scan(in_bucket(*name) for name in names)
        return {offer_id: Answers(**cell.document) for offer_id, cell in cells if cell.document}

    def of_site(self, site: str) -> Iterator[tuple[str, Answers]]:
        """By offer."""
        cells = self._by_offer.scan(buckets(site))
        return ((offer_id, Answers(**cell.document)) for offer_id, cell in cells if cell.document)

    async def put_site_version(self, site: str, version: int) -> None:
        await self._state.put((_MATCHED_SITES, site), {}, version)
        await self._site_journal.note([site])

    def site_versions(self, sites: Iterable[str] | None = None) -> dict[str, int]:
        """The version of the catalogue that each site's stored matches are for."""
        keys: list[Key] = [(_MATCHED_SITES,)] if sites is None else [(_MATCHED_SITES, site) for site in sites]
        return {site: cell.stamp for site, cell in self._state.scan(keys)}
