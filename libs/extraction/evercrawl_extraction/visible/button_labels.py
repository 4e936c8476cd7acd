"""The words of buy buttons. Those in attributes or in a picture are written out, to be text like any other."""

import re

from selectolax.lexbor import LexborNode

from evercrawl_extraction.document import Document
from evercrawl_extraction.languages.lexicon import said
from evercrawl_extraction.languages.terms import Term

MAX_FORMS = 8
MAX_CONTROLS = 100
MAX_LABEL = 30
PICTURED = "Add to cart (as a picture)"
_MANAGES = re.compile(r"view|update|remove|delete|checkout|search", re.IGNORECASE)
_BUYS = re.compile(r"cart|basket|buy|comprar|carrinho|carrito|warenkorb|panier|koszyk", re.IGNORECASE)
_PRODUCT_FIELD = re.compile(r"q(?:ty|uantity)?|menge|(?:products?|item|goods|prod)?_?id|id_product|sku", re.IGNORECASE)


def says_buy(text: str) -> bool:
    return bool((words := said(text)).opens(Term.ADD_TO_CART)) or words.is_just(Term.BUY)


def label_buttons(document: Document) -> None:
    for node in document.tags["input"]:
        attributes = node.attrs
        if (kind := (attributes.get("type") or "").lower()) in ("submit", "button", "image"):
            label = attributes.get("alt" if kind == "image" else "value") or attributes.get("value") or ""
            file_name = (attributes.get("src") or "").rpartition("/")[2]
            is_pictured = _BUYS.search(file_name) and not _MANAGES.search(file_name)
            node.insert_child(PICTURED if is_pictured else label)
    for node in (*document.tags["img"][:MAX_CONTROLS], *document.tags["button"][:MAX_CONTROLS]):
        label = node.attrs.get("alt" if node.tag == "img" else "aria-label") or ""
        if 0 < len(label) <= MAX_LABEL and says_buy(label):
            holder = node.parent if node.tag == "img" else node
            if holder and holder.tag in ("a", "button") and _is_wordless(holder):
                node.insert_child(label)
    for form in document.tags["form"][:MAX_FORMS]:
        if (button := _wordless_button(form)) is not None:
            button.insert_child(PICTURED)


def _is_wordless(node: LexborNode) -> bool:
    """An icon takes the place of its words. An empty button is one that still waits for the stock to load."""
    return not node.text(strip=True) and node.css_first("svg, i, img, [class*=icon]") is not None


def _wordless_button(form: LexborNode) -> LexborNode | None:
    """Of a form that takes a product or a quantity. The icon of the cart itself is in none."""
    for button in form.css("button, a > img")[:6]:
        holder = button.parent if button.tag == "img" else button
        source = (holder.html or "")[:500] if holder and _is_wordless(holder) else ""
        if _BUYS.search(source) and not _MANAGES.search(source.replace("viewBox", "")):
            names = (field.attrs.get("name") or "" for field in form.css("input:not([type=search])")[:30])
            is_for_a_product = any(map(_PRODUCT_FIELD.fullmatch, names))
            return holder if is_for_a_product and "search" not in (form.attrs.get("action") or "") else None
    return None
