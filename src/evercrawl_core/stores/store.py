"""What the writer and the commands need of a store."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Protocol

from evercrawl_core.records import Observation, Page, RunStatus, SeedReceipt, SeedStatus, UrlOutcome
from evercrawl_core.stores.documents import Document


@dataclass(frozen=True)
class Cell:
    document: Document | None  # None where it was withdrawn
    stamp: int


@dataclass(frozen=True)
class OfferCells:
    latest: Cell | None
    history: dict[str, Cell]  # by run


class Store(Protocol):
    """Every write is safe to repeat. Every listing is a stream."""

    async def put_observation(self, observation: Observation) -> None: ...

    async def put_run(self, run: RunStatus) -> None: ...

    async def put_seed(self, status: SeedStatus) -> None: ...

    async def put_receipt(self, receipt: SeedReceipt) -> None: ...

    async def put_page(self, page: Page) -> None: ...

    async def put_outcome(self, outcome: UrlOutcome) -> None: ...

    def offers(self, site: str | None) -> Iterator[Document]: ...

    def history(self, site: str | None) -> Iterator[Document]: ...

    def runs(self, site: str | None) -> Iterator[Document]: ...

    def seeds(self) -> Iterator[Document]: ...

    def rejections(self) -> Iterator[Document]: ...

    def pages(self, run_id: str) -> Iterator[Document]: ...

    def page(self, run_id: str, url: str) -> Document | None: ...

    def outcome(self, run_id: str, url: str) -> Document | None: ...

    def packed_body(self, digest: str) -> bytes | None: ...

    def offer_ids(self, site: str) -> Iterator[str]:
        """Also of offers that were withdrawn."""

    def offer_cells(self, site: str, offer_id: str, run_ids: Collection[str]) -> OfferCells:
        """`run_ids` are all of the site's."""

    async def put_offer_cell(self, site: str, offer_id: str, run_id: str | None, cell: Cell) -> None:
        """Into a run's history, or with no run as the latest."""

    def commit(self) -> None: ...

    def close(self) -> None: ...
