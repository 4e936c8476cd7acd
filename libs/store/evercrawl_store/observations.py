"""Cuts an observation into what is new in each run and two descriptions, and joins them again.

One has the product's words. The other has its terms of sale and how they were read, which change more often.
"""

import base64
import hashlib
from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

import orjson

from evercrawl_store.documents import Document, write_stamp
from evercrawl_store.offers import SOURCE, as_json

WITHDRAWN = "null"
_TERMS = (
    *("regular_price", "unit_price", "conditional_prices", "no_price_reason", "currency_symbol"),
    *("price_source", "price_evidence", "flags", SOURCE),
)
_OWN = ("run_id", "price", "currency", "availability", "fetched_at")
_NAME_BYTES = 6  # they need only differ within one offer


class Parts(NamedTuple):
    """What is stored beside the typed columns."""

    document: str = WITHDRAWN  # a list: the names of its descriptions, and then its place in the order of fetches
    descriptions: Mapping[str, str] = {}  # by name


class Observation(NamedTuple):
    """A row of the table. Format 1 kept all of it in the document."""

    offer_id: str
    document: str | None  # typed columns that `init` added may expire a second after it
    site: str
    price: str | None
    currency: str | None
    availability: str | None
    fetched_at: str | None

    @property
    def names(self) -> list[str]:
        """Of its descriptions."""
        return orjson.loads(self.document)[:2] if self.document and self.document[0] == "[" else []


def parts_of(row: Document, era: str) -> Parts:
    terms = {name: row[name] for name in _TERMS if name in row}
    words = row | dict.fromkeys((*_OWN, *terms))  # which keeps the fields in their order
    if order := row.get(SOURCE, {}).get("order", []):
        terms[SOURCE] = row[SOURCE] | {"order": None}
        order = order[:1] if order[1] == _stamp_of(row) else order
    descriptions = {_name(f"{era} {row['offer_id']} {text}"): text for text in (as_json(words), as_json(terms))}
    return Parts(as_json([*descriptions, *order]), descriptions)


def whole(run_id: str, one: Observation, descriptions: Mapping[str, str]) -> Document | None:
    """None if it was withdrawn. Raises KeyError for a description that is not among those given."""
    stored = orjson.loads(one.document or WITHDRAWN)
    if not isinstance(stored, list):
        return stored  # type: ignore[no-any-return]
    words, terms, *order = stored
    row: Document = orjson.loads(descriptions[words]) | orjson.loads(descriptions[terms])
    row.update(zip(_OWN, (run_id, one.price, one.currency, one.availability, one.fetched_at), strict=True))
    if order:
        row[SOURCE]["order"] = order if len(order) > 1 else [*order, _stamp_of(row)]
    return row


def _name(text: str) -> str:
    return base64.b64encode(hashlib.blake2b(text.encode(), digest_size=_NAME_BYTES).digest()).decode()


def _stamp_of(row: Document) -> int:
    return write_stamp(datetime.fromisoformat(row["fetched_at"]))
