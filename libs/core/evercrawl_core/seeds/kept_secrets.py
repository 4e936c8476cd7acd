"""A seed that is sent back as it was listed keeps the secrets that the listing hides."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from evercrawl_core.contracts.records.seeds import Seed
from evercrawl_core.seeds.secrets import HIDDEN, hides_credentials, without_credentials
from evercrawl_core.seeds.validation import InvalidSeedError
from evercrawl_core.web.urls import site_of


def with_kept_secrets(seed: Seed, stored: Seed | None) -> Seed:
    """Puts the stored seed's value in place of each `***`. Raises InvalidSeedError where there is none to keep."""
    if stored is None or site_of(stored.url) != site_of(seed.url):
        stored, lack = Seed(seed.url), f"this seed has none stored for {site_of(seed.url)}"
    elif stored.url.startswith("https:") and not seed.url.startswith("https:"):
        stored, lack = (
            replace(stored, headers={}, cookies={}),
            "one that was stored for https:// is not sent to http://",
        )
    else:
        lack = "none is stored under that name"
    return replace(
        seed,
        headers=_kept_values("headers", seed.headers, stored.headers, str.lower, lack),
        cookies=_kept_values("cookies", seed.cookies, stored.cookies, str, lack),
        proxies=_kept_proxies(seed.proxies, stored.proxies),
    )


def _kept_values(
    field: str, sent: dict[str, str], stored: dict[str, str], fold: Callable[[str], str], lack: str
) -> dict[str, str]:
    known = {fold(name): value for name, value in stored.items()}
    for name, value in sent.items():
        if value == HIDDEN and fold(name) not in known:
            raise InvalidSeedError(
                f"{field}: {name} is {HIDDEN}, which keeps a stored value, but {lack}; type it again"
            )
    return {name: stored.get(name, known[fold(name)]) if value == HIDDEN else value for name, value in sent.items()}


def _kept_proxies(sent: list[str], stored: list[str]) -> list[str]:
    if sent == list(dict.fromkeys(map(without_credentials, stored))):
        return stored  # in their old order, even where several logins share one address
    return list(dict.fromkeys(kept for proxy in sent for kept in _logins_at(proxy, stored)))


def _logins_at(proxy: str, stored: list[str]) -> Iterator[str]:
    if not hides_credentials(proxy):
        yield proxy
        return
    start, address = proxy.rpartition(f"{HIDDEN}@")[0], without_credentials(proxy)
    fitting = [one for one in stored if without_credentials(one) == address and one.startswith((start, address))]
    if not fitting:
        words = f"keeps a stored password, but this seed has none for {address.rpartition('@')[2]}"
        raise InvalidSeedError(f"proxies: {HIDDEN} {words}; type it again")
    yield from fitting
