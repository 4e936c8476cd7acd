"""What a URL is to the crawl: its spelling on the wire, its identity, its host and its site."""

import hashlib
import ipaddress
import re
from functools import cache, lru_cache

from ada_url import join_url, normalize_url
from publicsuffixlist import PublicSuffixList

MAX_URL_LENGTH = 4096
_TRACKING = re.compile(r"(utm_\w*|[gd]clid|[gw]braid|fbclid|msclkid|yclid|srsltid|mc_[ce]id|_ga|_gl)(=|$)", re.I)
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_UNRESERVED = re.compile(r"[A-Za-z0-9._~-]")


def absolute_url(link: str, base: str | None = None) -> str:
    """As a browser would request it, without the fragment. Raises ValueError for what is no URL.

    The functions below take only http and https URLs that have been through this one.
    """
    return (normalize_url(link) if base is None else join_url(base, link)).partition("#")[0]


def is_web_url(url: str) -> bool:
    return url.startswith(("http://", "https://"))


def origin_of(url: str) -> str:
    return url[: url.index("/", 8)]


def authority_of(url: str) -> str:
    return url.split("/", 3)[2]


def host_of(url: str) -> str:
    """With its port if that is unusual, and without `www.`: the twins are one host, for scope and for pace."""
    return authority_of(url).removeprefix("www.")


def hostname_of(url: str) -> str:
    authority = authority_of(url)
    return authority[1 : authority.index("]")] if authority.startswith("[") else authority.partition(":")[0]


def site_of(url: str) -> str:
    return _site_of_hostname(hostname_of(url).rstrip("."))


@lru_cache(maxsize=10_000)
def _site_of_hostname(hostname: str) -> str:
    try:
        return str(ipaddress.ip_address(hostname))  # first, or 127.0.1.2 would belong to the site "1.2"
    except ValueError:
        return str(_suffixes().privatesuffix(hostname) or hostname)


@cache
def _suffixes() -> PublicSuffixList:
    return PublicSuffixList()


def url_key(url: str) -> str:
    """Equal for spellings of one page. It never goes on the wire."""
    if "%" in url:
        url = _ESCAPE.sub(_canonical_escape, url)
    address, _, query = url.partition("?")
    parameters = [part for part in query.split("&") if part and not _TRACKING.match(part)]
    parameters.sort(key=lambda part: part.partition("=")[0])
    return digest(address, *parameters)


def _canonical_escape(escape: re.Match[str]) -> str:
    character = chr(int(escape[0][1:], 16))
    return character if _UNRESERVED.match(character) else escape[0].upper()


def digest(*parts: str) -> str:
    return hashlib.blake2b("\n".join(parts).encode(errors="replace"), digest_size=12).hexdigest()
