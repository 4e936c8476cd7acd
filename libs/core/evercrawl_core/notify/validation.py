"""Turns what a user gave into a clean rule, or says which field is wrong. No message repeats a value."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import replace
from decimal import Decimal
from functools import partial
from typing import Any, TypeVar

from evercrawl_core.contracts.plain import to_plain
from evercrawl_core.contracts.records.notify_rules import NotifyRule
from evercrawl_core.notify.conditions import clean_kind, clean_limit, clean_percentage
from evercrawl_core.notify.destinations import clean_destination, is_webhook
from evercrawl_core.notify.signing import clean_secret, new_secret
from evercrawl_core.seeds.cron import clean_schedule, clean_timezone
from evercrawl_core.seeds.fields import clean_site
from evercrawl_core.seeds.typed_text import trimmed

T = TypeVar("T")
FIELDS = (
    "to",
    "secret",
    "drop",
    "rise",
    "below",
    "kinds",
    "undercut",
    "sites",
    "tags",
    "products",
    "digest",
    "timezone",
)
MAX_DESTINATIONS, MAX_VALUES = 20, 10_000


class InvalidRuleError(Exception):
    def __init__(self, field: str, cause: str) -> None:
        super().__init__(f"{field}: {cause}")
        self.field = field
        self.cause = cause


def clean_name(text: str) -> str:
    name = unicodedata.normalize("NFC", trimmed(text))
    marks_aside = "".join(letter for letter in name if not unicodedata.category(letter).startswith("M"))
    if len(name) > 64 or not re.fullmatch(r"\w[\w .%+-]*", marks_aside):
        raise InvalidRuleError("name", "must be 1 to 64 letters, digits, spaces or any of . _ - + %")
    return name


def parse_rule(name: str, request_id: str, given: Mapping[str, Any]) -> NotifyRule:
    """Where a field takes a list, a single value will do."""

    def all_of(field: str, clean: Callable[[str], T], limit: int = MAX_VALUES) -> list[T]:
        return _cleaned(field, given.get(field), clean, limit)

    def one_of(field: str, clean: Callable[[str], str]) -> str | None:
        return next(iter(all_of(field, clean, 1)), None)

    if unknown := next((field for field in given if field not in FIELDS), None):
        shown = unknown if re.fullmatch(r"\w{1,20}", unknown) else "body"
        raise InvalidRuleError(shown, f"is not a field of a rule, which has {', '.join(FIELDS)}")
    if not isinstance(given.get("undercut"), bool | None):
        raise InvalidRuleError("undercut", "must be true or false")
    rule = NotifyRule(
        clean_name(name),
        request_id,
        to=all_of("to", clean_destination, MAX_DESTINATIONS),
        secret=one_of("secret", clean_secret),
        drop=min(all_of("drop", partial(clean_percentage, is_drop=True)), default=None),
        rise=min(all_of("rise", partial(clean_percentage, is_drop=False)), default=None),
        below=all_of("below", clean_limit, 100),
        kinds=all_of("kinds", clean_kind),
        undercut=bool(given.get("undercut")),
        sites=all_of("sites", clean_site),
        tags=all_of("tags", lambda text: _label(text).casefold()),
        products=all_of("products", _label),
        digest=one_of("digest", clean_schedule),
        timezone=one_of("timezone", clean_timezone) or "UTC",
    )
    if not rule.to:
        raise InvalidRuleError("to", "needs at least one URL")
    if rule.timezone != "UTC" and not rule.digest:
        raise InvalidRuleError("timezone", "is only for a digest")
    return rule


def clean_rule(record: NotifyRule) -> NotifyRule:
    """For one that came through the topic, where anyone may have put it."""
    given = {field: value for field, value in to_plain(record).items() if field in FIELDS}
    given |= {field: f"{given[field]}%" for field in ("drop", "rise") if given[field]}
    return replace(parse_rule(record.name, record.id, given), head=record.head, typed=record.typed)


def secret_to_make(rule: NotifyRule, *, has_one: bool) -> str | None:
    """An edit keeps the key that the receivers already have."""
    return new_secret() if any(map(is_webhook, rule.to)) and not (rule.secret or has_one) else None


def _cleaned(field: str, value: object, clean: Callable[[str], T], limit: int) -> list[T]:
    values = [] if value is None else value if isinstance(value, list) else [value]
    if len(values) > limit:
        raise InvalidRuleError(field, f"has {len(values)} values; the limit is {limit}")
    cleaned = []
    for number, one in enumerate(values, 1):
        try:
            if type(one) not in (str, int, float, Decimal):
                raise ValueError("must be text")
            cleaned.append(clean(str(one)))
        except ValueError as error:
            cause = "holds half a character" if isinstance(error, UnicodeError) else str(error)
            raise InvalidRuleError(field, f"value {number} {cause}" if len(values) > 1 else cause) from None
    return list(dict.fromkeys(cleaned))


def _label(text: str) -> str:
    if not 0 < len(label := trimmed(text)) <= 200 or not label.isprintable():
        raise ValueError("must be 1 to 200 printable characters")
    return label
