"""Tells a site that has nothing to show from a name that is no site's here."""

import difflib

from evercrawl_store.store import Store


def why_unknown(store: Store, site: str) -> str | None:
    """None for a site that has a run or a seed."""
    if store.months_of(site):
        return None
    sites = {*(seed["site"] for seed in store.seeds.valid()), *store.sites()}
    if site in sites:
        return None
    close = sorted(one for one in sites if one.partition(".")[0] == site) or difflib.get_close_matches(site, sites, 1)
    return f"{site} has no seed and no run" + (f"; did you mean {close[0]}?" if close else ".")
