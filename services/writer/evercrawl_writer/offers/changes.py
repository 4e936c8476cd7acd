"""What a buyer would call a change between two states of an offer. The same two always give the same changes."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from evercrawl_core.catalog.comparing import percent_between
from evercrawl_core.contracts.records.price_changes import Change, ChangeKind, OfferState
from evercrawl_core.feeds.agreement import is_equally_buyable
from evercrawl_core.web.urls import digest
from evercrawl_store.documents import Document
from evercrawl_writer.offers.comparison import differ

_NAMING = ("site", "market", "offer_id", "url", "name", "sku", "options", "gtin", "brand", "currency_symbol")


@dataclass(frozen=True)
class ChangeContext:
    """The run, the time and the reason that a change is published with."""

    run_id: str
    at: datetime
    reason: str | None = None
    salt: str = ""  # where one run may change an offer twice
    is_read_otherwise: bool = False  # a rule read one of the two prices, and not the other
    corrects_feed: bool = False  # only a feed gave the old price, and the page contradicts that feed
    refines_feed: bool = False  # a feed gave the old stock, and it still does


def changes_between(
    old: OfferState | None, new: OfferState | None, row: Document, context: ChangeContext
) -> Iterator[Change]:
    return (change_of(kind, old, new, row, context) for kind in _kinds(old, new, context))


def change_of(
    kind: ChangeKind, old: OfferState | None, new: OfferState | None, row: Document, context: ChangeContext
) -> Change:
    return Change(
        id=digest(row["offer_id"], context.run_id, kind, context.salt),
        kind=kind,
        at=context.at,
        run_id=context.run_id,
        old=old,
        new=new,
        reason=context.reason or (_why_the_price_differs(context) if kind == ChangeKind.PRICE else None),
        percent=_percent(old, new) if old and new and kind == ChangeKind.PRICE else None,
        **{name: row[name] for name in _NAMING},
    )


def _why_the_price_differs(context: ChangeContext) -> str | None:
    return "rule_changed" if context.is_read_otherwise else "feed_corrected" if context.corrects_feed else None


def _percent(old: OfferState, new: OfferState) -> float | None:
    if not old.price or new.price is None or differ(old.currency, new.currency):
        return None
    return percent_between(old.price, new.price)


def _kinds(old: OfferState | None, new: OfferState | None, context: ChangeContext) -> Iterator[ChangeKind]:
    if old and new:
        if old.price != new.price or (new.price and differ(old.currency, new.currency)):
            yield ChangeKind.PRICE
        is_refined = context.refines_feed and is_equally_buyable(old.availability, new.availability)
        if differ(old.availability, new.availability) and not is_refined:
            yield ChangeKind.STOCK
    elif old or new:
        yield ChangeKind.NEW if new else ChangeKind.DELISTED
