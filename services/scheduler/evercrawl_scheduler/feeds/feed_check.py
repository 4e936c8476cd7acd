"""Takes a run through its feed's stages, and checks the feed against pages. The page is the truth."""

from collections.abc import Iterator

from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.records.frontier import ShownOffer, Verdict
from evercrawl_core.feeds.agreement import disagreement, prices_digest
from evercrawl_scheduler.discovery.fed_products import FED, PICKED, held_product, open_shapes
from evercrawl_scheduler.discovery.traps import TrapDetector
from evercrawl_scheduler.discovery.url_shapes import looks_like_a_listing, pattern_of
from evercrawl_scheduler.feeds.feed_reader import may_use_a_feed, refuse
from evercrawl_scheduler.feeds.sample import draw, lot_of
from evercrawl_scheduler.frontier.budgets import page_budget, pages_left, time_budget
from evercrawl_scheduler.frontier.url_lifecycle import UrlLifecycle
from evercrawl_scheduler.state.partition_state import PartitionState
from evercrawl_scheduler.state.rows import FeedRun, FeedStage, Priority, RunRow, UrlRow, UrlState

MIN_AGREED = 3
# A stray is a URL that looks like the feed's products, and is not among them.
FIRST_PROBES, PROBES, MAX_STRAYS_SEEN = 20, 3, 2000
LISTINGS = 2
FEW_STRAYS, FEW_STRAYS_SHARE = 5, 0.1
MOVES_PER_LACK = 10  # new products that are read by page, for each known one that the feed lacks
NO_OFFERS = (Outcome.NOT_FOUND, Outcome.NOT_HTML, Outcome.OFF_SITE)


