"""What a URL is to the crawl: its spelling on the wire, its identity, its host and its site."""

import fnmatch
import hashlib
import ipaddress
import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from urllib.parse import quote

from ada_url import join_url, normalize_url
from publicsuffixlist import PublicSuffixList

MAX_URL_LENGTH = 4096
_NOISE = re.compile(
    r"(utm_\w*|[gd]clid|gclsrc|gad_\w+|[gw]braid|fbclid|msclkid|[yt]clid|ttclid|twclid|igshid|srsltid|mc_[ce]id|_ga|_gl"
    r"|_hs(enc|mi)|mkt_tok|(pk|mtm)_(campaign|source|medium|kwd|content)|_pos|_sid|_ss|_psq|_fid|pr_(prod_strat|rec_\w+|ref_pid|seq)"
    r"|(php|j|asp)?sess(ion)?_?id\w*|oscsid|zenid|xtcsid|modsid|force_sid|cfid|cftoken)(=|$)"
    r"|(sid|s|sess|session)=(?=[a-z]*\d)(?=\d*[a-z])[a-z0-9]{16,}$",  # a short one may name a store or a search
    re.IGNORECASE,
)
_SESSION_IN_PATH = re.compile(r";(jsessionid|phpsessid|sid)=[^/;]*|/\(S\(\w+\)\)", re.IGNORECASE)
_NONCE = re.compile(r"(\d+\.)?\d{9,}(\.\d+)?|(?=.*\d)(?=.*[a-zA-Z])([0-9a-fA-F-]{8,}|[0-9a-zA-Z]{10,})")
_NAMES_A_THING = re.compile(r"id|sku|prod|item|art|variant|code|ean|isbn|asin|^p$", re.IGNORECASE)
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_ASCII = bytes(range(128))
_UNRESERVED = re.compile(r"[A-Za-z0-9._~-]")


def absolute_url(link: str, base: str | None = None) -> str:
    """As a browser would request it, without the fragment. Raises ValueError for what is no URL.

    The functions below take only http and https URLs that have been through this one.
    """
    return (normalize_url(link) if base is None else join_url(base, link)).partition("#")[0]


def escape_bytes(written: bytes) -> str:
    """For a URL in no stated encoding: its server gets back the very bytes that it sent."""
    return quote(written, safe=_ASCII)


def fetchable_url(link: str, base: str | None = None) -> str | None:
    """None for what is malformed, too long, not on the web, or holds a password."""
    try:
        url = absolute_url(link, base)
    except ValueError:
        return None
    return url if is_web_url(url) and len(url) <= MAX_URL_LENGTH and "@" not in authority_of(url) else None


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


def url_key(url: str, ignored: Sequence[str] = ()) -> str:
    """Equal for spellings of one page. It never goes on the wire."""
    address, parameters = split_url(url, ignored)
    return digest(address, *parameters)


def split_url(url: str, ignored: Sequence[str] = ()) -> tuple[str, list[str]]:
    """The address before the query, and the parameters that matter, sorted by name."""
    if "%" in url:
        url = _ESCAPE.sub(_canonical_escape, url)
    address, _, query = url.partition("?")
    if ";" in address or "(" in address:
        address = _SESSION_IN_PATH.sub("", address)
    if not query:
        return address, []
    parameters = [part for part in query.split("&") if part and not _NOISE.match(part)]
    if ignored:
        parameters = [part for part in parameters if not _ignored(*ignored).fullmatch(name_of(part))]
    return address, sorted(parameters, key=name_of)


def name_of(parameter: str) -> str:
    return parameter.partition("=")[0]


def looks_like_a_nonce(parameter: str) -> bool:
    """A time or a random token, which a shop may put on every link anew."""
    name, _, value = parameter.partition("=")
    return bool(_NONCE.fullmatch(value or name)) and not _NAMES_A_THING.search(name)


@lru_cache(maxsize=1000)
def _ignored(*names: str) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, (name.replace("[", "[[]") for name in names))), re.IGNORECASE)


def _canonical_escape(escape: re.Match[str]) -> str:
    character = chr(int(escape[0][1:], 16))
    return character if _UNRESERVED.match(character) else escape[0].upper()


def digest(*parts: str) -> str:
    return hashlib.blake2b("\n".join(parts).encode(errors="replace"), digest_size=12).hexdigest()


def is_within(url: str, domains: Iterable[str]) -> bool:
    """Never across a site's edge, so that `com` stands for no shop."""
    hostname, site = f".{hostname_of(url).rstrip('.')}", f".{site_of(url)}"
    return any(hostname.endswith(f".{domain}") and f".{domain}".endswith(site) for domain in domains)
