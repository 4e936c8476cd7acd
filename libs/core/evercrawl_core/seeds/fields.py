"""Cleans each field of a seed. A cleaner raises ValueError with words that follow the value in a message."""

import json
import math
import re
import unicodedata
from collections.abc import Callable

from evercrawl_core.seeds.cron import clean_schedule, clean_timezone
from evercrawl_core.seeds.typed_text import (
    NO,
    WIDE_SEPARATORS,
    YES,
    holds_several_urls,
    invisible_in,
    split_patterns,
    split_urls,
    trimmed,
)
from evercrawl_core.web.currencies import CURRENCIES
from evercrawl_core.web.patterns import EVERY_URL, check_pattern
from evercrawl_core.web.urls import MAX_URL_LENGTH, absolute_url, authority_of, hostname_of, is_web_url, site_of

MIN_RATE = 0.001
MAX_RATE = 10_000
MAX_PATTERNS = 100
MAX_WATCHED = 10_000
MAX_PROXIES = 100
MAX_NAME = 200
MAX_TAGS = 100
MAX_PAIRS_BYTES = 8192
SECRET_FIELDS = ("headers", "cookies", "proxies")
ONE_BY_ONE = "give the addresses one by one, as seeds of their own or as a watch list (`watch`, or --watch)"
_BARE_ADDRESS = re.compile(r"(localhost|[^\s/:@.]+(\.[^\s/:@.]+)+)(:\d+)?([/?].*)?")
_ENDS_IN_A_NUMBER = re.compile(r"[^/:?]*\.\d[^./:?]*($|[/:?])")
_IP_ADDRESS = re.compile(r"((0|[1-9]\d{0,2})\.){3}(0|[1-9]\d{0,2})($|[/:?#])")
_TOKEN = re.compile(r"[!#$%&'*+.^_`|~\w\[\]-]+", re.ASCII)
_PROXY = re.compile(r"(https?|socks5h?)://([^/\s]+@)?(\[[0-9a-f:]+\]|[\w.-]+)(:\d{1,5})?/?", re.IGNORECASE | re.ASCII)
_OUR_HEADERS = ("host", "content-length", "transfer-encoding", "connection", "accept-encoding", "upgrade", "range")


def clean_url(value: object) -> str:
    text = trimmed(clean_text(value))
    if invisible := invisible_in(text):
        raise ValueError(f"holds the invisible character U+{ord(invisible):04X}; type it again")
    bare = _BARE_ADDRESS.fullmatch(text)
    try:
        url = absolute_url(f"https://{text}" if bare else text)
    except ValueError:
        raise ValueError("is not a URL") from None
    if bare and _ENDS_IN_A_NUMBER.match(text) and not _IP_ADDRESS.match(text):
        raise ValueError("is a number, not a URL")  # a browser takes 12.50 for the address 12.0.0.50
    if not is_web_url(url):
        raise ValueError("must start with http:// or https://")
    if "@" in authority_of(url):
        raise ValueError("must not hold a user name or password")
    if len(url) > MAX_URL_LENGTH or len(authority_of(url)) > 260:
        raise ValueError(f"is too long; the limit is {MAX_URL_LENGTH} characters")
    return url


def _one_url(value: object) -> str:
    if holds_several_urls(value) if isinstance(value, str) else isinstance(value, list) and len(value) > 1:
        raise ValueError(f"is not one URL; {ONE_BY_ONE}")
    return clean_url(value)


def _watched_url(text: str) -> str:
    """A stored one holds no space, and is taken as it is."""
    return _one_url(text) if re.search(r"\s", text) else clean_url(text)


def clean_site(text: str) -> str:
    """From a site, a host or a URL."""
    host = f"[{text}]" if text.count(":") > 1 and "/" not in text and "[" not in text else text
    return site_of(clean_url(text if "://" in text else f"http://{host}"))


def clean_domains(value: object) -> list[str]:
    """From domains, hosts or URLs. Each stands for itself and the hosts below it."""
    return _items(value, _domain, MAX_WATCHED, r"\s,;")


def _domain(text: str) -> str:
    return hostname_of(clean_url(text if "://" in text else f"http://{text}")).rstrip(".").removeprefix("www.")


