"""Tells a site, a tag or a product that has nothing to show from a name that means nothing here."""

import difflib
import re
from collections.abc import Iterator
from itertools import islice

from evercrawl_core.contracts.records.notify_rules import NotifyRule
from evercrawl_store.partition_index import SITES_AT_ONCE
from evercrawl_store.store import Store

MAX_CHECKED = 20


def why_unknown(store: Store, site: str) -> str | None:
    """None for a site that has a run or a seed. A like name is looked for near it in the alphabet."""
    if store.months_of(site) or store.seeds.of_sites(site):
        return None
    sites = [one for back in (True, False) for one in islice(store.sites_after(site, descending=back), SITES_AT_ONCE)]
    sites += store.seeds.some_sites(SITES_AT_ONCE)  # in a new installation none may have run yet
    close = sorted(one for one in sites if one.partition(".")[0] == site) or difflib.get_close_matches(site, sites, 1)
    return f"{site} has no seed and no run" + (f"; did you mean {close[0]}?" if close else ".")


def unknown_in_rule(store: Store, rule: NotifyRule) -> Iterator[str]:
    """No refusal, since they may yet come."""
    for words in filter(None, (why_unknown(store, site) for site in rule.sites[:MAX_CHECKED])):
        yield f"The site {words} The rule applies once it is crawled."
    unknown_tags, seeds = set(rule.tags), store.seeds.valid()
    while unknown_tags and (seed := next(seeds, None)):
        unknown_tags.difference_update(seed["tags"])
    for tag in sorted(unknown_tags)[:MAX_CHECKED]:
        yield f"No shop has the tag {tag!r}, so the rule tells nothing for it yet."
    ids = set(rule.products[:MAX_CHECKED])
    for one in sorted(ids - {product["id"] for product in store.catalog.named(ids)}):
        if not (re.fullmatch("[0-9a-f]{24}", one) and store.offers.site_of(one)):
            yield f"No product or offer has the id {one!r}, so the rule tells nothing for it yet."


def why_no_catalog(store: Store, site: str) -> str | None:
    """Following a shop with no products would only empty the catalogue."""
    if any(offer["name"] and not offer["delisted_at"] for offer in store.offers.latest(site)):
        return None
    return f"{site} has no products yet, so the catalogue stays as it is. See how its last run went."
