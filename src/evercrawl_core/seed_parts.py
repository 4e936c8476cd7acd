"""The parts of a seed that travel with its requests."""

from evercrawl_core.plain import to_plain
from evercrawl_core.records import Access, LinkRules, Seed
from evercrawl_core.urls import digest


def access_of(seed: Seed) -> Access:
    return Access(seed.headers, seed.cookies, seed.language, seed.proxies)


def link_rules_of(seed: Seed, *, follows: bool = True) -> LinkRules:
    return LinkRules(follows, [*seed.allow, *seed.follow] if seed.allow else [], seed.deny)


def fingerprint_of(seed: Seed) -> str:
    """Tells whether two seeds are equal, where one is listed without its secrets."""
    return digest(repr(to_plain(seed) | {"id": None}))[:8]
