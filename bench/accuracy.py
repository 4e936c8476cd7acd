"""Scores the extractor on labelled real pages, beside extruct with price-parser, and compares their CPU time.

Usage: python bench/accuracy.py FOLDER, where FOLDER holds labels.jsonl and the pages that it names.
"""

import gzip
import hashlib
import json
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import extruct
from price_parser import Price

from evercrawl.cli.printing import print_table
from evercrawl_core.web.html_page import HtmlPage
from evercrawl_extraction.extraction import read_page

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.accuracy import Answer, Label, answer_of, scores, without_markup

FAST_SYNTAXES = ["json-ld", "microdata", "opengraph"]


Extractor = Callable[[str, str], Answer | None]


def ours(html: str, url: str) -> Answer | None:
    """What `evercrawl.extract` has a child process do, whose CPU time would not be counted here."""
    return answer_of(read_page(HtmlPage(html), url, None).offers)


def with_extruct(syntaxes: list[str], html: str, url: str) -> Answer | None:
    """The first product that has a price, or else the first product."""
    found = extruct.extract(html, base_url=url, syntaxes=syntaxes, uniform=True, errors="ignore")
    answers = []
    for item in objects_in(found):
        if "product" in str(item.get("@type")).lower():
            inside = list(objects_in(item))
            price, sku, stock = (
                next((str(one[key]) for one in inside for key in keys if one.get(key)), None)
                for keys in (
                    ("price", "lowPrice", "product:price:amount", "og:price:amount"),
                    ["sku"],
                    ["availability"],
                )
            )
            is_gone = any(word in (stock or "").lower() for word in ("outofstock", "soldout", "discontinued"))
            answers.append(Answer(Price.fromstring(price).amount or None, sku, is_gone))
    return next((answer for answer in answers if answer.price), answers[0] if answers else None)


def objects_in(value: object) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from objects_in(inner)


def is_set_aside(label: Label) -> bool:
    """No rule was written or tuned with these hosts' pages in view."""
    host = (urlsplit(label["url"]).hostname or "").removeprefix("www.")
    return hashlib.sha256(host.encode()).digest()[0] % 3 == 0


def main(folder: Path) -> None:
    labels = [json.loads(line) for line in (folder / "labels.jsonl").read_text().splitlines()]
    pages = [gzip.decompress((folder / label["file"]).read_bytes()).decode() for label in labels]
    extractors: dict[str, Extractor] = {
        "evercrawl": ours,
        "extruct": partial(with_extruct, [*FAST_SYNTAXES, "rdfa"]),
        "extruct, no RDFa": partial(with_extruct, FAST_SYNTAXES),
    }
    seconds = dict.fromkeys(extractors, 0.0)
    answers: dict[str, list[Answer | None]] = {name: [] for name in extractors}
    for extractor in extractors.values():
        extractor(pages[0], labels[0]["url"])  # imports are no page's cost
    for label, html in zip(labels, pages, strict=True):
        for name, extractor in extractors.items():
            started = time.process_time()
            answers[name].append(extractor(html, label["url"]))
            seconds[name] += time.process_time() - started
    bare = [without_markup(html) for html in pages]
    columns = {}
    for name in ("evercrawl", "extruct, no RDFa"):
        stripped = [extractors[name](html, label["url"]) for label, html in zip(labels, bare, strict=True)]
        for part, is_in in (("all", bool), ("set aside", is_set_aside)):
            rows = [row for row in zip(labels, answers[name], stripped, strict=True) if is_in(row[0])]
            columns[f"{name.partition(',')[0]}, {part} ({len(rows)})"] = scores(*map(list, zip(*rows, strict=True)))
    measures = next(iter(columns.values()))
    print_table(["", *columns], [[one, *(column[one] for column in columns.values())] for one in measures])
    print()
    costs = [
        (name, f"{1000 * total / len(pages):.1f}", f"{seconds['evercrawl'] / total:.2f}")
        for name, total in seconds.items()
    ]
    print_table(("", "CPU ms a page", "evercrawl's share of that"), costs)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
