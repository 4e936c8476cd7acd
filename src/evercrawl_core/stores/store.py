"""All that the writer keeps and the commands read, in either database."""

import math

from evercrawl_core.settings import Settings
from evercrawl_core.stores.absences import Absences
from evercrawl_core.stores.archive_marks import ArchiveMarks
from evercrawl_core.stores.changes import Changes
from evercrawl_core.stores.clues import ClueIndex
from evercrawl_core.stores.offers import Offers
from evercrawl_core.stores.pages import Pages
from evercrawl_core.stores.receipts import Receipts
from evercrawl_core.stores.runs import Runs
from evercrawl_core.stores.seeds import Seeds
from evercrawl_core.stores.shelves import Shelves
from evercrawl_core.stores.tables import Backend
from evercrawl_core.stores.undecided import Undecided


class Store:
    """Every write is safe to repeat. Every listing is a stream."""

    def __init__(self, backend: Backend, settings: Settings) -> None:
        shelves = Shelves(backend)
        self.sites = shelves.sites
        self.months_of = shelves.months
        self.offers = Offers(backend, shelves, _seconds(settings.history_days or 0))
        self.clues = ClueIndex(backend, shelves)
        self.undecided = Undecided(backend)
        self.receipts = Receipts(backend)
        self.absences = Absences(backend)
        self.changes = Changes(backend, shelves)
        self.runs = Runs(backend, shelves)
        self.seeds = Seeds(backend)
        self.pages = Pages(backend, _seconds(settings.page_days))
        self.archive_marks = ArchiveMarks(backend)
        self.commit = backend.commit
        self.close = backend.close


def _seconds(days: float) -> int:
    return math.ceil(days * 86400)
