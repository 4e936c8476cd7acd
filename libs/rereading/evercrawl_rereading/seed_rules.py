"""Which seeds' rules hold for a stored page today."""

from collections.abc import Callable, Iterable

from evercrawl_core.contracts.records.pages import Page
from evercrawl_core.contracts.records.requests import Hints, Section
from evercrawl_core.seeds.sections import with_settings
from evercrawl_store.documents import Document
from evercrawl_store.listed_seeds import ListedSeeds


def todays_hints(seeds: ListedSeeds, page: Page, seed_id: str) -> Hints:
    """`seed_id` fetched it. Where that seed is gone and no other speaks of it, a page keeps the hints of its time."""
    sections = _sections_around(seeds, page)
    if sections or seeds.is_in(seed_id, page.site, page.hints.market):
        return with_settings(page.hints, page.url, sections)
    return page.hints


def seed_for_a_rule(listed: Iterable[Document], page: Page) -> Document | None:
    """The seed whose rules the page has now. Or else its shop's, before a watch list, which speaks for fewer pages."""
    seeds = {seed["id"]: seed for seed in listed if seed["site"] == page.site}
    choices: list[Callable[[Document], object]] = [lambda one: one["rules"], lambda one: not one["watch"], bool]
    for is_chosen in choices:
        # Each is given a rule that names it, to see whose arrives.
        named = ListedSeeds(one | {"rules": {"seed": one["id"]} if is_chosen(one) else {}} for one in seeds.values())
        if rules := with_settings(page.hints, page.url, _sections_around(named, page)).rules:
            return seeds[rules["seed"]]
    return None


def _sections_around(seeds: ListedSeeds, page: Page) -> list[Section]:
    return seeds.sections(page.site, page.hints.market).around(page.hints.visit.url or page.url)
