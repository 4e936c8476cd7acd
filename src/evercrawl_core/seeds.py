"""What makes a seed or a command valid, wherever it comes from."""

import difflib
import json
import math
import re
from collections.abc import Callable
from typing import Any

from evercrawl_core.cron import clean_schedule, clean_timezone
from evercrawl_core.currencies import CURRENCIES
from evercrawl_core.records import Action, Seed, SeedCommand
from evercrawl_core.selectors import RULE_FIELDS, check_selector
from evercrawl_core.urls import MAX_URL_LENGTH, absolute_url, authority_of, digest, host_of, is_web_url, url_key

MIN_RATE = 0.001
MAX_RATE = 10_000
MAX_SEEDS_AT_ONCE = 100_000
COMMANDS = (Action.PAUSE, Action.RESUME, Action.RUN, Action.CANCEL, Action.REMOVE)
_OTHER_NAMES = {"cron": "scheduler", "schedule": "scheduler", "time_zone": "timezone"}
_BARE_ADDRESS = re.compile(r"(localhost|[^\s/:@.]+(\.[^\s/:@.]+)+)(:\d+)?([/?].*)?")


class InvalidSeedError(ValueError):
    """The message starts with the field at fault."""


def parse_entry(entry: object) -> Seed | SeedCommand:
    """One item of a JSON array, or one row of a file."""
    if not isinstance(entry, dict):
        raise InvalidSeedError(f'seed: {excerpt(entry)} is not an object such as {{"url": "https://shop.example/"}}')
    given = _named_values(entry)
    return _parse_command(given) if "action" in given else parse_seed(entry)


def parse_seed(entry: dict[str, Any]) -> Seed:
    given = _named_values(entry)
    if "url" not in given:
        raise InvalidSeedError("url: is missing")
    rules = _rules(given)
    return Seed(**{name: _clean(name, *given[name]) for name in given if not _is_rule(name)}, rules=rules)


def seed_id_of(seed: Seed) -> str:
    return seed.id or f"{host_of(seed.url)[:100]}-{url_key(seed.url)[:10]}"


def id_of_rejected(entry: object) -> str:
    """The id that the entry would have if it were mended, so that mending it clears its rejection."""
    if isinstance(entry, dict):
        values = {field_name(key): value for key, value in entry.items()}
        for name in ("id", "url"):
            try:
                value: str = _clean(name, name, values.get(name))
            except InvalidSeedError:
                continue
            return value if name == "id" else seed_id_of(Seed(value))
    return f"rejected-{digest(excerpt(entry, 10_000))[:10]}"


def excerpt(value: object, length: int = 80) -> str:
    text = json.dumps(value, default=repr, ensure_ascii=False).encode(errors="replace").decode()
    return text if len(text) <= length else text[:length] + "…"


def field_name(key: str) -> str:
    name = re.sub(r"[\s-]+", "_", key.strip().lower())
    return _OTHER_NAMES.get(name, name)


def clean_url(value: object) -> str:
    text = _text(value)
    if "\ufffd" in text:
        raise ValueError("holds bytes that are not UTF-8; save it as UTF-8")
    try:
        url = absolute_url(f"https://{text}" if _BARE_ADDRESS.fullmatch(text) else text)
    except ValueError:
        raise ValueError("is not a URL") from None
    if not is_web_url(url):
        raise ValueError("must start with http:// or https://")
    if "@" in authority_of(url):
        raise ValueError("must not hold a user name or password")
    if len(url) > MAX_URL_LENGTH or len(authority_of(url)) > 260:
        raise ValueError(f"is too long; the limit is {MAX_URL_LENGTH} characters")
    return url


def clean_rate(value: object) -> float:
    return _number(value, MIN_RATE, MAX_RATE)


