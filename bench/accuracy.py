"""Cross-validates the extractor on labelled real pages, beside extruct with price-parser, and compares their CPU time.

Usage: python bench/accuracy.py FOLDER, where FOLDER holds labels.jsonl and the pages that it names.
"""

import sys
import time
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import extruct
from price_parser import Price

from evercrawl.cli.printing import print_table
from evercrawl_core.web.html_page import HtmlPage
from evercrawl_extraction.decide.ranker import FITTED, Ranker, Rankers
from evercrawl_extraction.extraction import read_page

sys.path.insert(0, str(Path(__file__).parents[1]))

from training.corpus import all_contests, real_versions
from training.examples import Example
from training.fitting import fit_all
from training.scores import Answer, answer_of, scores

FOLDS = 5
VERSIONS = ("as it is", "no markup", "unknown words", "unknown words, no markup")
FAST_SYNTAXES = ["json-ld", "microdata", "opengraph"]


def ours(html: str, url: str, rankers: Rankers = FITTED) -> Answer | None:
    """What `evercrawl.extract` has a child process do, whose CPU time would not be counted here."""
    return answer_of(read_page(HtmlPage(html), url, rankers=rankers).offers)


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


def fold_of(shop: str) -> int:
    return zlib.crc32(shop.encode()) % FOLDS


def print_accuracy(real: list[Example]) -> None:
    """Each page is read with weights that were fitted without any page of its shop."""
    contests = all_contests(real, FITTED)
    folds = [fit_all([one for one in contests if not one.shop or fold_of(one.shop) != fold]) for fold in range(FOLDS)]
    rankers = [{name: Ranker(weights) for name, weights in fold.items()} for fold in folds]
    columns = {}
    for version in VERSIONS:
        pages = [page for page in real if page.version == version]
        columns[version] = scores([(page, ours(page.html, page.url, rankers[fold_of(page.shop)])) for page in pages])
    pages = [page for page in real if page.version == VERSIONS[0]]
    columns["extruct"] = scores([(page, with_extruct(FAST_SYNTAXES, page.html, page.url)) for page in pages])
    print(f"{FOLDS}-fold cross-validation by shop, on {len(pages)} pages of {len({page.shop for page in pages})} shops")
    print_table(
        ["", *columns], [[name, *(f"{one[name]:.3f}" for one in columns.values())] for name in columns["extruct"]]
    )


def print_costs(pages: list[Example]) -> None:
    extractors: dict[str, Callable[[str, str], object]] = {
        "evercrawl": ours,
        "extruct": partial(with_extruct, [*FAST_SYNTAXES, "rdfa"]),
        "extruct, no RDFa": partial(with_extruct, FAST_SYNTAXES),
    }
    seconds = dict.fromkeys(extractors, 0.0)
    for extractor in extractors.values():
        extractor(pages[0].html, pages[0].url)  # imports are no page's cost
    for page in pages:
        for name, extractor in extractors.items():
            started = time.process_time()
            extractor(page.html, page.url)
            seconds[name] += time.process_time() - started
    costs = [
        (name, f"{1000 * total / len(pages):.1f}", f"{seconds['evercrawl'] / total:.2f}")
        for name, total in seconds.items()
    ]
    print_table(("", "CPU ms a page", "evercrawl's share of that"), costs)


def main(folder: Path) -> None:
    real = real_versions(folder)
    print_costs([page for page in real if page.version == VERSIONS[0]])  # first, while no text is remembered
    print()
    print_accuracy(real)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
