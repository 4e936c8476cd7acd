"""Picks the shop's own code as a buyer sees it, among those in the markup, on the page and in the URL."""

import re
from collections.abc import Iterator

from evercrawl_core.web.barcodes import is_valid_gtin
from evercrawl_extraction.decide.price_options import scaled
from evercrawl_extraction.decide.ranker import Option, Ranker
from evercrawl_extraction.document import path_of
from evercrawl_extraction.findings import Evidence, Variant
from evercrawl_extraction.languages.lexicon import said
from evercrawl_extraction.languages.terms import Term
from evercrawl_extraction.visible import traits
from evercrawl_extraction.visible.buy_box import BuyBox
from evercrawl_extraction.visible.codes import Labelled, as_code, unlabelled_codes

MAX_OPTIONS = 20
_MARKUP = ("json-ld", "microdata", "rdfa", "opengraph")
_ID_NAME = re.compile(r"sku|asin|(?:product|item|article|goods|prod|^p)s?[_-]?(?:id|no|code)|id_product|^id$", re.I)
_URL_CODE = re.compile(r"(?<![A-Za-z0-9%])(?=[A-Za-z]*\d)[A-Za-z0-9]{5,20}(?![A-Za-z0-9])")
_CATEGORY_STEP = re.compile(r"(?:^|/)(?:c|cid|cat|[ck]at[eé]gor\w*|collections?)/$", re.I)
Sighting = tuple[str, Evidence, dict[str, object]]


def settle_sku(shown: Variant, variants: list[Variant], box: BuyBox, labelled: list[Labelled], ranker: Ranker) -> None:
    """A declared code that gives way is kept as `known_as`, so that the offer's history goes on."""
    declared = shown["sku"]
    siblings = {_plain(variant["sku"]) for variant in variants if variant["sku"] not in (None, declared)}
    if siblings and declared and shown.evidence["sku"].source not in _MARKUP:
        return  # a shop's platform shows each variant's own code once it is selected
    options: dict[str, Option[str | None]] = {}
    for code, evidence, features in (*_declared(shown), *_on_the_page(box, labelled), *_in_the_url(box)):
        if evidence.source == "url" and not code.isdigit() and code.upper() in box.layout.text:
            code = code.upper()
        if (key := _plain(code)) in options:
            options[key].features = features | dict(options[key].features)
        elif key not in siblings and len(options) < MAX_OPTIONS:
            options[key] = Option(code, features, evidence)
    for option in options.values() if len(options) > 1 or not declared else ():
        option.features = {
            **option.features,
            **_of_a_code(option.answer or "", shown, box, has_siblings=bool(siblings)),
        }
    if not declared:
        options[""] = Option(None, {"none": True})
    best = ranker.rank(list(options.values()))[0]
    if not best.answer or best.answer == declared:
        return
    for variant in variants:
        if variant is shown or (declared and variant["sku"] == declared) or _is_the_stem(best.answer, variant["sku"]):
            # A URL's number may be its category's, and must not join two products.
            variant.known_as = variant["sku"] or ("" if best.basis.source == "url" else None)
            variant.put(best.basis, sku=best.answer)


def _declared(shown: Variant) -> Iterator[Sighting]:
    if code := shown["sku"]:
        evidence = shown.evidence["sku"]
        yield code, evidence, {"declared": True, "declared_by_platform": evidence.source not in _MARKUP}
        if " " in code and (first := as_code(code.partition(" ")[0])) and not first.isalpha():
            yield (
                first,
                evidence,
                {"first_word_of_declared": True, "before_words": bool(re.search(r" .*[a-z]{4}", code))},
            )


