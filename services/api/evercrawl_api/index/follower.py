"""Fills the index from the store, and then follows the store's journal."""

import time
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import TypeVar

from evercrawl_api.index import updates
from evercrawl_api.index.tables import INDEXES, Tables
from evercrawl_core.catalog.comparing import Exchange
from evercrawl_store.catalog_views import exchange_of
from evercrawl_store.cells import Cell
from evercrawl_store.journal import KEPT_SECONDS, Note, Subject
from evercrawl_store.name_journal import Followed
from evercrawl_store.store import Store

T = TypeVar("T")
AT_ONCE = 500
Progress = Callable[[int], None]  # hears how many more rows are done


class Follower:
    def __init__(self, store: Store, progress: Progress) -> None:
        self.tables = Tables()
        self._progress = progress
        self._exchange: Exchange | None = None
        self._left_out = Followed[str]()
        self._read_at = time.time()
        # From a little earlier, since the rows of the latest notes may arrive only after they were looked for.
        self._reached = {writer: max(head - 20, 0) for writer, head in store.journal.heads().items()}
        self._awaited: dict[Note, float] = {}  # since when
        self._fill(store)

    @property
    def may_have_missed_notes(self) -> bool:
        """By the wall clock, which unlike the others counts the time for which a machine slept."""
        return abs(time.time() - self._read_at) > KEPT_SECONDS / 2

    def catch_up(self, store: Store) -> None:
        started, heads = time.time(), store.journal.heads()
        if (exchange := exchange_of(store, {}, self._left_out)) != self._exchange:
            updates.outdate_all(self.tables)
            self._exchange = exchange
        awaited = (note for note, since in self._awaited.items() if started - since < KEPT_SECONDS)
        self._awaited = {note: self._awaited[note] for note in awaited}
        reached = {writer: self._reached.get(writer, 0) for writer in heads}

        def new_notes() -> Iterator[Note]:
            for writer, head in heads.items():
                rows = store.journal.between(writer, reached[writer], head) if head > reached[writer] else ()
                for number, notes in rows:
                    reached[writer] = number
                    yield from notes

        for notes in self._batches(chain(list(self._awaited), new_notes())):
            self._take(store, notes, started)
        while updates.compare_some(self.tables, exchange):
            self._progress(updates.COMPARED_AT_ONCE)
        self._reached, self._read_at = reached, started

    def _fill(self, store: Store) -> None:
        for cells in self._batches(store.offers.cells()):
            updates.put_offers(self.tables, {offer_id: cell.document for offer_id, cell in cells}, are_new=True)
        for cells in self._batches(store.catalog.cells()):
            updates.put_products(self.tables, {product_id: cell.document for product_id, cell in cells})
        for pairs in self._batches(store.matches.pairs()):
            updates.put_pairs(self.tables, {(pair["id"], pair["offer_id"]): pair for pair in pairs})
        self._exchange = exchange_of(store, {}, self._left_out)
        while updates.compare_some(self.tables, self._exchange):
            self._progress(updates.COMPARED_AT_ONCE)
        for number, columns in enumerate(INDEXES):
            with self.tables.writing() as db:
                db.execute(f"CREATE INDEX index_{number} ON {columns}")
            self._progress(0)

    def _take(self, store: Store, notes: list[Note], now: float) -> None:
        names = {subject: {note.names for note in notes if note.subject == subject} for subject in Subject}
        offers = dict(store.offers.cells((site, offer_id) for site, offer_id in names[Subject.OFFER]))
        products = dict(store.catalog.cells(product_id for (product_id,) in names[Subject.PRODUCT]))
        pairs = _pair_cells(store, names[Subject.PAIR])
        updates.put_offers(self.tables, {offer_id: cell.document for offer_id, cell in offers.items()})
        updates.put_products(self.tables, {product_id: cell.document for product_id, cell in products.items()})
        updates.put_pairs(self.tables, {ids: cell.document for ids, cell in pairs.items()})
        for note in notes:
            if note.subject == Subject.PAIR:
                cell = pairs.get((note.names[0], note.names[2]))
            else:
                cell = (offers if note.subject == Subject.OFFER else products).get(note.names[-1])
            if cell and cell.stamp >= note.stamp:
                self._awaited.pop(note, None)
            else:
                self._awaited.setdefault(note, now)

    def _batches(self, rows: Iterable[T]) -> Iterator[list[T]]:
        remaining = iter(rows)
        while batch := list(islice(remaining, AT_ONCE)):
            yield batch
            self._progress(len(batch))


def _pair_cells(store: Store, names: set[tuple[str, ...]]) -> dict[tuple[str, str], Cell]:
    """A row does not name its product once it is withdrawn, so each reading has an offer only once."""
    found: dict[tuple[str, str], Cell] = {}
    while names:
        turn = {name[2]: name for name in names}
        for text, cell in store.matches.pair_cells(turn.values()):
            offer_id = text.rpartition(" ")[2]
            found[turn[offer_id][0], offer_id] = cell
        names = names - set(turn.values())
    return found
