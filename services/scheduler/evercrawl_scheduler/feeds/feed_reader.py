"""Reads a run's feed into the rows of its products, where they wait for the check."""

from itertools import groupby
from operator import attrgetter

from evercrawl_core.causes.reasons import reason_of
from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.records.frontier import FeedPart, Report
from evercrawl_core.contracts.records.seeds import Seed
from evercrawl_core.feeds.items import FeedItem, pack_items, unpack_items
from evercrawl_core.web.page_addresses import address_of
from evercrawl_core.web.urls import host_of, origin_of
from evercrawl_scheduler.discovery.fed_products import FED, product_of
from evercrawl_scheduler.discovery.page_roles import is_skipped
from evercrawl_scheduler.discovery.traps import TrapDetector
from evercrawl_scheduler.discovery.url_shapes import pattern_of
from evercrawl_scheduler.feeds.sample import nominate
from evercrawl_scheduler.frontier.admission import Admission
from evercrawl_scheduler.frontier.url_lifecycle import UrlLifecycle
from evercrawl_scheduler.state.partition_state import PartitionState
from evercrawl_scheduler.state.rows import FeedRun, FeedStage, Priority, RunRow, SeedRow, UrlRow, UrlState, add_counts

MAX_FEED_PAGES = 10_000
MAX_PATTERNS = 20
FULL_PAGE = 50  # a shop that ignores the page's number may well have no more than a shorter one
_WITHOUT_A_FEED = "seeds_without_feed"


def may_use_a_feed(seed: Seed) -> bool:
    """These settings speak of pages."""
    of_pages = (seed.watch, seed.allow, seed.deny, seed.follow, seed.max_depth is not None, seed.render, seed.rules)
    return seed.feeds and not any(of_pages)


def expected_feed(seed: SeedRow) -> FeedRun | None:
    """With it, a new run requests no known product until it has heard the feed."""
    return FeedRun(seed.feed_url, currency=seed.feed_currency) if seed.feed_url and may_use_a_feed(seed.seed) else None


def refuse(feed: FeedRun, fault: str) -> None:
    """`fault` goes on from "the feed"."""
    if feed.stage not in (FeedStage.REFUSED, FeedStage.TRUSTED):
        feed.stage, feed.fault, feed.candidates = FeedStage.REFUSED, fault, {}


class FeedReader:
    def __init__(
        self, state: PartitionState, admission: Admission, lifecycle: UrlLifecycle, traps: TrapDetector
    ) -> None:
        self._state = state
        self._admission = admission
        self._lifecycle = lifecycle
        self._traps = traps

    def take_seed(self, run: RunRow, row: UrlRow, report: Report) -> None:
        """For a seed's report, which names its platform's feed or is one."""
        seed = self._state.seeds[run.seed_numbers[0] if row.finder is None else row.finder]
        url = row.url if report.feed else seed.feed_url if report.is_unchanged else report.feed_url
        if seed.feed_url != url:
            seed.feed_url = url
            self._state.save(seed)
        if run.feed and run.feed.url != url and len(run.seed_numbers) == 1:
            run.feed = None  # the shop has moved, or has changed its platform
        if url is None:
            add_counts(run.tallies, {_WITHOUT_A_FEED: 1})
        run.feed = run.feed or expected_feed(seed)
        if run.feed and (run.feed.url != url or _WITHOUT_A_FEED in run.tallies):
            refuse(run.feed, "is not that of all the run's seeds")
        elif run.feed and url and not report.feed:
            self._admission.admit(run, url, Priority.FEED, finder=row.finder)
        self._state.save(run)

    def take_part(self, run: RunRow, row: UrlRow, report: Report, part: FeedPart, items: list[FeedItem]) -> None:
        """Its links are in the run already."""
        if row.priority == Priority.SEED:
            run.scope += sorted({host_of(item.url) for item in items} - set(run.scope))
            if part.fault or not (items or report.dropped_links):
                self._admission.admit(run, f"{origin_of(row.url)}/", Priority.LISTED, depth=1, finder=row.finder)
        if feed := run.feed:
            if fault := part.fault or ("is too large" if report.dropped_links.get("over_limit") else None):
                refuse(feed, fault)
            elif feed.stage == FeedStage.READING:
                self._read_on(run, feed, row, items, part.next_urls, has_dropped=bool(report.dropped_links))
        self._state.save(run)

    def take_failure(self, run: RunRow, row: UrlRow, report: Report) -> None:
        if run.feed:
            why = reason_of(row.url, report.outcome, report.detail)
            refuse(run.feed, f"{'is cut short' if run.feed.products else 'could not be read'}: {why}")

    def _read_on(
        self, run: RunRow, feed: FeedRun, row: UrlRow, items: list[FeedItem], next_urls: list[str], *, has_dropped: bool
    ) -> None:
        if self._is_for_another_locale(run, row, items):
            refuse(feed, "is for another language or region than the seed")
            return
        has_news = False
        for url, group in groupby(items, attrgetter("url")):
            has_news |= self._hold(run, feed, url, list(group), row.finder)
        is_first_report = row.priority == Priority.FEED and row.state != UrlState.DONE
        if is_first_report and not has_news and len(items) >= FULL_PAGE:
            refuse(feed, f"is cut short, since {row.url} only repeats an earlier page")
        elif run.counts.get(Outcome.FEED, 0) >= MAX_FEED_PAGES:
            refuse(feed, f"has over {MAX_FEED_PAGES} pages")
        elif has_news or (has_dropped and not items):
            for url in next_urls:
                self._admission.admit(run, url, Priority.FEED, finder=row.finder)

    def _is_for_another_locale(self, run: RunRow, row: UrlRow, items: list[FeedItem]) -> bool:
        seed = self._state.first_seed(run)
        wanted = address_of(seed.start_url or seed.seed.url).locale if row.priority != Priority.SEED else ""
        return bool(wanted and items) and all(address_of(item.url).locale != wanted for item in items)

    def _hold(self, run: RunRow, feed: FeedRun, url: str, items: list[FeedItem], finder: int | None) -> bool:
        """Returns whether the feed had not said this before."""
        row = self._state.row_of(self._state.first_seed(run), url)
        if row and row.run_id != run.run_id and is_skipped(row):
            own = self._state.tables.url(row.seed_number, row.repeats) if run.url == feed.url else None
            return not own or is_skipped(own) or self._hold(run, feed, own.url, items, finder)
        if row is None or row.run_id != run.run_id:  # a small budget left it out
            self._admission.admit(run, url, Priority.LISTED, depth=1, finder=finder)
            return self._hold(run, feed, url, items, finder)
        held = unpack_items(row.feed_items)
        said = [(item.offers, item.variants) for item in held]
        if not (fresh := [item for item in items if (item.offers, item.variants) not in said]):
            return False
        feed.products += not held
        if len(feed.patterns) < MAX_PATTERNS and (pattern := pattern_of(url)) not in feed.patterns:
            feed.patterns.append(pattern)
        row.feed_items = pack_items(held + fresh)
        if row.state != UrlState.QUEUED or row.priority == Priority.SEED:
            self._state.save(row)
            return True
        row.priority = min(row.priority, Priority.LISTED)
        self._lifecycle.enqueue(run, row, self._traps.given(run, row.host, Priority(row.priority), FED))
        if not row.is_by_page and (product := product_of(feed, held + fresh)):
            nominate(run, feed, row, product)
        return True
