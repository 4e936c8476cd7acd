"""What `inspect` prints."""

import json
from dataclasses import asdict
from typing import Any

from evercrawl.cli.printing import print_table, printable
from evercrawl_core.contracts.plain import to_plain
from evercrawl_extraction.findings import Evidence, Reading

MAX_CELL = 70
_UNLISTED = ("url", "price_source")


def print_as_json(url: str, reading: Reading) -> None:
    offers = [
        to_plain(offer) | {"sources": {name: asdict(found) for name, found in evidence.items()}}
        for offer, evidence in zip(reading.offers, reading.evidence, strict=True)
    ]
    report = {
        "url": url or None,
        "offers": offers,
        "no_offer_reason": reading.no_offer_reason,
        "cuts": reading.cuts,
        "rejected": [asdict(rejection) for rejection in dict.fromkeys(reading.rejections)],
        "rules": {"matched": reading.rule_matches, "missed": reading.rule_misses},
        "needs_browser": reading.browser_reason is not None,
        "browser_reason": reading.browser_reason,
    }
    print(json.dumps(report))


def print_for_people(url: str, reading: Reading) -> None:
    if reading.no_offer_reason:
        print(printable(f"No offer: {reading.no_offer_reason}."), end="\n\n")
    if reading.cuts:
        print(f"The page is over a limit, and was not read whole: {', '.join(reading.cuts)}.", end="\n\n")
    for number, (offer, evidence) in enumerate(zip(reading.offers, reading.evidence, strict=True), 1):
        print(f"Offer {number} of {len(reading.offers)}")
        fields = {name: value for name, value in to_plain(offer).items() if value and name not in _UNLISTED}
        rows = [(name, text, _source(evidence.get(name))) for name, value in fields.items() for text in _lines(value)]
        print_table(
            ("FIELD", "VALUE", "FROM"), rows if number == 1 else [row for row in rows if row[0] != "specifications"]
        )
        if place := offer.price and evidence["price"].place:
            print(printable(f"The price is at {place}"))
        print()
    if rejections := dict.fromkeys(reading.rejections):
        print_table(("REJECTED", "FROM", "WHY"), [(one.what[:MAX_CELL], one.source, one.reason) for one in rejections])
        print()
    if reading.browser_reason:
        print(f"The page seems to need a browser: {reading.browser_reason}.")
    else:
        print("Nothing suggests that the page needs a browser.")


def _lines(value: Any) -> list[str]:
    if isinstance(value, list):
        return [item if isinstance(item, str) else f"{item['price']} {item['kind']}: {item['label']}" for item in value]
    if isinstance(value, dict) and value.keys() == {"price", "unit"}:
        return [f"{value['price']} per {value['unit']}"]
    if isinstance(value, dict) and value.keys() == {"amount", "unit", "count"}:
        return [f"{value['count']} × " * (value["count"] != 1) + f"{value['amount']} {value['unit']}"]
    if isinstance(value, dict):
        return [f"{name}: {text}"[:MAX_CELL] for name, text in value.items()]
    return [value[:MAX_CELL]]


def _source(evidence: Evidence | None) -> str:
    return ", ".join(filter(None, (evidence.source, evidence.detail))) if evidence else ""
