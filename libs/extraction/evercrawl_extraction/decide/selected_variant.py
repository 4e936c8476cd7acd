"""Which variant the page has selected."""

import re

from evercrawl_extraction.document import Document, parameters_of, path_of, web_url
from evercrawl_extraction.findings import Variant

_SELECTS_NOTHING = re.compile(r"utm_.*|_.*|page|qty|quantity|pos(?:ition)?|ref|lang|q")
_FIELDS = ("id", "variant", "variant_id", "variation_id", "sku")


def chosen_by_url(variants: list[Variant], document: Document) -> Variant | None:
    values = {value.casefold() for name, value in document.parameters.items() if not _SELECTS_NOTHING.fullmatch(name)}
    path = path_of(document.url)

    def claim(variant: Variant) -> int:
        link = web_url(variant.link, document.url)
        theirs = parameters_of(link) if link else {}
        codes = (code.casefold() for code in (variant.key, variant["sku"]) if code)
        options = (value.casefold() for value in (variant["options"] or {}).values())
        return (
            4 * bool(theirs and theirs.items() <= document.parameters.items())
            + 3 * any(code in values for code in codes)
            + 2 * bool(link and path_of(link) == path and not theirs)
            + sum(option in values for option in options)
        )

    claims = [claim(variant) for variant in variants] if len(variants) > 1 else [0]
    return variants[claims.index(max(claims))] if max(claims) > min(claims) else None


def chosen_by_form(variants: list[Variant], document: Document) -> Variant | None:
    if len(variants) < 2:
        return None
    by_code = {code: variant for variant in variants[::-1] for code in (variant.key, variant["sku"]) if code}
    by_code |= {key: variant for variant in variants if (key := (variant.link or "").partition("variant=")[2])}
    fields = [node for node in document.tags["input"] if node.attrs.get("name") in _FIELDS]
    chosen = [node for node in fields if node.attrs.get("type") != "radio" or "checked" in node.attrs]
    chosen += [option for node in document.tags["select"][:20] for option in node.css("option[selected]")[:1]]
    values = (node.attrs.get("value") for node in chosen)
    marked = next((variant for variant in variants if variant.is_selected), None)
    return marked or next((by_code[value] for value in values if value in by_code), None)
