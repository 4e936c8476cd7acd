"""A seed's URL patterns. They are RE2, so that none can hang a service."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import re2

from evercrawl_core.contracts.records.requests import LinkRules

EVERY_URL = ".*"
_QUIET = re2.Options()
_QUIET.log_errors = False


def check_pattern(pattern: str) -> str:
    try:
        _compiled(pattern)
    except re2.error as error:
        hint = "; write .* for any text" if pattern.startswith("*") else ""
        raise ValueError(f"is no regular expression of RE2 ({error.args[0].decode(errors='replace')}){hint}") from None
    return pattern


def matches(patterns: Sequence[str], url: str) -> bool:
    return any(_compiled(pattern).search(url) for pattern in patterns)


def why_excluded(rules: LinkRules, url: str) -> str | None:
    if rules.deny and matches(rules.deny, url):
        return "denied"
    return "not_allowed" if rules.allow and not matches(rules.allow, url) else None


@lru_cache(maxsize=10_000)
def _compiled(pattern: str) -> Any:
    return re2.compile(pattern, _QUIET)
