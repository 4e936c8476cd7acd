"""All that the writer keeps and the commands read, in either database."""

import math

from evercrawl_core.runtime.settings import Settings
from evercrawl_store.absences import Absences
from evercrawl_store.archive_marks import ArchiveMarks
from evercrawl_store.catalog import Catalog
from evercrawl_store.changes import Changes
from evercrawl_store.clue_index import ClueIndex
from evercrawl_store.jobs import Jobs
from evercrawl_store.journal import Journal
from evercrawl_store.matches import Matches
from evercrawl_store.notify_rules import NotifyRules
from evercrawl_store.pages import Pages
from evercrawl_store.partition_index import PartitionIndex
from evercrawl_store.readings import Readings
from evercrawl_store.receipts import Receipts
from evercrawl_store.run_urls import RunUrlRows
from evercrawl_store.runs import Runs
from evercrawl_store.seeds import Seeds
from evercrawl_store.shortlists import Shortlists
from evercrawl_store.stored_offers import Offers
from evercrawl_store.tables import Backend
from evercrawl_store.undecided_pages import UndecidedPages


class Store:
    """Every write is safe to repeat. A read that is not async blocks, and is for the commands and the API."""

    def __init__(self, backend: Backend, settings: Settings) -> None:
        partitions = PartitionIndex(backend)
        self.journal = Journal(backend)
        self.site_journal = partitions.site_journal  # a site is new, or is matched against another catalogue
        self.add_site = partitions.add_site
        self.sites, self.sites_after = partitions.sites, partitions.sites_after
        self.fetch_sites = partitions.fetch_sites
        self.months_of = partitions.months
        self.offers = Offers(backend, partitions, self.journal, _seconds(settings.history_days or 0))
        self.clues = ClueIndex(backend, partitions)
        self.undecided = UndecidedPages(backend)
        self.readings = Readings(backend)
        self.receipts = Receipts(backend)
        self.jobs = Jobs(backend)
        self.absences = Absences(backend)
        self.changes = Changes(backend, partitions)
        self.runs = Runs(backend, partitions)
        self.seeds = Seeds(backend)
        self.pages = Pages(backend, _seconds(settings.page_days))
        self.run_urls = RunUrlRows(backend, _seconds(settings.page_days))
        self.archive_marks = ArchiveMarks(backend)
        self.catalog = Catalog(backend, partitions, self.journal)
        self.matches = Matches(backend, self.journal, self.site_journal)
        self.shortlists = Shortlists(backend)
        self.notify_rules = NotifyRules(backend)
        self.commit = backend.commit
        self.close = backend.close


def _seconds(days: float) -> int:
    return math.ceil(days * 86400)