def _named_values(entry: dict[str, Any]) -> dict[str, tuple[str, object]]:
    """Each field's name as it was written, and its value. Comments and empty values are left out."""
    given: dict[str, tuple[str, object]] = {}
    for key, value in entry.items():
        name = field_name(key)
        if name.startswith("_") or value is None or (isinstance(value, str) and not value.strip()):
            continue
        if name in given and given[name][1] != value:
            raise InvalidSeedError(f"{excerpt(key)[1:-1]}: differs from {given[name][0]}, another name for it")
        given[name] = (excerpt(key)[1:-1], value)
    return given


def _parse_command(given: dict[str, tuple[str, object]]) -> SeedCommand:
    action = str(given["action"][1]).lower()
    if action not in COMMANDS:
        raise InvalidSeedError(f"action: {excerpt(action)} is not one of {', '.join(COMMANDS)}")
    if extra := sorted(given.keys() - {"action", "id", "url"}):
        raise InvalidSeedError(f"{given[extra[0]][0]}: has no meaning beside an action")
    if "id" in given:
        return SeedCommand(Action(action), _clean("id", *given["id"]))
    if "url" in given:
        return SeedCommand(Action(action), seed_id_of(Seed(_clean("url", *given["url"]))))
    raise InvalidSeedError("id: is missing; an action needs a seed's id or url")


def _is_rule(name: str) -> bool:
    return name.partition(".")[0] in ("rules", "rule")


def _rules(given: dict[str, tuple[str, object]]) -> dict[str, str]:
    """From an object under `rules`, and from columns such as `rules.price`."""
    written: dict[str, object] = {}
    for name in filter(_is_rule, given):
        value = given[name][1]
        if "." in name:
            written[name.partition(".")[2]] = value
        elif isinstance(value, dict):
            written |= {field_name(key): rule for key, rule in value.items() if not key.startswith("_") and rule}
        else:
            raise InvalidSeedError(f'rules: {excerpt(value)} is not an object such as {{"price": ".price"}}')
    return {field: _rule(field, rule) for field, rule in sorted(written.items())}


def _rule(field: str, rule: object) -> str:
    if field not in RULE_FIELDS:
        raise InvalidSeedError(f"rules.{excerpt(field)[1:-1]}: is not one of {', '.join(RULE_FIELDS)}")
    if (
        isinstance(rule, dict)
        and list(rule) in (["css"], ["xpath"])
        and all(isinstance(text, str) for text in rule.values())
    ):
        rule = ":".join(*rule.items())
    try:
        return check_selector(_text(rule))
    except ValueError as error:
        raise InvalidSeedError(f"rules.{field}: {excerpt(rule)} {error}") from None


def _clean(name: str, written: str, value: object) -> Any:
    if name not in FIELDS:
        close = difflib.get_close_matches(name[:40], [*FIELDS, "cron", "rules"], n=1)
        hint = f"did you mean {close[0]}?" if close else "a name that starts with _ is a comment"
        raise InvalidSeedError(f"{written}: is not a field of a seed; {hint}")
    try:
        return FIELDS[name](value)
    except ValueError as error:
        shown = re.sub(r"//[^/]*@", "//…@", excerpt(value))
        raise InvalidSeedError(f"{written}: {shown} {error}") from None


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError("must be text")
    return value.strip()


def _id(value: object) -> str:
    text = str(value) if type(value) is int else _text(value)
    if not 0 < len(text) <= 200 or not text.isprintable() or "\ufffd" in text:
        raise ValueError("must be 1 to 200 printable characters of UTF-8")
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
    number = _number(value, 1, 10**10)
    if not number.is_integer():
        raise ValueError("must be a whole number")
    return int(number)


def _currency(value: object) -> str:
    if (code := _text(value).upper()) not in CURRENCIES:
        raise ValueError("is not an ISO 4217 code such as EUR")
    return code


FIELDS: dict[str, Callable[[object], object]] = {
    "url": clean_url,
    "id": _id,
    "scheduler": lambda value: clean_schedule(_text(value)),
    "timezone": lambda value: clean_timezone(_text(value)),
    "rate": clean_rate,
    "max_pages": _count,
    "max_seconds": lambda value: _number(value, 1, 10**8),
    "currency": _currency,
}
