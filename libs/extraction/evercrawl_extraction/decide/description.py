"""Fills in from the visible page what no source declares: the name, codes, specifications, picture and quantity."""

import re

from evercrawl_core.contracts.cuts import Cut
from evercrawl_core.web.product_names import likeness, title_parts
from evercrawl_extraction.decide.quantity import settle_quantity
from evercrawl_extraction.document import web_url
from evercrawl_extraction.findings import Evidence, Variant
from evercrawl_extraction.languages.terms import Term
from evercrawl_extraction.limits import note_cut
from evercrawl_extraction.values import MAX_TEXT
from evercrawl_extraction.visible.buy_box import BuyBox
from evercrawl_extraction.visible.codes import Labelled
from evercrawl_extraction.visible.specifications import find_specifications

MAX_SPECIFIED_VARIANTS = 200  # beyond them, repeating a product's specifications would outweigh its page
MAX_SPECIFIED_CHARACTERS = 2**20  # all of a page's offers travel as one record
MAX_PICTURES = 100
_NO_PRODUCTS_PICTURE = re.compile(r"(?:^|/)(?:[a-z]+[-_])?(?:logo|placeholder|no[-_]?image|default)[^/]{0,12}$", re.I)


def describe(shown: Variant, variants: list[Variant], box: BuyBox, labelled: list[Labelled]) -> None:
    document, has_siblings = box.layout.document, len(variants) > 1
    for one in labelled:
        if one.term != Term.SKU and not (has_siblings and one.term in (Term.GTIN, Term.MPN)):
            for variant in variants if one.term == Term.BRAND else [shown]:
                variant.fill(Evidence("page", f"after the label {one.label!r}"), **{str(one.term): one.value})
    specifications = find_specifications(box)
    if not box.heading:
        shown.fill(Evidence("page", "the title"), name=next(iter(title_parts(document.title)), None))
    specified, size = 0, sum(map(len, (*specifications, *specifications.values())))
    for number, variant in enumerate(variants):
        specified += size + len(str(variant["specifications"]))
        if box.heading:
            put = variant.put if variant.evidence.get("name") == Evidence("opengraph") else variant.fill
            put(Evidence("page", f"the heading {box.heading.box.describe()}"), name=box.heading.text)
        if (number >= MAX_SPECIFIED_VARIANTS or specified > MAX_SPECIFIED_CHARACTERS) and variant is not shown:
            if specifications or variant["specifications"]:
                note_cut(Cut.DETAILS)
            variant.drop("specifications")
        elif specifications:
            variant.put(Evidence("page"), specifications=specifications | (variant["specifications"] or {}))
        settle_quantity(variant, has_siblings=has_siblings)
        declared, evidence = _picture(variant["image"], box), variant.evidence.get("image")
        variant.drop("image")
        variant.put(evidence or Evidence("page"), image=declared)
    if any(not variant["image"] for variant in variants):
        evidence, image = _shown_picture(box)
        for variant in variants:
            variant.fill(evidence, image=image)


def _shown_picture(box: BuyBox) -> tuple[Evidence, str | None]:
    """The one for social networks, or else the first whose caption is the product's name."""
    document = box.layout.document
    if shared := _picture(document.meta.get("og:image"), box):
        return Evidence("opengraph"), shared
    pictures = (node.attrs for node in document.tags["img"][:MAX_PICTURES] if box.heading)
    named = (one for one in pictures if box.heading and likeness((one.get("alt") or "")[:300], box.heading.text) > 0.8)
    links = (_picture(one.get(name), box) for one in named for name in ("data-src", "src"))
    return Evidence("page", "the picture with its name"), next(filter(None, links), None)


def _picture(link: str | None, box: BuyBox) -> str | None:
    url = web_url(link, box.layout.document.url) if link and len(link) < MAX_TEXT and "#" not in link else None
    is_its_own = url and "//unknown.invalid/" not in url and not _NO_PRODUCTS_PICTURE.search(url.partition("?")[0])
    return url if is_its_own else None
