"""Once a feed is trusted, publishes the products in which it has changed nothing but the stock."""

from dataclasses import replace
from datetime import UTC, datetime

from evercrawl_core.contracts.records.products import PageOffers
from evercrawl_core.contracts.records.requests import Hints
from evercrawl_scheduler.discovery.fed_products import FED, FedProduct, held_product, open_shapes
from evercrawl_scheduler.feeds.feed_check import FeedCheck, is_a_stray
from evercrawl_scheduler.frontier.requests import hints_for
from evercrawl_scheduler.frontier.url_lifecycle import UrlLifecycle
from evercrawl_scheduler.state.partition_state import PartitionState
from evercrawl_scheduler.state.rows import FeedRun, FeedStage, RunRow, ShapeRow, UrlRow


class FeedPublisher:
    def __init__(self, state: PartitionState, lifecycle: UrlLifecycle, check: FeedCheck) -> None:
        self._state = state
        self._lifecycle = lifecycle
        self._check = check

    def held_shapes(self, run: RunRow) -> list[ShapeRow]:
        """Those whose URLs it has yet to publish, pick or discard. Known products come first."""
        if not run.feed or run.feed.stage != FeedStage.TRUSTED or run.cancelled:
            return []
        shapes = [shape for shape in self._state.shapes[run.run_id].values() if shape.queued]
        requested = {shape.id for shape in open_shapes(run, run.feed, shapes)}
        return sorted((shape for shape in shapes if shape.id not in requested), key=lambda shape: shape.name)

    def publish(self, run: RunRow, limit: int) -> int:
        """Returns how many rows it read."""
        if (feed := run.feed) is None:
            return 0
        count = 0
        for shape in self.held_shapes(run):
            for row in self._state.tables.queued(run.run_id, shape.id, limit - count):
                count += 1
                if shape.name.endswith(FED):
                    self._take(run, feed, row)
                elif row.misses or (feed.reads_strays and is_a_stray(feed, row)):
                    self._check.pick(run, row)
                else:
                    self._lifecycle.discard(run, row)
        return count

    def _take(self, run: RunRow, feed: FeedRun, row: UrlRow) -> None:
        hints = hints_for(self._state, run, replace(row, feed_items=b""), row.final_url or row.url)
        if row.is_by_page or hints.rules:  # another seed's rules may apply
            row.feed_items = b""
        product = held_product(feed, row)
        is_new = not (row.is_product or row.prices or row.misses)
        if product and (
            row.is_summary or (not feed.unknown_reads if is_new else product.is_as_in(row) and not row.misses)
        ):
            self._publish(run, feed, row, product, hints)
        else:
            feed.unknown_reads -= bool(product and is_new)
            self._check.pick(run, row)

    def _publish(self, run: RunRow, feed: FeedRun, row: UrlRow, product: FedProduct, hints: Hints) -> None:
        product.note_in(row)
        row.feed_items = b""
        url, at = row.final_url or row.url, datetime.fromtimestamp(product.fetched_at, UTC)
        offers = [replace(found, offer=replace(found.offer, url=url)) for found in product.offers]
        page = PageOffers(run.site, run.run_id, url, at, offers, hints.market, hints.visit, hints.ignore_params)
        self._state.emit_unread(replace(page, feed_url=product.feed_url, is_confirmed=row.is_summary))
        feed.published += not row.is_counted
        self._lifecycle.take_from_feed(run, row)
