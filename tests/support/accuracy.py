"""Scores an extractor's answers on labelled pages, for the tests and for `bench/accuracy.py`."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from evercrawl_core.contracts.records.offers import Offer

Label = dict[str, Any]
MARKUP_ATTRIBUTES = ("itemscope", "itemtype", "itemprop", "itemid", "itemref", "typeof", "property", "vocab", "content")


@dataclass(frozen=True)
class Answer:
    price: Decimal | None
    sku: str | None
    is_out_of_stock: bool


def answer_of(offers: list[Offer]) -> Answer | None:
    """The first offer counts."""
    is_gone = bool(offers) and offers[0].availability in ("out_of_stock", "discontinued")
    return Answer(offers[0].price, offers[0].sku, is_gone) if offers else None


def without_markup(html: str) -> str:
    tree = LexborHTMLParser(html)
    tree.strip_tags(["script", "meta"])
    for node in tree.css("*"):
        for name in node.attributes.keys() & MARKUP_ATTRIBUTES:
            del node.attrs[name]
    return tree.html or ""


def f1(pairs: list[tuple[object, list[Any]]]) -> str:
    """Of answers with their accepted values. A wrong answer is both a false positive and a false negative."""
    right = sum(answer in accepted for answer, accepted in pairs)
    claims = sum(answer is not None for answer, _ in pairs) + sum(bool(accepted) for _, accepted in pairs)
    return f"{2 * right / claims:.3f}" if claims else "-"


def scores(labels: list[Label], answers: list[Answer | None], stripped: list[Answer | None]) -> dict[str, str]:
    def prices(found: list[Answer | None], *sets: str) -> str:
        chosen = [(label, one) for label, one in zip(labels, found, strict=True) if label["set"] in sets]
        priced = [(label, one) for label, one in chosen if label.get("price") is not None]
        return f1([(one and one.price, [Decimal(text) for text in label["price"]]) for label, one in priced])

    pairs = list(zip(labels, answers, strict=True))
    stocks = [(one, label["availability"] == "OutOfStock") for label, one in pairs if label.get("availability")]
    others = [one is not None for label, one in pairs if label["set"] == "not-product"]
    return {
        "price F1, zyte": prices(answers, "zyte"),
        "price F1, modern": prices(answers, "modern"),
        "SKU F1": f1([(one and one.sku, label["sku"]) for label, one in pairs if label.get("sku") is not None]),
        "out-of-stock F1": f1([((one and one.is_out_of_stock) or None, [True] * gone) for one, gone in stocks]),
        "offers on not-product": f"{sum(others)} of {len(others)}",
        "price F1, markup removed": prices(stripped, "zyte", "modern"),
    }
