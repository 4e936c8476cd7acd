"""An offer with its whole history at hand, for a correction to rewrite."""

from evercrawl_store.cells import Cell
from evercrawl_store.documents import Document
from evercrawl_store.offers import SOURCE, source_url
from evercrawl_store.store import Store
from evercrawl_writer.offer_repository import OfferRepository
from evercrawl_writer.offers.changes import ChangeContext
from evercrawl_writer.offers.known_offer import STALE, KnownOffer, order_in, place_in


class RefusedError(Exception):
    """Nothing was changed. The message is for the user."""


class Revision:
    def __init__(self, offer: KnownOffer, cells: dict[str, Cell]) -> None:
        self.offer = offer
        self._cells = cells
        self.rows = {run_id: cell.document for run_id, cell in cells.items() if cell.document}
        # These two outlive a history that has been purged, or has expired.
        for row in () if offer.memory.is_withdrawn else filter(None, (offer.memory.previous, offer.row)):
            if row["run_id"] not in cells and row["offer_id"] == offer.id:
                self.rows[row["run_id"]] = as_observed(row)

    @classmethod
    async def of(cls, store: Store, offer: KnownOffer) -> "Revision":
        return cls(offer, await store.offers.fetch_history(offer.row["site"], offer.id))

    def put(self, run_id: str, row: Document | None) -> None:
        """A row that only the archive has stays there, unless this replaces it."""
        cell = self._cells.get(run_id)
        if row is None:
            self.rows.pop(run_id, None)
        else:
            self.rows[run_id] = row
        if cell or row:
            self.offer.history[run_id] = Cell(row, max(cell.stamp if cell else 0, self.offer.stamp) + 1)

    def settle(self, context: ChangeContext | None, delisted_at: str | None) -> None:
        """Makes the newest row that is left the latest."""
        rows = sorted(self.rows.values(), key=order_in)
        self.offer.memory.previous = rows[-2] | {SOURCE: rows[-2].get(SOURCE, {})} if len(rows) > 1 else None
        make_latest(self.offer, rows[-1] if rows else None, context, delisted_at)


def make_latest(
    offer: KnownOffer, row: Document | None, context: ChangeContext | None, delisted_at: str | None
) -> None:
    """The page that the row was read from leads, so that the next run is compared with it."""
    is_stale = STALE in offer.row["flags"]
    offer.replace_row(row and row | {"delisted_at": delisted_at}, context)
    offer.memory.currency = offer.memory.availability = None
    offer.flag(STALE, is_set=is_stale and offer.is_listed)
    if row is None:
        return
    offer.will_change_clues()
    read, places = place_in(row), offer.memory.places
    on_its_page = [place for place in places if place.clues.is_on(source_url(row), row["market"], [])]
    if not on_its_page:
        places.append(read)
    offer.follow(lead := min(on_its_page, key=lambda place: (not place.is_lead, place.is_left), default=read))
    lead.price, lead.currency, lead.availability = read.price, read.currency, read.availability
    if row["url"] == source_url(row):
        lead.clues.describe_as(read.clues)


def as_observed(row: Document) -> Document:
    return row | {"delisted_at": None, "flags": [flag for flag in row["flags"] if flag != STALE]}


async def save_revised(repository: OfferRepository, *offers: KnownOffer) -> None:
    """One after the other. The archive must write their runs again."""
    for offer in offers:
        runs = list(offer.history) if repository.outbox else []
        await repository.save([offer])
        for run_id in runs:
            await repository.store.archive_marks.put(offer.row["site"], run_id, None)
