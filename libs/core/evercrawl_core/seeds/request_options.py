"""The parts of a seed that travel with its requests."""

from dataclasses import replace

from evercrawl_core.contracts.plain import to_plain
from evercrawl_core.contracts.records.frontier import SealedSecrets
from evercrawl_core.contracts.records.requests import Access, LinkRules
from evercrawl_core.contracts.records.seeds import Seed
from evercrawl_core.web.urls import digest


def access_of(seed: Seed, sealed: SealedSecrets | None = None) -> Access:
    ciphertext = sealed.ciphertext if sealed else None
    needs_tls = bool(seed.headers or seed.cookies or seed.secret) and seed.url.startswith("https:")
    return Access(seed.headers, seed.cookies, seed.language, seed.proxies, seed.secret, ciphertext, needs_tls)


def link_rules_of(seed: Seed, *, follows: bool = True) -> LinkRules:
    return LinkRules(follows, [*seed.allow, *seed.follow] if seed.allow else [], seed.deny)


def without_labels(seed: Seed) -> Seed:
    """A name and tags are for people, and make no difference to a crawl."""
    return replace(seed, name=None, tags=[])


def fingerprint_of(seed: Seed, sealed: SealedSecrets | None = None) -> str:
    """Tells whether two seeds crawl alike, where one is listed without its secrets."""
    if sealed:
        return sealed.fingerprint
    fields = to_plain(seed) | {"id": None}
    del fields["name"], fields["tags"]
    # Fingerprints are stored, and those of format 1 must still match.
    if seed.secret is None:
        del fields["secret"]
    if seed.feeds:
        del fields["feeds"]
    return digest(repr(fields))[:8]
