"""Gathers the addresses of a file into one watch list for each site."""

from dataclasses import replace

from evercrawl_core.contracts.records.seeds import Seed
from evercrawl_core.seeds.fields import MAX_WATCHED
from evercrawl_core.seeds.validation import InvalidSeedError
from evercrawl_core.web.urls import site_of
from evercrawl_files.seed_files import Entry


def watch_lists(entries: list[Entry]) -> list[Entry]:
    """Each list stands at the place of its first row. Invalid rows stay in theirs."""
    firsts: dict[str, tuple[Entry, Seed]] = {}
    rows: dict[str, list[Seed]] = {}
    kept: list[Entry] = []
    for entry in entries:
        if isinstance(seed := entry.command, Seed):
            site = site_of(seed.url)
            first, model = firsts.setdefault(site, (entry, seed))
            if _settings(seed) != _settings(model):
                words = f"its settings differ from those of {first.place}, and a site's watch list has one set of them"
                kept.append(Entry(entry.place, InvalidSeedError(f"row: {words}")))
                continue
            rows.setdefault(site, []).append(seed)
            if first is not entry:
                continue
        kept.append(entry)
    return [
        Entry(one.place, _list_of(rows[site_of(one.command.url)])) if isinstance(one.command, Seed) else one
        for one in kept
    ]


def _settings(seed: Seed) -> Seed:
    return replace(seed, url="", id=None, name=None, watch=[])


def _list_of(rows: list[Seed]) -> Seed | InvalidSeedError:
    """An id or a name that differs from row to row is a product's, and not the list's."""
    urls = list(dict.fromkeys(url for row in rows for url in row.watch or [row.url]))
    if len(urls) > MAX_WATCHED:
        return InvalidSeedError(f"watch: {site_of(urls[0])} has {len(urls)} addresses; the limit is {MAX_WATCHED}")
    first = rows[0]
    seed_id = first.id if all(row.id == first.id for row in rows) else None
    return replace(
        first, id=seed_id, name=first.name if all(row.name == first.name for row in rows) else None, watch=urls
    )
