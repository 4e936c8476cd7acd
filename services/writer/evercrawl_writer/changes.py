"""What differs between two states of an offer. The same two states always give the same changes."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from evercrawl_core.plain import from_plain
from evercrawl_core.records import Change, ChangeKind, OfferState
from evercrawl_core.stores.documents import Document
from evercrawl_core.urls import digest


@dataclass(frozen=True)
class Occasion:
    run_id: str
    at: datetime
    reason: str | None = None
    salt: str = ""  # where one run may change an offer twice


def changes_between(was: Document | None, now: Document | None, occasion: Occasion) -> Iterator[Change]:
    old, new, row = _state(was), _state(now), now or was
    if row is None:
        return
    reason = occasion.reason or ("relisted" if was and not old else None)
    for kind in _kinds(old, new):
        yield Change(
            id=digest(row["offer_id"], occasion.run_id, kind, occasion.salt),
            kind=kind,
            at=occasion.at,
            run_id=occasion.run_id,
            old=old,
            new=new,
            reason=reason,
            **{name: row[name] for name in ("site", "market", "offer_id", "url", "name", "sku", "options")},
        )


def _state(row: Document | None) -> OfferState | None:
    if row is None or row["delisted_at"]:
        return None
    return from_plain(OfferState, {name: row[name] for name in OfferState.__dataclass_fields__})


def _kinds(old: OfferState | None, new: OfferState | None) -> Iterator[ChangeKind]:
    if old and new:
        if (old.price, old.currency) != (new.price, new.currency):
            yield ChangeKind.PRICE
        if old.availability != new.availability:
            yield ChangeKind.STOCK
    elif old or new:
        yield ChangeKind.NEW if new else ChangeKind.DELISTED
