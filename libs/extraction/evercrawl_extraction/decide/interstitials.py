"""What is sent with status 200 in place of a page: an error, a maintenance page, a queue, or an empty shell."""

import re

from evercrawl_core.web.product_names import likeness, title_parts
from evercrawl_extraction.findings import Variant
from evercrawl_extraction.languages.lexicon import said
from evercrawl_extraction.languages.terms import Term
from evercrawl_extraction.visible.buy_box import BuyBox

_APP_ROOT = re.compile(r"""<(?:div[^<>]{0,100}\bid=["']?(?:root|app|__next|__nuxt|___gatsby)\b|app-root\b)""")


def soft_404(box: BuyBox, variants: list[Variant]) -> str | None:
    document = box.layout.document
    texts = (*title_parts(document.title)[:5], *document.first_headings, box.name)
    for text in (" ".join(text.split()) for text in texts if text):
        is_its_name = variants and likeness(text, variants[0]["name"] or "") > 0.9 and variants[0]["price"]
        is_numbered = "404" in text and not said(text).unknown and (text == "404" or said(text).has(Term.ERROR))
        if (said(text).has(Term.NOT_FOUND) or is_numbered) and not is_its_name:
            return f"it is an error page: {text!r}"
    return None


def why_an_interstitial(box: BuyBox) -> str | None:
    """For a page with no offer, which does not call itself missing. It does not mean that a product is gone."""
    document = box.layout.document
    if box.cards:
        return None
    for text in (" ".join(text.split()) for text in (*document.first_headings, *title_parts(document.title)[:1])):
        if said(text).has(Term.TROUBLE) or said(text).is_just(Term.ERROR):
            return f"it says {text!r} in place of its product"
    if not box.layout.text and not document.html.text.strip():
        return "it is empty"
    return None if box.layout.text[200:] else browser_reason(box)


def browser_reason(box: BuyBox) -> str | None:
    """Why a page that gave no price might give one once its scripts have run."""
    layout, document = box.layout, box.layout.document
    if not document.tags["script"]:
        return None
    is_bare = len(layout.text) < 200
    if is_bare and (_APP_ROOT.search(document.html.text) or document.tags["noscript"] or not layout.text):
        return "it has scripts, and almost no text"
    if re.search(r"\{\{[^{}]{0,40}pri[cx]", layout.text, re.IGNORECASE):
        return "its price is an unfilled template"
    return "it has a buy button, and no price" if box.buttons and not box.candidates else None
