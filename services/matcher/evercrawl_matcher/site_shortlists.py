"""The shortlists of one site's offers. Offers that list one product are rivals, and sway each other's match.

It does no I/O. A row is kept as the text that is stored, which takes a quarter of the memory.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import fields
from typing import NamedTuple

from evercrawl_core.web.urls import digest
from evercrawl_matching.items import Candidate, Match

DECIDED_AT_ONCE = 5000
_FIELDS = [field.name for field in fields(Candidate)]


class Entry(NamedTuple):
    words: str = ""
    is_listed: bool = False
    shortlist: tuple[Candidate, ...] = ()
    told: str = ""  # a digest of the match that the writer was last sent
    product_id: str | None = None  # of that match, if it was certain


class Decided(NamedTuple):
    offer_id: str
    text: str  # to store
    match: Match | None
    must_tell: bool
    is_another_product: bool


class SiteShortlists:
    def __init__(self, rows: Iterable[tuple[str, str]]) -> None:
        self._rows: dict[str, str] = {}
        self._listing: dict[str, set[str]] = {}  # by product, the offers on sale that list it
        self._edited: set[str] = set()
        self._contested: set[str] = set()
        for offer_id, text in rows:
            if text:
                self._rows[offer_id] = text
                self._enter(offer_id, _entry(text))

    def __len__(self) -> int:
        return len(self._rows)

    def get(self, offer_id: str) -> Entry:
        return _entry(self._rows.get(offer_id, ""))

    def put(self, offer_id: str, words: str, is_listed: bool, shortlist: tuple[Candidate, ...]) -> None:
        old = self.get(offer_id)
        new = old._replace(words=words, is_listed=is_listed, shortlist=shortlist)
        if new != old and (old.shortlist or shortlist):
            for candidate in old.shortlist:
                self._listing.get(candidate.product_id, set()).discard(offer_id)
            self._rows[offer_id] = _text(new)
            self._enter(offer_id, new)
            self._edited.add(offer_id)
            self._contested.update(one.product_id for one in (*old.shortlist, *shortlist))

    def settle(self) -> Iterator[list[Decided]]:
        """The rows that have changed. Rivals come first: once an edited row is stored, a replay finds nothing to do."""
        edited, rivals = self._edited, self._offers_listing(self._contested)
        self._edited, self._contested = set(), set()
        for offer_ids in (list(rivals - edited), list(edited)):
            for start in range(0, len(offer_ids), DECIDED_AT_ONCE):
                decided = self._decide(offer_ids[start : start + DECIDED_AT_ONCE])
                yield [one for one in decided if one.must_tell or one.offer_id in edited]

    def _decide(self, offer_ids: list[str]) -> Iterator[Decided]:
        from evercrawl_matching.decision import decide

        entries = {offer_id: self.get(offer_id) for offer_id in offer_ids}
        around = self._offers_listing({one.product_id for entry in entries.values() for one in entry.shortlist})
        matches = decide({one: (entries.get(one) or self.get(one)).shortlist for one in around})
        for offer_id, old in entries.items():
            match, new = matches.get(offer_id), old
            if old.is_listed or not old.shortlist:  # a delisted offer keeps its match for its return
                told = match and digest(match.product_id, f"{match.is_certain} {match.score:.2f}", *match.reasons)[:12]
                new = old._replace(told=told or "", product_id=match.product_id if match and match.is_certain else None)
            if new.shortlist:
                self._rows[offer_id] = _text(new)
            else:
                del self._rows[offer_id]
            text = self._rows.get(offer_id, "")
            yield Decided(offer_id, text, match, new.told != old.told, new.product_id != old.product_id)

    def _enter(self, offer_id: str, entry: Entry) -> None:
        for candidate in entry.shortlist if entry.is_listed else ():
            self._listing.setdefault(candidate.product_id, set()).add(offer_id)

    def _offers_listing(self, product_ids: Iterable[str]) -> set[str]:
        return {offer_id for product_id in product_ids for offer_id in self._listing.get(product_id, ())}


def _text(entry: Entry) -> str:
    shortlist = [[getattr(one, name) for name in _FIELDS] for one in entry.shortlist]
    return json.dumps((entry.words, entry.is_listed, shortlist, entry.told, entry.product_id), separators=(",", ":"))


def _entry(text: str) -> Entry:
    if not text:
        return Entry()
    words, is_listed, shortlist, told, product_id = json.loads(text)
    values = ([tuple(value) if isinstance(value, list) else value for value in one] for one in shortlist)
    return Entry(words, is_listed, tuple(Candidate(*one) for one in values), told, product_id)  # type: ignore[arg-type]
