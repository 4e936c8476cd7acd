"""Seeds as they are listed, and the rejected ones."""

from collections.abc import Collection, Iterator
from dataclasses import asdict, dataclass
from itertools import islice
from operator import itemgetter

from evercrawl_core.contracts.records.seeds import HALF_RESTORED, SECRETS_LOST
from evercrawl_core.contracts.records.status import SeedReceipt, SeedState, SeedStatus
from evercrawl_store.cells import Cell, Cells
from evercrawl_store.documents import Document, rejection_document, seed_document
from evercrawl_store.name_journal import NameJournal
from evercrawl_store.tables import REJECTIONS, SEEDS, SEEDS_BY_SITE, SHELVES, Backend, Key

REJECTION_SECONDS = 30 * 86400
SEQUENCES_PER_GENERATION = 2**52
READ_BY_SITE = 200  # each asks every node, so more are found sooner by reading all
_SOURCES = "seed sources"


@dataclass(frozen=True)
class SeedSource:
    """The topics that the listed seeds came from. Others count their records from 0 again, as a new generation."""

    namespace: str
    topic_id: str
    generation: int
    awaits_seeds: bool = False  # the listed ones have yet to be sent there
    is_replaced: bool = False


class Seeds:
    def __init__(self, backend: Backend) -> None:
        self._seeds = Cells(backend, SEEDS)
        self._by_site = Cells(backend, SEEDS_BY_SITE)
        self._rejections = Cells(backend, REJECTIONS, REJECTION_SECONDS)
        self._shelves = Cells(backend, SHELVES)
        self.journal = NameJournal(backend, "seed")

    async def put(self, status: SeedStatus) -> None:
        if status.state == SeedState.REMOVED:
            await self._seeds.delete((status.seed_id, status.site), status.version)
        else:
            await self._seeds.put((status.seed_id, status.site), seed_document(status), status.version)
        await self.journal.note([status.seed_id])

    async def fetch(self, seed_id: str, site: str) -> Cell | None:
        return await self._seeds.fetch((seed_id, site))

    async def put_receipt(self, receipt: SeedReceipt) -> None:
        generation = max((source.generation for source in await self.fetch_sources()), default=0)
        stamp = generation * SEQUENCES_PER_GENERATION + receipt.sequence
        if receipt.rejection is None:
            await self._rejections.delete((receipt.seed_id,), stamp)
        else:
            await self._rejections.put((receipt.seed_id,), rejection_document(receipt), stamp)
        await self.journal.note([receipt.seed_id])

    async def fetch_sources(self) -> list[SeedSource]:
        """Each has a row, so that one from a backup shows beside that of a new installation."""
        return [SeedSource(**cell.document) async for _, cell in self._shelves.fetch_all((_SOURCES,)) if cell.document]

    async def put_source(self, source: SeedSource) -> None:
        stamp = 3 * source.generation + (2 if source.is_replaced else not source.awaits_seeds)
        await self._shelves.put((_SOURCES, source.topic_id), asdict(source), stamp)

    def highest_version(self) -> int:
        return max((cell.stamp for _, cell in self._seeds.scan()), default=0)

    def valid(self, seed_ids: Collection[str] | None = None) -> Iterator[Document]:
        """These, or all."""
        return map(_completed, self._seeds.documents(_keys(seed_ids)))

    def some_sites(self, count: int) -> list[str]:
        """Those of any so many seeds."""
        return [cell.document["site"] for _, cell in islice(self._seeds.scan(batch=count), count) if cell.document]

    def of_sites(self, *sites: str) -> list[Document]:
        """By id."""
        wanted = set(sites)
        found = self._by_site.documents(_keys(wanted)) if len(wanted) <= READ_BY_SITE else self._seeds.documents()
        return sorted((_completed(seed) for seed in found if seed["site"] in wanted), key=itemgetter("id"))

    def get(self, seed_id: str) -> Document | None:
        """While an id moves to another site, it is listed under both for a moment."""
        cells = sorted((cell for _, cell in self._seeds.scan([(seed_id,)])), key=lambda cell: -cell.stamp)
        return next((_completed(cell.document) for cell in cells if cell.document), None)

    def with_rejected(self, seed_ids: Collection[str] | None = None) -> list[Document]:
        """These, or all."""
        return [*self.valid(seed_ids), *self._rejections.documents(_keys(seed_ids))]


def why_paused(seed: Document) -> str | None:
    """Where it was not a user who paused it."""
    return seed["hold"] if seed["hold"] in (SECRETS_LOST, HALF_RESTORED) else None


def _keys(names: Collection[str] | None) -> list[Key] | None:
    return None if names is None else [(name,) for name in names]


def _completed(seed: Document) -> Document:
    """Format 1 stored none of these."""
    return seed | {"name": seed.get("name"), "tags": seed.get("tags", []), "hold": seed.get("hold")}
