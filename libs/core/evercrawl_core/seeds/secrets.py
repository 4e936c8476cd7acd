"""Keeps a seed's headers, cookies and proxy passwords out of listings and logs."""

import re
from dataclasses import replace
from typing import TypeVar

from evercrawl_core.contracts.records.requests import Access
from evercrawl_core.contracts.records.seeds import Seed

S = TypeVar("S", Seed, Access)
HIDDEN = "***"
_CREDENTIALS = re.compile(r"(?<=//)[^/\s]*@")
_BEFORE_A_SECRET = re.compile(
    r"""(?:co+kie|header|prox[yi]|auth|token|passw|secret)\w*\\?["']?\s*[:=]""", re.IGNORECASE
)


def without_secrets(seed: S) -> S:
    return replace(
        seed,
        headers=dict.fromkeys(seed.headers, HIDDEN),
        cookies=dict.fromkeys(seed.cookies, HIDDEN),
        proxies=list(map(without_credentials, seed.proxies)),
    )


def has_hidden_values(seed: Seed | Access) -> bool:
    return HIDDEN in (*seed.headers.values(), *seed.cookies.values()) or any(map(hides_credentials, seed.proxies))


def hides_credentials(proxy: str) -> bool:
    """Both its user name and its password, or only the password."""
    return proxy.rpartition("@")[0].endswith((f"//{HIDDEN}", f":{HIDDEN}"))


def without_credentials(text: str) -> str:
    return _CREDENTIALS.sub(f"{HIDDEN}@", text)


def cut_at_secrets(text: str) -> str:
    """For a text that may be a malformed seed, where nothing tells where a secret ends."""
    found = _BEFORE_A_SECRET.search(text)
    return f"{text[: found.end()]} …" if found else text
