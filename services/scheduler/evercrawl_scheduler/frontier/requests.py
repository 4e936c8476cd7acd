"""What a request carries from its seed."""

from dataclasses import replace

from evercrawl_core.contracts.records.requests import Hints, Request, StoredCopy, UrlKind, Visit
from evercrawl_core.contracts.records.seeds import Seed
from evercrawl_core.contracts.records.ticket import Ticket
from evercrawl_core.seeds.request_options import access_of, link_rules_of
from evercrawl_core.seeds.sections import with_settings
from evercrawl_core.web.patterns import matches
from evercrawl_core.web.urls import digest, host_of
from evercrawl_scheduler.discovery.fed_products import KNOWN_SHAPES, held_product
from evercrawl_scheduler.discovery.kept_pages import fresh_copy
from evercrawl_scheduler.state.partition_state import PartitionState
from evercrawl_scheduler.state.rows import FeedStage, Priority, RunRow, ShapeKind, UrlRow, shape_id

WATCH_PRIORITY = 1000
MAX_FED_PRICES = 500
CHECKED_SHARE = 32  # one page in so many is read even if its essence is the same
FIRST_CHECKED = 2  # and so are a run's first products, or a small shop would seldom have any
_KINDS = {
    Priority.SEED: UrlKind.SEED,
    Priority.SITEMAP: UrlKind.SITEMAP,
    Priority.GUESSED_SITEMAP: UrlKind.GUESSED_SITEMAP,
    Priority.FEED: UrlKind.FEED,
}


def priority_of(seed: Seed) -> int:
    return seed.priority + WATCH_PRIORITY * bool(seed.watch)


def request_for(
    state: PartitionState, ticket: Ticket, run: RunRow, row: UrlRow, rate: float, drop_after: float
) -> Request:
    first = state.first_seed(run)
    seed = first.seed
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
        hints=hints_for(state, run, row, row.url),
        access=access_of(seed, first.sealed),
        link_rules=link_rules_of(seed, follows=not is_page or follows(row, seed)),
        priority=priority_of(seed),
        render=render,
        stored=None if render else _usable_copy(state, run, row),
        sections=state.sites.sections(run.site, first.market).around(row.url),
        is_checked=_is_checked(run, row),
    )


def hints_for(state: PartitionState, run: RunRow, row: UrlRow, url: str) -> Hints:
    """`url` is the row's, or where that redirects to."""
    first = state.first_seed(run)
    hints = Hints(market=first.market, ignore_params=first.seed.ignore_params, visit=_visit(state, run, row))
    sections = state.sites.sections(run.site, first.market).around(row.url)
    return with_settings(hints, url, sections) if sections else hints


def _visit(state: PartitionState, run: RunRow, row: UrlRow) -> Visit:
    first = state.first_seed(run)
    start_url, own_host = first.start_url or first.seed.url, host_of(first.seed.url)
    visit = Visit(
        seed_id=first.seed_id,
        sequence=state.next_version(),
        url=row.url,
        start_url="" if first.seed.watch else start_url,
        former_host=own_host if own_host != host_of(start_url) else None,
        is_early=_awaits_known_products(state, run),
        was_product=row.is_product and first.runs > 1,
    )
    product = run.feed and held_product(run.feed, row)
    if not run.feed or not product:
        return visit
    prices = sorted({offer.price for offer in product.shown if offer.price})
    is_known_by_page = row.is_product and not row.feed_words  # so a switch to the feed adds no offers
    is_left_to_its_page = len(product.offers) > 1 and (is_known_by_page or run.feed.stage == FeedStage.REFUSED)
    return replace(
        visit,
        feed_is_unchanged=product.is_as_in(row),
        fed_prices=prices if len(prices) <= MAX_FED_PRICES else [],
        fed_offers=0 if is_left_to_its_page else len(product.offers),
    )


def _awaits_known_products(state: PartitionState, run: RunRow) -> bool:
    """A verdict follows its page's offers, so otherwise the writer has them all before it gets this page's."""
    if run.recalls or "rerouted" in run.tallies:
        return True
    shapes = state.shapes[run.run_id]
    known = (shapes.get(shape_id(host, ShapeKind.GIVEN, name)) for host in run.lanes for name in KNOWN_SHAPES)
    return "recalled" in run.tallies and any(one and one.queued + one.released + one.unjudged for one in known)


def follows(row: UrlRow, seed: Seed) -> bool:
    if seed.watch or (seed.max_depth is not None and row.depth >= seed.max_depth):
        return False
    return not seed.follow or row.priority == Priority.SEED or matches(seed.follow, row.url)


def _usable_copy(state: PartitionState, run: RunRow, row: UrlRow) -> StoredCopy | None:
    """A page that is compared with the feed must be read."""
    copy, seed = None if row.feed_items else fresh_copy(row, state.clock.wall), state.first_seed(run)
    return replace(copy, essence="") if copy and seed.runs < seed.reads_all_until_run else copy


def _is_checked(run: RunRow, row: UrlRow) -> bool:
    is_among_the_first = row.is_product and row.position <= 1 + FIRST_CHECKED
    return is_among_the_first or int(digest(run.run_id, row.url_key), 16) % CHECKED_SHARE == 0