def clean_rate(value: object) -> float:
    """`seeds list` prints a rate as "1/s"."""
    return _number(value.strip().removesuffix("/s") if isinstance(value, str) else value, MIN_RATE, MAX_RATE)


def clean_text(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError("must be text")
    return value.strip()


def _id(value: object) -> str:
    text = str(value) if type(value) is int else clean_text(value)
    if not 0 < len(text) <= 200 or not text.isprintable():
        raise ValueError("must be 1 to 200 printable characters")
    return text


def _number(value: object, lowest: float, highest: float) -> float:
    if isinstance(value, str):
        if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", value.strip()):
            raise ValueError("is ambiguous; write it with no thousands separator, and not with three decimals")
        value = value.replace(",", ".")
    try:
        number = float(value) if type(value) in (int, float, str) else math.nan  # type: ignore[arg-type]
    except (ValueError, OverflowError):
        number = math.nan
    if not lowest <= number <= highest:
        raise ValueError(f"must be a number from {lowest} to {highest}")
    return number


def _count(value: object) -> int:
    if isinstance(value, str) and re.fullmatch(r"[1-9]\d{0,2}([.,'\s]\d{3})+", value.strip()):
        value = re.sub(r"\D", "", value)
    return _whole(value, 1, 10**10)


def _currency(value: object) -> str:
    if (code := clean_text(value).upper()) not in CURRENCIES:
        raise ValueError("is not an ISO 4217 code such as EUR")
    return code


def _whole(value: object, lowest: int, highest: int) -> int:
    if not (number := _number(value, lowest, highest)).is_integer():
        raise ValueError("must be a whole number")
    return int(number)


def _yes_or_no(value: object) -> bool:
    if (text := str(value).strip().lower()) not in YES | NO:
        raise ValueError("must be true or false")
    return text in YES


def _seconds(value: object) -> float:
    units = {"s": 1, "m": 60, "min": 60, "h": 3600}
    found = re.fullmatch(r"(\d+) ?(s|m|min|h)", value.strip().lower()) if isinstance(value, str) else None
    return _number(int(found[1]) * units[found[2]] if found else value, 0, 7 * 86400)


def _items(value: object, clean: Callable[[str], str], limit: int, separators: str = r"\s") -> list[str]:
    """A list, or one text such as a spreadsheet's cell."""
    if isinstance(value, str):
        value = _as_json(value) or re.split(f"[{separators}]+", value)
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise ValueError("must be text, or a list of texts")
    if len(value) > limit:
        raise ValueError(f"has {len(value)} items; the limit is {limit}")
    cleaned = []
    for number, item in enumerate(value, 1):
        try:
            cleaned += [clean(item.strip())] if item.strip() else []
        except ValueError as error:
            raise ValueError(f"item {number} {error}" if len(value) > 1 else str(error)) from None
    return list(dict.fromkeys(cleaned))


def _as_json(text: str) -> object:
    try:
        return json.loads(text) if re.match(r'\s*[\[{]\s*"', text) else None
    except (ValueError, RecursionError):
        return None


def _pattern(text: str) -> str:
    if len(text) > 1000 or not text.isprintable():
        raise ValueError("must be one line of at most 1000 characters")
    return check_pattern(text)


def _patterns(value: object) -> list[str]:
    return _items(_listed(value, split_patterns), _pattern, MAX_PATTERNS)


def _listed(value: object, split: Callable[[str], list[str]]) -> object:
    """Only a text is split. A list is taken as it is, so a stored seed stays the same."""
    return (_as_json(value) or split(value)) if isinstance(value, str) else value


def _render(value: object) -> list[str]:
    if str(value).strip().lower() in YES | NO:
        return [EVERY_URL] if _yes_or_no(value) else []
    if isinstance(value, str) and not re.search("[!-~]", value):  # URLs are ASCII, so it would match none
        raise ValueError("must be true or false, or patterns")
    return _patterns(value)


def _parameter(text: str) -> str:
    if not re.fullmatch(r"[^\s=&?]{1,100}", text) or not text.isprintable():
        raise ValueError("is not a parameter's name")
    return text.lower()


def _proxy(text: str) -> str:
    url = text if "://" in text else f"http://{text}"
    found = _PROXY.fullmatch(url)
    if not found or not url.isprintable() or len(url) > 500 or int((found[4] or ":0")[1:]) > 65535:
        raise ValueError("is not a URL such as http://user:password@host:port, or one of https or socks5")
    return url.rstrip("/")


def _pairs(value: object, between: str, within: str) -> dict[str, str]:
    if isinstance(value, str):
        parts = [part.partition(within) for part in re.split(between, value) if part.strip()]
        value = _as_json(value) or (all(mark for _, mark, _ in parts) and {name: text for name, _, text in parts})
    if not isinstance(value, dict) or not all(type(text) in (str, int) for text in value.values()):
        raise ValueError(f"must be an object of texts, or text such as name{within}value")
    pairs = {name.strip(): str(text).strip() for name, text in sorted(value.items())}
    if not all(_TOKEN.fullmatch(name) and text.isprintable() for name, text in pairs.items()):
        raise ValueError("must have plain names, and values of one line")
    if sum(len(name) + len(text) for name, text in pairs.items()) > MAX_PAIRS_BYTES:
        raise ValueError(f"are over {MAX_PAIRS_BYTES} characters")
    return pairs


def _headers(value: object) -> dict[str, str]:
    headers = _pairs(value, r"[\r\n]+", ":")
    if ours := next((name for name in headers if name.lower() in _OUR_HEADERS), None):
        raise ValueError(f"must not set {ours}")
    if any(name.lower() == "cookie" or "[" in name or "]" in name for name in headers):
        raise ValueError("must have plain names; cookies go in the field cookies")
    return headers


def _cookies(value: object) -> dict[str, str]:
    cookies = _pairs(value, ";", "=")
    if any(";" in text for text in cookies.values()):
        raise ValueError("must have no ; in a value")
    return cookies


def _secret_name(value: object) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,99}", text := _id(value)):
        raise ValueError("must be a name in the fetchers' file of secrets: letters, digits, '.', '_' or '-'")
    return text


