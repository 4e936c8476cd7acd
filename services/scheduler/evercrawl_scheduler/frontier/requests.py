"""What a request carries from its seed."""

from evercrawl_core.contracts.records.requests import Hints, Request, StoredCopy, UrlKind, Visit
from evercrawl_core.contracts.records.seeds import Seed
from evercrawl_core.contracts.records.ticket import Ticket
from evercrawl_core.seeds.request_options import access_of, link_rules_of
from evercrawl_core.seeds.sections import with_settings
from evercrawl_core.web.patterns import matches
from evercrawl_core.web.urls import host_of
from evercrawl_scheduler.state.partition_state import PartitionState
from evercrawl_scheduler.state.rows import Priority, RunRow, ShapeKind, UrlRow, shape_id

WATCH_PRIORITY = 1000
# A shop that answers 304 wrongly can hide a new price for no longer than this.
STORED_COPY_SECONDS = 7 * 86400
MAX_LOST_COPIES = 20  # then the store is taken to be down, and a 304 would only cost a second request
_KINDS = {
    Priority.SEED: UrlKind.SEED,
    Priority.SITEMAP: UrlKind.SITEMAP,
    Priority.GUESSED_SITEMAP: UrlKind.GUESSED_SITEMAP,
}


def priority_of(seed: Seed) -> int:
    return seed.priority + WATCH_PRIORITY * bool(seed.watch)


def request_for(
    state: PartitionState, ticket: Ticket, run: RunRow, row: UrlRow, rate: float, drop_after: float
) -> Request:
    first = state.first_seed(run)
    seed, market = first.seed, first.market
    sections = state.sites.sections(run.site, market).around(row.url)
    hints = Hints(market=market, ignore_params=seed.ignore_params, visit=_visit(state, run, row))
    kind = _KINDS.get(Priority(row.priority), UrlKind.PAGE)
    is_page = kind in (UrlKind.PAGE, UrlKind.SEED)
    render = is_page and matches(seed.render, row.url)
    return Request(
        ticket=ticket,
        url=row.url,
        scope=[*run.scope, row.host] if is_page and row.host not in run.scope else list(run.scope),
        kind=kind,
        rate=rate,
        drop_after=drop_after,
        hints=with_settings(hints, row.url, sections) if sections else hints,
        access=access_of(seed, first.sealed),
        link_rules=link_rules_of(seed, follows=not is_page or follows(row, seed)),
        priority=priority_of(seed),
        render=render,
        stored=None if render else _usable_copy(run, row, state.clock.wall),
        sections=sections,
    )


def _visit(state: PartitionState, run: RunRow, row: UrlRow) -> Visit:
    first = state.first_seed(run)
    start_url, own_host = first.start_url or first.seed.url, host_of(first.seed.url)
    return Visit(
        seed_id=first.seed_id,
        sequence=state.next_version(),
        url=row.url,
        start_url="" if first.seed.watch else start_url,
        former_host=own_host if own_host != host_of(start_url) else None,
        is_early=_awaits_known_products(state, run),
        was_product=row.is_product and first.runs > 1,
    )


def _awaits_known_products(state: PartitionState, run: RunRow) -> bool:
    """A verdict follows its page's offers, so otherwise the writer has them all before it gets this page's."""
    if run.recalls or "rerouted" in run.tallies:
        return True
    shapes = state.shapes[run.run_id]
    known = (shapes.get(shape_id(host, ShapeKind.GIVEN, str(Priority.KNOWN_PRODUCT.value))) for host in run.lanes)
    return "recalled" in run.tallies and any(one and one.queued + one.released + one.unjudged for one in known)


def follows(row: UrlRow, seed: Seed) -> bool:
    if seed.watch or (seed.max_depth is not None and row.depth >= seed.max_depth):
        return False
    return not seed.follow or row.priority == Priority.SEED or matches(seed.follow, row.url)


def has_fresh_copy(row: UrlRow, now: float) -> bool:
    return row.stored is not None and abs(now - row.stored.fetched_at) < STORED_COPY_SECONDS


def _usable_copy(run: RunRow, row: UrlRow, now: float) -> StoredCopy | None:
    return row.stored if has_fresh_copy(row, now) and run.tallies.get("lost_copies", 0) < MAX_LOST_COPIES else None
