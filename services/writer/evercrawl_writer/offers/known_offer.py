"""A stored offer with what is remembered of it, and the changes and history that its next save must write."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from decimal import Decimal
from itertools import count
from typing import Any

from evercrawl_core.contracts.plain import from_plain, to_plain
from evercrawl_core.contracts.records.offers import Availability
from evercrawl_core.contracts.records.price_changes import Change, OfferState
from evercrawl_core.contracts.records.products import FoundOffer, PageOffers
from evercrawl_core.seeds.markets import is_derived
from evercrawl_core.web.urls import digest
from evercrawl_store.cells import Cell
from evercrawl_store.clue_keys import page_keys
from evercrawl_store.documents import Document, offer_document, write_stamp
from evercrawl_store.offers import MEMORY, SOURCE
from evercrawl_writer.offers.changes import ChangeContext, changes_between
from evercrawl_writer.offers.clues import Clues, any_market_key, clues_in, relatives_keys
from evercrawl_writer.offers.places import Order, Place

MAX_PLACES = 40
STALE, MERGED = "stale", "merged"
DESCRIBED = (
    "url",
    "name",
    "brand",
    "sku",
    "gtin",
    "mpn",
    "options",
    "specifications",
    "seller",
    "condition",
    "image",
    "quantity",
)
_LATE = -(2**53)  # added to a stamp, so that any timely write to the row wins


@dataclass(slots=True)
class Memory:
    """What is stored with an offer and not shown to users."""

    places: list[Place] = field(default_factory=list)
    first_run: str | None = None
    misses: dict[str, int] = field(default_factory=dict)  # the runs that found it gone since, with their sequences
    silences: list[str] = field(default_factory=list)  # those in which its page gave no answer
    currency: str | None = None  # the last that was known
    availability: Availability | None = None
    merged: list[str] = field(default_factory=list)
    merged_into: str | None = None
    apart_from: list[str] = field(default_factory=list)  # a user's split says so
    is_withdrawn: bool = False
    is_from_format_1: bool = False  # and no run has seen it since
    descriptions: list[str] = field(default_factory=list)  # the names of those of its latest observation
    previous: dict[str, Any] | None = None  # stored only where it differs from the latest

    def __post_init__(self) -> None:
        """Shared with a stored document, these would change it too, and a save would see nothing to write."""
        self.misses, self.silences = dict(self.misses), list(self.silences)
        self.merged, self.apart_from = list(self.merged), list(self.apart_from)


class KnownOffer:
    def __init__(self, row: Document, memory: Memory, stamp: int = 0) -> None:
        self.row, self.memory, self.stamp = row, memory, stamp
        self.stored: Document | None = None  # as it was loaded
        self.indexed: set[str] | None = set()  # None while its clues are as they were loaded
        self.changes: list[Change] = []
        self.history: dict[str, Cell] = {}  # by run

    @classmethod
    def load(cls, stored: Document, stamp: int) -> "KnownOffer":
        row = {name: value for name, value in stored.items() if name != MEMORY}
        if MEMORY in stored:
            memory = from_plain(Memory, stored[MEMORY])
            memory.previous = memory.previous and row | memory.previous
        else:
            memory = Memory([place_in(row, is_lead=True)], is_from_format_1=True)
        offer = cls(row, memory, stamp)
        offer.stored, offer.indexed = stored, None
        return offer

    def document(self) -> Document:
        previous = self.memory.previous and {
            name: value for name, value in self.memory.previous.items() if value != self.row.get(name)
        }
        memory = to_plain(replace(self.memory))
        places = [_without_defaults(place | {"clues": _without_defaults(place["clues"])}) for place in memory["places"]]
        return self.row | {MEMORY: _without_defaults(memory | {"places": places, "previous": previous})}

    @property
    def id(self) -> str:
        return str(self.row["offer_id"])

    @property
    def is_listed(self) -> bool:
        return not (self.row["delisted_at"] or self.memory.is_withdrawn)

    @property
    def order(self) -> Order:
        return order_in(self.row)

    @property
    def lead(self) -> Place:
        return next(place for place in self.memory.places if place.is_lead)

    @property
    def home(self) -> Place:
        """The product's own page."""
        if len(self.memory.places) == 1:
            return self.memory.places[0]
        sound = (one for one in self.memory.places if not (one.is_left or one.is_disputed or one.is_pinned))
        return min((self.lead, *(() if self.lead.is_pinned else sound)), key=lambda place: place.rank)

    @property
    def state(self) -> OfferState | None:
        """A currency or a stock that the page no longer shows keeps its last value."""
        if not self.is_listed:
            return None
        return _state_in(self.row, self.memory.currency, self.memory.availability)

    def clue_keys(self) -> set[str]:
        keys = (
            {any_market_key(self.row["url"])}
            if self.memory.is_from_format_1 and is_derived(self.row["market"])
            else set()
        )
        for clues in (place.clues for place in self.memory.places):
            keys |= page_keys(clues.url, clues.market, clues.ignore_params) | relatives_keys(clues)
        return keys

    def will_change_clues(self) -> None:
        if self.indexed is None:
            self.indexed = self.clue_keys()

    def add(self, place: Place) -> None:
        self.will_change_clues()
        places, home = self.memory.places, self.home
        if len(places) >= MAX_PLACES and (
            spare := [one for one in places if not (one.is_lead or one.is_pinned or one is home)]
        ):
            places.remove(min(spare, key=lambda one: one.order))
        places.append(place)

    def update(self, place: Place, seen: Place) -> None:
        if place.clues != seen.clues:
            self.will_change_clues()
        place.update(seen)

    def follow(self, lead: Place) -> None:
        for place in self.memory.places:
            place.is_lead = place is lead
        lead.is_left = lead.is_disputed = lead.has_odd_stock = False

    def was_in_format_1(self, run_id: str) -> bool:
        """Whether format 1 was the last to see it before that run."""
        previous = self.memory.previous if self.row["run_id"] == run_id else None
        return self.memory.is_from_format_1 or (previous is not None and not previous.get(SOURCE))

    def use_home_description(self) -> None:
        if (home := self.home).clues.url != self.row["url"]:
            self.row = self.row | description_of(home) | {SOURCE: {"url": self.row["url"]} | self.row.get(SOURCE, {})}

    def row_for(self, found: FoundOffer, page: PageOffers, place: Place, order: Order) -> Document:
        """From a copy it takes only the price and the stock. The description stays that of the product's own page."""
        source = {"order": list(order), "variant_id": found.variant_id, "origin": place.origin, "feed": page.feed_url}
        row = offer_document(self.id, found, page)
        if (home := self.home) is not place:
            source["url"] = page.url
            row |= {name: self.row.get(name) for name in DESCRIBED} | description_of(home)
        known_as = {} if home.clues.known_as is None else {"known_as": home.clues.known_as}
        return row | {SOURCE: {name: value for name, value in source.items() if value} | known_as}

    def observe(self, row: Document, context: ChangeContext | None) -> None:
        """Takes a new observation. With no `context`, it emits no change."""
        memory, was = self.memory, self.row
        if was["run_id"] != row["run_id"]:
            memory.previous = None if memory.is_withdrawn else was | {SOURCE: was.get(SOURCE, {})}
        is_again = was["run_id"] == row["run_id"]
        if delisted_at := was["delisted_at"] or (is_again and was.get(SOURCE, {}).get("relisted")):
            row[SOURCE]["relisted"] = delisted_at
        if context:
            reason = context.reason or ("relisted" if was["delisted_at"] and not memory.is_withdrawn else None)
            is_read_otherwise = (was["price_source"] == "rule") != (row["price_source"] == "rule")
            salt = context.salt or (str(order_in(row).stamp) if is_again and self.stored else "")
            context = replace(context, reason=reason, salt=salt, is_read_otherwise=is_read_otherwise)
        memory.misses, memory.silences, memory.is_from_format_1 = {}, [], False
        self.replace_row(row, context)
        self.history[row["run_id"]] = Cell(row, self.next_stamp)

    def replace_row(self, row: Document | None, context: ChangeContext | None) -> None:
        """Sets the latest row. None withdraws the offer."""
        old, memory = self.state, self.memory
        memory.is_withdrawn, self.row = row is None, row or self.row
        new = _state_in(self.row) if self.is_listed else None
        memory.currency, memory.availability = (old.currency, old.availability) if old and new else (None, None)
        if context:
            self.changes += changes_between(old, new, self.row, context)

    def remember_late(self, row: Document) -> None:
        """Adds to the history only, for a fetch that a later one has overtaken."""
        self.history.setdefault(row["run_id"], Cell(row, _LATE + order_in(row).stamp))

    def flag(self, flag: str, *, is_set: bool) -> None:
        self.row = self.row | {"flags": [one for one in self.row["flags"] if one != flag] + [flag] * is_set}

    @property
    def next_stamp(self) -> int:
        """By the fetch, so that a writer that wakes from a freeze overwrites nothing later."""
        return max(self.stamp + 1, self.order.sequence or self.order.stamp)