def _on_the_page(box: BuyBox, labelled: list[Labelled]) -> Iterator[Sighting]:
    seen: set[object] = set()
    for one in (*(one for one in labelled if one.term in (Term.SKU, Term.MPN)), *unlabelled_codes(box)):
        inner, label = box.layout.box(one.piece), one.term or ("other" if said(one.label).hits else "unknown")
        features: dict[str, object] = {
            f"label_{label}": bool(one.label),
            "later_of_its_label": one.term == Term.SKU and one.term in seen,
            "class_code": bool(inner.traits_below(inner.depth - 2) & traits.CODE),
            "distance": scaled(abs(one.piece - box.anchor)),
            "hidden": bool(box.surroundings.traits(one.piece) & traits.HIDDEN),
            "within_chrome": bool(box.surroundings.traits(one.piece) & traits.CHROME),
        }
        if one.term or one.value not in seen:
            seen |= {one.term, one.value}
            yield (
                one.value,
                Evidence("page", f"after the label {one.label!r}" if one.label else inner.describe()),
                features,
            )


def _in_the_url(box: BuyBox) -> Iterator[Sighting]:
    document = box.layout.document
    for name, value in document.parameters.items():
        if _ID_NAME.search(name) and _URL_CODE.fullmatch(value):
            yield value, Evidence("url", f"the parameter {name}"), {"url_parameter": True}
    path = re.sub(r"\.[a-z]{3,5}$", "", path_of(document.url))[:500]
    for found in reversed(list(_URL_CODE.finditer(path))):
        if _is_a_category(path, found, box.heading.text if box.heading else ""):
            continue
        opens, closes = path[found.start() - 1 : found.start()] in "/", path[found.end() : found.end() + 1] in "/"
        features = {
            "url_opens_a_step": opens,
            "url_closes_a_step": closes,
            "url_last_step": "/" not in path[found.end() :],
        }
        yield found[0], Evidence("url", "its path"), {"url_path": True, **features}


def _is_a_category(path: str, code: re.Match[str], name: str) -> bool:
    """Whether the code is a folder's: one that is called a category, or has words and is not where the name is."""
    own, _, later = path[code.end() :].partition("/")
    if later.strip("/") and _CATEGORY_STEP.search(path, 0, code.start()):
        return True
    own, later = f"{path[: code.start()].rpartition('/')[2]} {own}".casefold(), later.casefold()
    words = re.findall(r"\w{3,}", name.casefold())
    has_words = bool(re.search(r"[a-z]{3}", own.replace("product", "").replace("item", "")))
    return has_words and sum(word in later for word in words) > sum(word in own for word in words)


def _of_a_code(code: str, shown: Variant, box: BuyBox, *, has_siblings: bool) -> dict[str, object]:
    document, key = box.layout.document, _plain(code)
    fields = (node.attrs for node in document.tags["input"][:200])
    is_stem = _is_the_stem(code, shown["sku"])
    return {
        "digits_only": code.isdigit(),
        "short": len(code) < 5,
        "long": len(code) > 13,
        "with_words": bool(re.search(r" |[a-z]{4}", code)),
        "a_measure": bool(re.fullmatch(r"\d+(?:x\d+)+\w*|\d{1,5}(?:[.,]\d+)?[a-zA-Z]{1,3}", code)),
        "an_amount": any(code in box.written(one.amount) for one in box.candidates),
        "a_date": bool(
            re.fullmatch(r"20[0-3]\d[01]\d[0-3]\d|(?:19|20)\d\d(?:\W\d\d?\W\d\d?)?|\d\d?\W\d\d?\W\d{2,4}", code)
        ),
        "a_barcode": len(code) > 11 and is_valid_gtin(code) and code not in document.url,
        "declared_as_mpn": key == _plain(shown["mpn"] or ""),
        "stem_of_declared": is_stem,
        "stem_of_variants": is_stem and has_siblings,
        "has_siblings": has_siblings,
        "in_url": len(key) > 3 and key in _plain(f"{document.url} {document.canonical or ''}"),
        "in_a_field": any(
            field.get("value") == code and _ID_NAME.search(field.get("name") or field.get("id") or "")
            for field in fields
        ),
        "in_the_name": bool(box.heading and key in _plain(box.heading.text)),
        "in_the_text": len(code) > 3 and code in box.layout.text,
    }


def _is_the_stem(code: str, of: str | None) -> bool:
    return bool(of) and code != of and (of or "").casefold().startswith(code.casefold())


def _plain(code: str) -> str:
    return re.sub(r"[\W_]", "", code).casefold()