class FeedCheck:
    def __init__(self, state: PartitionState, lifecycle: UrlLifecycle, traps: TrapDetector) -> None:
        self._state = state
        self._lifecycle = lifecycle
        self._traps = traps

    def advance(self, run: RunRow, feed: FeedRun) -> None:
        """A stage ends when the run has nothing out, and nothing more that it may send."""
        before = feed.stage, feed.listings_read
        if not may_use_a_feed(self._state.options_of(run)):
            refuse(feed, "no longer suits the seed's settings")
        if feed.stage == FeedStage.READING and self._has_spent_half(run):
            refuse(feed, "is too long for the run's budget")
        while feed.stage not in (FeedStage.TRUSTED, FeedStage.REFUSED) and self._is_idle(run, feed):
            if feed.stage == FeedStage.READING:
                self._end_the_reading(run, feed)
            elif feed.stage == FeedStage.LISTING:
                self._read_listings_or_start_the_check(run, feed)
            else:
                self._end_the_check(run, feed)
        if (feed.stage, feed.listings_read) != before:
            self._state.save(run)

    def take_verdict(self, run: RunRow, row: UrlRow, verdict: Verdict) -> None:
        """Call it for every page that was read, with or without a feed."""
        if verdict.failure or (verdict.interstitial and row.is_product):
            return
        if verdict.is_summary:
            row.is_summary = True
            self._learn_the_currency(run, verdict.shown)
            if run.feed and run.feed.stage == FeedStage.CHECKING:  # it bears the feed out only if it has a price
                run.feed.agreed += bool(verdict.shown[0].price)
            return
        row.prices = prices_digest(verdict.shown)
        if run.feed and verdict.canonical and row.url_key in run.feed.probes:
            run.feed.probes.remove(row.url_key)
        if row.feed_items:
            self.compare(run, row, verdict.shown)

    def compare(self, run: RunRow, row: UrlRow, shown: list[ShownOffer]) -> None:
        """For a row that holds items of the feed."""
        feed = run.feed
        self._learn_the_currency(run, shown)
        product = feed and held_product(feed, row)
        if feed and product and (difference := disagreement(product.shown, shown)):
            row.is_by_page = True
            if feed.stage == FeedStage.CHECKING:
                refuse(feed, f"disagrees with {row.url[:200]}: {difference}")
        elif feed and product:
            product.note_in(row)
            feed.agreed += feed.stage == FeedStage.CHECKING
        row.feed_items = b""
        self._state.save(row)

    def pick(self, run: RunRow, row: UrlRow) -> None:
        """Has its page read."""
        priority = Priority(min(row.priority, Priority.LISTED))
        row.feed_items = b"" if row.is_by_page else row.feed_items
        self._lifecycle.enqueue(run, row, self._traps.given(run, row.host, priority, PICKED))

    def hold_again(self, run: RunRow, row: UrlRow) -> None:
        """For a summary that is done. The feed's offers are published in its place, or else it is read again."""
        self._lifecycle.reopen(run, row, FED)

    def _learn_the_currency(self, run: RunRow, shown: list[ShownOffer]) -> None:
        """From the sample's first page, for a feed that names none."""
        if (feed := run.feed) and feed.stage == FeedStage.CHECKING and not feed.agreed and shown:
            priced = max(shown, key=lambda offer: bool(offer.price))
            feed.currency, feed.currency_symbol = priced.currency or feed.currency, priced.currency_symbol

    def _is_idle(self, run: RunRow, feed: FeedRun) -> bool:
        if run.recalls or run.total(UrlState.RETRYING, UrlState.RELEASED, UrlState.UNJUDGED):
            return False
        is_spent = pages_left(run, self._state.seeds_of(run)) <= 0
        return is_spent or not open_shapes(run, feed, self._state.shapes[run.run_id].values())

    def _has_spent_half(self, run: RunRow) -> bool:
        seeds = self._state.seeds_of(run)
        is_late = self._state.clock.now - run.joined_at > time_budget(seeds) / 2
        return is_late or sum(run.counts.values()) > page_budget(seeds) / 2

    def _end_the_reading(self, run: RunRow, feed: FeedRun) -> None:
        if feed.products:
            feed.stage = FeedStage.LISTING
        elif Outcome.FEED not in run.counts:
            refuse(feed, "was not reached")
        elif run.dropped_links.keys() & {"off_site", "robots_denied"} and run.url == feed.url:
            refuse(feed, "lists only pages of another site, or pages that robots.txt forbids")
        else:
            refuse(feed, "is empty")

    def _read_listings_or_start_the_check(self, run: RunRow, feed: FeedRun) -> None:
        """With no sitemap, only the shop's listings can show what the feed lacks."""
        is_blind = Outcome.SITEMAP not in run.counts and not feed.listings_read
        links = (row for row in self._queued(run) if row.priority == Priority.LINK and not is_a_stray(feed, row))
        likeliest = (
            sorted(links, key=lambda row: (not looks_like_a_listing(row.url), lot_of(run, row))) if is_blind else []
        )
        for row in likeliest[:LISTINGS]:
            feed.listings_read += 1
            self.pick(run, row)
        if not likeliest or pages_left(run, self._state.seeds_of(run)) <= 0:
            self._start_the_check(run, feed)

    def _start_the_check(self, run: RunRow, feed: FeedRun) -> None:
        keys = draw(run, feed, pages_left(run, self._state.seeds_of(run)))
        rows = [row for key in keys if (row := self._state.tables.url(run.seed_numbers[0], key))]
        feed.stage, feed.sampled, feed.candidates = FeedStage.CHECKING, len(rows), {}
        if not rows:
            refuse(feed, "has no price that its pages have not contradicted")
            return
        known, unknown = self._strays(run, feed)
        few = max(FEW_STRAYS, min(FEW_STRAYS_SHARE * feed.products, MAX_STRAYS_SEEN / 2))
        room = FIRST_PROBES if self._state.first_seed(run).runs == 1 and len(unknown) <= few else PROBES
        untried = min(max(sum(not row.basis for row in unknown), 1), room - (len(known) > few))
        probes = [*unknown[:untried], *known[: len(known) > few]]
        feed.probes, feed.lacks_many = [row.url_key for row in probes], max(len(known), len(unknown)) > few
        feed.unknown_reads = MOVES_PER_LACK * len(known)
        for row in (*rows, *probes):
            self.pick(run, row)

    def _strays(self, run: RunRow, feed: FeedRun) -> tuple[list[UrlRow], list[UrlRow]]:
        """The known products among them, and the others. Those that were never read come first."""
        rows = self._queued(run)
        strays = sorted(
            (row for row in rows if is_a_stray(feed, row)), key=lambda row: (bool(row.basis), lot_of(run, row))
        )
        return [row for row in strays if row.is_product], [row for row in strays if not row.is_product]

    def _queued(self, run: RunRow) -> Iterator[UrlRow]:
        """Those that the feed has not named."""
        shapes = [one for one in self._state.shapes[run.run_id].values() if one.queued and not one.name.endswith(FED)]
        return (row for shape in shapes for row in self._state.tables.queued(run.run_id, shape.id, MAX_STRAYS_SEEN))

    def _end_the_check(self, run: RunRow, feed: FeedRun) -> None:
        probes = (self._state.tables.url(run.seed_numbers[0], key) for key in feed.probes)
        lacked = next((row for row in probes if row and row.verdict == Outcome.PRODUCT and not row.final_url), None)
        if feed.agreed < min(MIN_AGREED, feed.sampled):
            refuse(feed, f"could not be checked, since only {feed.agreed} of {feed.sampled} pages answered")
        elif lacked and feed.lacks_many:
            refuse(feed, f"is cut short: it lacks many products, such as {lacked.url[:200]}")
        else:
            feed.stage, feed.reads_strays = FeedStage.TRUSTED, lacked is not None
            seed = self._state.first_seed(run)
            seed.feed_currency = feed.currency
            self._state.save(seed)


def is_a_stray(feed: FeedRun, row: UrlRow) -> bool:
    is_a_page = row.priority in (Priority.KNOWN_PRODUCT, Priority.LISTED, Priority.LINK)
    return is_a_page and not row.feed_items and pattern_of(row.url) in feed.patterns