def _language(value: object) -> str:
    text = clean_text(value).replace("_", "-")
    if not re.fullmatch(r"[A-Za-z]{2,3}(-[A-Za-z0-9]+)*([,;][ -~]{1,200})?", text):
        raise ValueError("is not a language such as pt-BR")
    return text


def _name(value: object) -> str | None:
    """It is only shown, so it is tidied, and costs no seed its crawl."""
    text = str(value) if type(value) in (int, float) else clean_text(value)
    return trimmed(" ".join(re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", text).split()))[:MAX_NAME].strip() or None


def clean_tags(value: object) -> list[str]:
    return _items(value, _tag, MAX_TAGS, rf"\s,;|{WIDE_SEPARATORS}")


def folded_tag(text: str) -> str:
    return unicodedata.normalize("NFC", trimmed(text).casefold())


def _tag(text: str) -> str:
    tag = folded_tag(text)
    if not 0 < len(tag) <= 100 or not tag.isprintable():
        raise ValueError("must be 1 to 100 printable characters")
    return tag


FIELDS: dict[str, Callable[[object], object]] = {
    "url": _one_url,
    "id": _id,
    "scheduler": lambda value: clean_schedule(clean_text(value)),
    "timezone": lambda value: clean_timezone(clean_text(value)),
    "rate": clean_rate,
    "max_pages": _count,
    "max_seconds": lambda value: _number(value, 1, 10**8),
    "currency": _currency,
    "max_depth": lambda value: _whole(value, 0, 1000),
    "priority": lambda value: _whole(value, -100, 100),
    "spread": _seconds,
    "allow": _patterns,
    "deny": _patterns,
    "follow": _patterns,
    "ignore_params": lambda value: _items(value, _parameter, MAX_PATTERNS, rf"\s,;{WIDE_SEPARATORS}"),
    "sitemaps": _yes_or_no,
    "feeds": _yes_or_no,
    "watch": lambda value: _items(_listed(value, split_urls), _watched_url, MAX_WATCHED),
    "render": _render,
    "headers": _headers,
    "cookies": _cookies,
    "language": _language,
    "proxies": lambda value: _items(value, _proxy, MAX_PROXIES, r"\s,"),
    "market": _id,
    "secret": _secret_name,
    "name": _name,
    "tags": clean_tags,
}
