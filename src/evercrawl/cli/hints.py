"""A shop's rules and expected currency, from the command line."""

from dataclasses import replace
from typing import Annotated, Any

import typer

from evercrawl_core.contracts.records.requests import Hints

Rules = Annotated[
    list[str] | None,
    typer.Option(
        "--rule", metavar="FIELD=SELECTOR", help="CSS or XPath for a field, such as price=.amount. Repeatable."
    ),
]
Currency = Annotated[str | None, typer.Option(metavar="CODE", help="The currency to expect, such as EUR.")]


def hint_fields(rules: list[str] | None, currency: str | None) -> dict[str, Any]:
    """The rules and the currency, as fields of a seed."""
    if bad := next((rule for rule in rules or () if not all(rule.partition("="))), None):
        raise typer.BadParameter(f"{bad!r} is not FIELD=SELECTOR", param_hint="--rule")
    return {"currency": currency, "rules": dict(rule.split("=", 1) for rule in rules or ())}


def typed_hints(rules: list[str] | None, currency: str | None) -> Hints:
    from evercrawl_core.seeds.validation import InvalidSeedError, parse_seed

    try:
        seed = parse_seed({"url": "shop.example"} | hint_fields(rules, currency))
    except InvalidSeedError as error:
        raise typer.BadParameter(str(error)) from None
    return Hints(seed.currency, seed.rules)


def overridden(hints: Hints, typed: Hints) -> Hints:
    return replace(hints, currency=typed.currency or hints.currency, rules=hints.rules | typed.rules)
