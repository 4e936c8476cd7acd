"""What a request carries from its seed."""

from evercrawl_core.patterns import matches
from evercrawl_core.records import Request, Seed, StoredCopy, Ticket, UrlKind
from evercrawl_core.seed_parts import access_of, hints_of, link_rules_of
from evercrawl_scheduler.rows import Priority, RunRow, UrlRow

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
    ticket: Ticket, run: RunRow, row: UrlRow, seed: Seed, rate: float, drop_after: float, now: float
) -> Request:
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
        hints=hints_of(seed),
        access=access_of(seed),
        link_rules=link_rules_of(seed, follows=not is_page or _follows(row, seed)),
        priority=priority_of(seed),
        render=render,
        stored=None if render else _usable_copy(run, row, now),
    )


def _follows(row: UrlRow, seed: Seed) -> bool:
    if seed.watch or (seed.max_depth is not None and row.depth >= seed.max_depth):
        return False
    return not seed.follow or row.priority == Priority.SEED or matches(seed.follow, row.url)


def has_fresh_copy(row: UrlRow, now: float) -> bool:
    return row.stored is not None and now - row.stored.fetched_at < STORED_COPY_SECONDS


def _usable_copy(run: RunRow, row: UrlRow, now: float) -> StoredCopy | None:
    return row.stored if has_fresh_copy(row, now) and run.tallies.get("lost_copies", 0) < MAX_LOST_COPIES else None
