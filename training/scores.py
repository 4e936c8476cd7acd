"""Scores an extractor's first offer on labelled pages."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Any, NamedTuple

from evercrawl_core.contracts.records.offers import Offer
from training.examples import GONE, Example


class Answer(NamedTuple):
    price: Decimal | None
    sku: str | None
    is_out_of_stock: bool


Answered = list[tuple[Example, Answer | None]]


def answer_of(offers: list[Offer]) -> Answer | None:
    return Answer(offers[0].price, offers[0].sku, offers[0].availability in GONE) if offers else None


def scores(pages: Answered) -> dict[str, float]:
    prices, skus = (
        [(one and getattr(one, name), page.accepted[name]) for page, one in pages if name in page.accepted]
        for name in ("price", "sku")
    )
    stocks = [(one, page.accepted["stock"] == GONE) for page, one in pages if "stock" in page.accepted]
    others = [one is not None for page, one in pages if False in page.accepted["kind"]]
    return {
        "price F1": _f1(prices),
        "wrong prices": sum(price is not None and price not in accepted for price, accepted in prices) / len(prices),
        "SKU F1": _f1(skus),
        "out-of-stock F1": _f1(((one and one.is_out_of_stock) or None, {gone or None}) for one, gone in stocks),
        "offers on other pages": sum(others) / len(others),
    }


def _f1(pairs: Iterable[tuple[object, Any]]) -> float:
    """Of answers with their accepted values. A wrong answer is both a false positive and a false negative."""
    counts = [
        (one is not None and one in accepted, (one is not None) + (None not in accepted)) for one, accepted in pairs
    ]
    return 2 * sum(right for right, _ in counts) / sum(claims for _, claims in counts)
