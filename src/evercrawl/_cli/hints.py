"""A shop's rules and expected currency, from the command line or from stored seeds."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated, Any

import typer

from evercrawl_core.records import Hints

# Keeps a URL that is crawled by hand from changing the stored seed of the same URL.
TYPED_SEED_PREFIX = "crawl:"
Rules = Annotated[
    list[str] | None,
    typer.Option(
        "--rule", metavar="FIELD=SELECTOR", help="CSS or XPath for a field, such as price=.amount. Repeatable."
    ),
]
Currency = Annotated[str | None, typer.Option(metavar="CODE", help="The currency to expect, such as EUR.")]


def hint_fields(rules: list[str] | None, currency: str | None) -> dict[str, Any]:
    """As a seed has them."""
    if bad := next((rule for rule in rules or () if not all(rule.partition("="))), None):
        raise typer.BadParameter(f"{bad!r} is not FIELD=SELECTOR", param_hint="--rule")
    return {"currency": currency, "rules": dict(rule.split("=", 1) for rule in rules or ())}


def typed_hints(rules: list[str] | None, currency: str | None) -> Hints:
    from evercrawl_core.seeds import InvalidSeedError, parse_seed

    try:
        seed = parse_seed({"url": "shop.example"} | hint_fields(rules, currency))
    except InvalidSeedError as error:
        raise typer.BadParameter(str(error)) from None
    return Hints(seed.currency, seed.rules)


def overridden(hints: Hints, typed: Hints) -> Hints:
    return replace(hints, currency=typed.currency or hints.currency, rules=hints.rules | typed.rules)


class SeedHints:
    """Today's hints for a run: those of its seed, else of a seed with its URL, else those that it had."""

    def __init__(self, seeds: Iterable[dict[str, Any]], typed: Hints) -> None:
        stored = [seed for seed in seeds if not seed["id"].startswith(TYPED_SEED_PREFIX)]
        self._by_id, self._by_url = ({seed[key]: seed for seed in stored} for key in ("id", "url"))
        self._typed = typed

    def for_run(self, run: dict[str, Any], of_its_time: Hints) -> Hints:
        seed = self._by_id.get(run["seed"])
        if seed is None or seed["site"] != run["site"]:
            seed = self._by_url.get(run["url"])
        return overridden(
            replace(of_its_time, currency=seed["currency"], rules=seed["rules"]) if seed else of_its_time, self._typed
        )
