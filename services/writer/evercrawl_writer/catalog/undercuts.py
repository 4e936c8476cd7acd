"""Sets an offer's changes against the user's own price."""

from dataclasses import replace
from decimal import Decimal

from evercrawl_core.catalog.comparing import Exchange
from evercrawl_core.contracts.records.matches import UndercutCheck
from evercrawl_core.contracts.records.price_changes import Change, ChangeKind
from evercrawl_core.web.urls import digest
from evercrawl_store.documents import Document
from evercrawl_store.store import Store
from evercrawl_writer.offers.changes import ChangeContext, change_of
from evercrawl_writer.offers.known_offer import STALE, KnownOffer


class Undercuts:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def changes_of(self, offer: KnownOffer) -> list[Change]:
        """Those that it is about to be saved with, each with its product."""
        if not (offer.changes and offer.stored and (product := await self._product_of(offer))):
            return offer.changes
        exchange = await self._exchange(offer)
        first, *others = (_with_product(change, product, exchange) for change in offer.changes)
        before = offer.stored | {"flags": [flag for flag in offer.stored["flags"] if flag != STALE]}
        is_newly = offer.is_listed and exchange.undercuts(offer.row, product) > exchange.undercuts(before, product)
        return [replace(first, undercuts=is_newly), *others]

    async def answer(self, check: UndercutCheck, offer: KnownOffer) -> Change | None:
        """What a shop's first run finds is where things stand, and no news."""
        product, row = await self._product_of(offer), offer.row
        if not (product and product["id"] == check.product_id and offer.is_listed):
            return None
        exchange = await self._exchange(offer)
        if check.raised_from is None:
            was_so = await self._store.runs.is_first(row["site"], row["run_id"])
        else:
            was_so = exchange.undercuts(row, product | {"price": str(check.raised_from)})
        if was_so or not exchange.undercuts(row, product):
            return None
        reason = "matched" if check.raised_from is None else "own_price_raised"
        context = ChangeContext(row["run_id"], check.at, reason, digest(product["id"], product["price"]))
        change = change_of(ChangeKind.UNDERCUT, offer.state, offer.state, row, context)
        return replace(_with_product(change, product, exchange), undercuts=True, percent=None)

    async def _product_of(self, offer: KnownOffer) -> Document | None:
        answers, _ = await self._store.matches.fetch(offer.row["site"], offer.id)
        cell = await self._store.catalog.fetch(answers.product_id) if answers.product_id else None
        return cell.document if cell and cell.document and cell.document["site"] != offer.row["site"] else None

    async def _exchange(self, offer: KnownOffer) -> Exchange:
        catalog, left_out = self._store.catalog, dict[str, str]()
        for market in {offer.row["market"], (offer.stored or offer.row)["market"]}:
            left_out |= await catalog.fetch_left_out(offer.row["site"], market)
        return Exchange(await catalog.fetch_rates(), await catalog.fetch_currencies(), left_out)


def _with_product(change: Change, product: Document, exchange: Exchange) -> Change:
    price = Decimal(product["price"]) if product["price"] else None
    return replace(change, product_id=product["id"], own_price=price, own_currency=exchange.currency_of(product))
