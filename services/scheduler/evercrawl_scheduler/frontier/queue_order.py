"""Which of a run's queued URLs on one host go next: the given ones by priority, then the shapes round-robin."""

import math

from evercrawl_scheduler.discovery.budget_priority import rooms_by_priority
from evercrawl_scheduler.discovery.fed_products import open_shapes, sitemaps_left
from evercrawl_scheduler.discovery.traps import is_likely_trap, room_of
from evercrawl_scheduler.frontier.budgets import affordable_pages
from evercrawl_scheduler.state.partition_state import PartitionState
from evercrawl_scheduler.state.rows import FeedRun, FeedStage, RunRow, ShapeKind, ShapeRow, UrlRow


def next_urls(state: PartitionState, run: RunRow, host: str, count: int) -> list[UrlRow]:
    of_the_host = [shape for shape in state.shapes[run.run_id].values() if shape.host == host]
    shapes = [shape for shape in of_the_host if shape.queued and room_of(shape)]
    if run.feed and run.feed.stage != FeedStage.REFUSED:
        return _next_beside_the_feed(state, run, run.feed, shapes, count)
    level = _level(state, run, shapes) if state.options_of(run).max_depth is not None else 0
    rooms = {shape.id: room_of(shape) for shape in shapes}
    if (budget := affordable_pages(state.seeds_of(run))) < math.inf:
        rooms = rooms_by_priority(of_the_host, rooms, count, budget)
        shapes = [shape for shape in shapes if shape.id in rooms]
    given = sorted((shape for shape in shapes if shape.kind == ShapeKind.GIVEN), key=lambda shape: shape.name)
    others = [shape for shape in shapes if shape.kind != ShapeKind.GIVEN]
    tiers = [
        *([shape] for shape in given),
        *([one for one in others if is_likely_trap(one) == doubt] for doubt in (False, True)),
    ]
    rows: list[UrlRow] = []
    for tier in tiers:
        tier.sort(key=lambda shape: (shape.judged + shape.released, -shape.queued))
        # The narrowest take their share first, and leave what they cannot use to the rest.
        taking = sorted(tier[: count - len(rows)], key=lambda shape: rooms[shape.id])
        for position, shape in enumerate(taking):
            share = min(-(-(count - len(rows)) // (len(taking) - position)), rooms[shape.id])
            rows += [row for row in state.tables.queued(run.run_id, shape.id, share) if row.depth <= level]
    return rows


def _next_beside_the_feed(
    state: PartitionState, run: RunRow, feed: FeedRun, shapes: list[ShapeRow], count: int
) -> list[UrlRow]:
    rows: list[UrlRow] = []
    for shape in open_shapes(run, feed, shapes):
        rows += state.tables.queued(run.run_id, shape.id, count - len(rows))
    return rows[: sitemaps_left(run, feed)] if feed.stage == FeedStage.LISTING and not feed.listings_read else rows


def _level(state: PartitionState, run: RunRow, shapes: list[ShapeRow]) -> int:
    """A URL's depth is that of its first link, so a limit is exact only if each level ends before the next starts."""
    heads = [row for shape in shapes for row in state.tables.queued(run.run_id, shape.id, 1)]
    shapes[:] = [
        shape for shape, head in zip(shapes, heads, strict=True) if head.depth <= min(row.depth for row in heads)
    ]
    depths = [*(row.depth for row in heads), state.tables.least_depth_out(run.run_id)]
    return min((depth for depth in depths if depth is not None), default=0)
