"""The parts of a seed that travel with its requests."""

from evercrawl_core.plain import to_plain
from evercrawl_core.records import Access, Hints, LinkRules, Seed
from evercrawl_core.secrets import without_credentials
from evercrawl_core.urls import digest


def hints_of(seed: Seed) -> Hints:
    return Hints(seed.currency, seed.rules, market_of(seed), seed.ignore_params)


def access_of(seed: Seed) -> Access:
    return Access(seed.headers, seed.cookies, seed.language, seed.proxies)


def link_rules_of(seed: Seed, *, follows: bool = True) -> LinkRules:
    return LinkRules(follows, [*seed.allow, *seed.follow] if seed.allow else [], seed.deny)


def market_of(seed: Seed) -> str | None:
    """Prices that were seen with other cookies, in another language or from elsewhere are other offers."""
    proxies = sorted(map(without_credentials, seed.proxies))
    if seed.market or not (seed.cookies or proxies):
        return seed.market or seed.language
    cookies = (f"{name}={value}" for name, value in seed.cookies.items())
    return "-".join(filter(None, (seed.language, digest(*cookies, *proxies)[:8])))


def fingerprint_of(seed: Seed) -> str:
    """Tells whether two seeds are equal, where one is listed without its secrets."""
    return digest(repr(to_plain(seed) | {"id": None}))[:8]
