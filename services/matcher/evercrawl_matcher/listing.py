"""An offer, as far as matching cares."""

from dataclasses import dataclass, replace

from evercrawl_core.catalog.products import product_of_offer
from evercrawl_core.contracts.plain import to_plain
from evercrawl_core.contracts.records.offers import OfferUpdate
from evercrawl_core.web.urls import digest
from evercrawl_matching.items import Item
from evercrawl_matching.products import item_of
from evercrawl_store.documents import Document
from evercrawl_store.offers import MEMORY


@dataclass(frozen=True, slots=True)
class Listing:
    item: Item
    is_listed: bool
    merged_into: str | None = None

    @property
    def words(self) -> str:
        """A digest of all but its price, which may move without the match being questioned."""
        return digest(repr(replace(self.item, price=None, currency=None)))[:12]


def listing_in_update(update: OfferUpdate) -> Listing:
    row = to_plain(update.offer) | {"offer_id": update.offer_id, "site": update.site}
    is_listed = not (update.delisted_at or update.is_withdrawn or update.merged_into)
    return Listing(item_of(product_of_offer(row)), is_listed, update.merged_into)


def listing_in_store(row: Document) -> Listing:
    is_listed = not (row["delisted_at"] or row.get(MEMORY, {}).get("is_withdrawn"))
    return Listing(item_of(product_of_offer(row)), is_listed)