def new_offer(row: Document, place: Place) -> KnownOffer:
    """It counts as withdrawn until it is observed."""
    place.is_lead = True
    return KnownOffer(row, Memory([place], row["run_id"], is_withdrawn=True))


def unused_id(clues: Clues, used: set[str]) -> str:
    """Derived from the clues, so that a replay gives the same id. It is added to `used`."""
    described = (clues.variant_id, clues.code, clues.barcode, sorted(clues.words), sorted(clues.variant))
    ids = (digest(clues.market or "", clues.address.key, repr(described), str(number)) for number in count())
    used.add(offer_id := next(one for one in ids if one not in used))
    return offer_id


def order_in(row: Document) -> Order:
    stored = row.get(SOURCE, {}).get("order")
    return Order(*stored) if stored else Order(0, write_stamp(datetime.fromisoformat(row["fetched_at"])))


def place_in(row: Document, *, is_lead: bool = False) -> Place:
    state = _state_in(row)
    price = (state.price, state.currency, row["currency_symbol"])
    return Place(clues_in(row), *price, state.availability, row["run_id"], *order_in(row), is_lead=is_lead)


def description_of(home: Place) -> Document:
    return {"url": home.clues.url, "name": home.clues.name, "options": home.clues.options}


def _without_defaults(fields: Document) -> Document:
    return {name: value for name, value in fields.items() if value or (name, value) == ("known_as", "")}


def _state_in(row: Document, last_currency: str | None = None, last_stock: Availability | None = None) -> OfferState:
    price, regular, stock = row["price"], row["regular_price"], row["availability"]
    return OfferState(
        Decimal(price) if price else None,
        Decimal(regular) if regular else None,
        row["currency"] or last_currency,
        Availability(stock) if stock else last_stock,
    )
