"""Names a seed's market. Prices seen with other cookies, in another language or from elsewhere are other offers."""

import re
from collections.abc import Mapping

from evercrawl_core.contracts.records.frontier import SealedSecrets
from evercrawl_core.contracts.records.seeds import Seed
from evercrawl_core.seeds.secrets import without_credentials
from evercrawl_core.web.currencies import CURRENCIES
from evercrawl_core.web.urls import digest

_LOGIN = re.compile(
    r"sess|sid(?![a-z])|token|aut(h|_?cookie)|log_?(in|on|ged)|jwt|remember|[cx]srf|secret|secure|signature|nonce"
    r"|passw|identity|clearance|^_|^(user|customer|member|account|uid)([-_]?id)?$",
    re.IGNORECASE,
)
_CHOICE = re.compile(
    r"curr(?!ent)|moeda|moneda|devise|waehrung|valuta|lang|locale|locali[sz]ation|countr|regi[oa]|market(?!ing)|zip"
    r"|post(al)?_?code|(?<![a-z])(store(_?(id|code))?|cep|vat|tax|geo|city|location|warehouse|branch|group)(?![a-z])",
    re.IGNORECASE,
)
_LOCALE = re.compile(r"[a-z]{2}([-_][a-z]{2})?", re.IGNORECASE)
_TOKEN = re.compile(r"(?=.*\d)(?=.*[a-z]).{6,}|.{20,}", re.IGNORECASE)
_DERIVED = re.compile(r"(.+-)?[0-9a-f]{8}")


def exact_market(seed: Seed, sealed: SealedSecrets | None = None) -> str | None:
    """It changes with any cookie."""
    return sealed.exact_market if sealed else seed.market or _name(seed, seed.cookies)


def market_basis(seed: Seed, sealed: SealedSecrets | None = None) -> str:
    """What chooses a seed's prices. It stays when a login is renewed, and differs from having none."""
    if sealed:
        return sealed.market_basis
    choices = {name: value for name, value in seed.cookies.items() if _is_a_choice(name, value)}
    return _name(seed, choices if choices == seed.cookies else choices | {"": "logged in"}) or ""


def is_derived(market: str | None) -> bool:
    """From cookies, proxies or a secret, and not named by a user."""
    return bool(market and _DERIVED.fullmatch(market))


def _is_a_choice(name: str, value: str) -> bool:
    if value.upper() in CURRENCIES or _LOCALE.fullmatch(value):
        return True
    if _CHOICE.search(name):
        return not (_LOGIN.search(name.lstrip("_")) and _TOKEN.fullmatch(value))
    return not (_LOGIN.search(name) or (_TOKEN.fullmatch(value) and not _CHOICE.search(value)))


def _name(seed: Seed, cookies: Mapping[str, str]) -> str | None:
    routes = [f"secret {seed.secret}"] if seed.secret else sorted(map(without_credentials, seed.proxies))
    if not (cookies or routes):
        return seed.language
    pairs = (f"{name}={value}" for name, value in cookies.items())
    return "-".join(filter(None, (seed.language, digest(*pairs, *routes)[:8])))
