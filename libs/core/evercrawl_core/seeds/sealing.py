"""Seals a seed's secrets for their way through a cluster, and opens them for a fetch."""

from dataclasses import replace

from evercrawl_core.contracts.codec import Decoder, encode
from evercrawl_core.contracts.records.frontier import SealedSecrets
from evercrawl_core.contracts.records.requests import Access
from evercrawl_core.contracts.records.seeds import Seed
from evercrawl_core.errors import SecretsError
from evercrawl_core.seeds.encryption import Keyring
from evercrawl_core.seeds.markets import exact_market, market_basis
from evercrawl_core.seeds.request_options import access_of, fingerprint_of
from evercrawl_core.seeds.secrets import HIDDEN, has_hidden_values, without_secrets
from evercrawl_core.web.urls import site_of

# The only proxy of whatever is sealed. A service that does not unseal it, such as one of format 1, cannot connect
# through this, and so fetches nothing.
DEAD_END = "sealed://0.0.0.0"
_decoder = Decoder()


def seal(seed: Seed, keyring: Keyring) -> tuple[Seed, SealedSecrets | None]:
    """The seed with its secrets hidden, and those secrets."""
    if not (seed.headers or seed.cookies or seed.proxies or seed.secret):
        return seed, None
    hidden = without_secrets(seed)
    ciphertext = keyring.encrypt(encode(access_of(seed)), site_of(seed.url))
    sealed = SealedSecrets(ciphertext, hidden.proxies, fingerprint_of(seed), exact_market(seed), market_basis(seed))
    return replace(hidden, proxies=[DEAD_END]), sealed


def unseal(access: Access, site: str, keyring: Keyring) -> Access:
    """For a fetch."""
    if has_hidden_values(opened := _opened(access, site, keyring)):
        raise SecretsError(f"the seed has {HIDDEN} in place of a value; type that value again")
    return opened


def unseal_seed(seed: Seed, sealed: SealedSecrets | None, keyring: Keyring) -> Seed:
    access = _opened(access_of(seed, sealed), site_of(seed.url), keyring)
    return replace(seed, headers=access.headers, cookies=access.cookies, proxies=access.proxies)


def _opened(access: Access, site: str, keyring: Keyring) -> Access:
    opened = access if access.sealed is None else _decoder.decode(keyring.decrypt(access.sealed, site), Access)
    if DEAD_END in opened.proxies:
        raise SecretsError("an earlier release has dropped them; apply the seed again")
    return opened


def as_listed(seed: Seed, sealed: SealedSecrets | None) -> Seed:
    return replace(seed, proxies=sealed.proxies) if sealed else without_secrets(seed)
