"""Whether a page is a product's own. Listings, articles and error pages hold prices too."""

import re

from evercrawl_product_extractor.document import Document
from evercrawl_product_extractor.findings import Variant
from evercrawl_product_extractor.names import likeness, title_parts
from evercrawl_product_extractor.visible import traits
from evercrawl_product_extractor.visible.amounts import Amount
from evercrawl_product_extractor.visible.buy_box import BuyBox, Candidate
from evercrawl_product_extractor.visible.codes import code_in_url
from evercrawl_product_extractor.visible.roles import Role

LISTING = "it is a listing of other products"
NO_BUY_BOX = "it declares no product, and shows no buy box"
MIN_CARDS = 3
_NOT_FOUND = re.compile(
    r"\b(?:error|erro|erreur|fehler) ?404\b|^404(?:$|\W+(?:error|not|page|p[áa]g|seite|oops))|\bnot found\b"
    r"|page (?:does ?n.t|does not|no longer) exists?|(?:can.?t|cannot|couldn.t|could not) (?:be found|find)"
    r"|page (?:is )?(?:not available|unavailable|missing)|\bn[ãa]o (?:foi )?(?:encontrad[oa]|existe|encontramos)"
    r"|\bno (?:se )?(?:ha |fue )?(?:encontrad[oa]|encuentra|encontr[óo]|existe)|nicht gefunden|existiert nicht"
    r"|introuvable"
    r"|non trouvée?|n['’]existe (?:pas|plus)|non trovat[oa]|niet gevonden|不存在|找不到|未找到"
    r"|[页頁]面.{0,3}(?:丢失|走丢)"
)
_EDITORIAL = {"article", "newsarticle", "blogposting", "techarticle", "discussionforumposting", "qapage", "review"}
_COLLECTIONS = {"collectionpage", "searchresultspage", "offercatalog"}
_APP_ROOT = re.compile(r"""<(?:div[^<>]{0,100}\bid=["']?(?:root|app|__next|__nuxt|___gatsby)\b|app-root\b)""")


def soft_404(document: Document, variants: list[Variant]) -> str | None:
    headings = [node.text()[:200] for node in document.tags["h1"][:2]]
    for text in (" ".join(text.split()) for text in (*title_parts(document.title), *headings) if text):
        is_its_name = variants and likeness(text, variants[0]["name"] or "") > 0.9 and variants[0]["price"]
        if _NOT_FOUND.search(text.lower()) and not is_its_name:
            return f"it is an error page: {text!r}"
    return None


def why_not_its_own(box: BuyBox, declared: list[Variant], types: set[str], has_stock: bool) -> str | None:
    """None for a product's own page."""
    best, has_button = box.best, bool(box.buttons)
    is_editorial = bool(types & _EDITORIAL) or box.layout.document.meta.get("og:type") == "article"
    is_listing = box.cards >= MIN_CARDS or bool(types & _COLLECTIONS)
    if declared:
        is_firm = any(variant["price"] and not variant.high_price for variant in declared)
        is_shown = has_button or (best is not None and best.role != Role.FROM)
        if is_listing and not is_firm and not is_shown and not has_stock and not declared[0]["sku"]:
            return LISTING
        if types & _EDITORIAL and not is_shown and not has_stock and not (is_firm and declared[0]["sku"]):
            return "it is an article about a product"
        return None
    if box.heading is None:
        return "it declares no product, and has no heading that names one"
    has_many_alike = _has_many_alike(box)
    if _has_peers(box) or (has_many_alike and len(box.buttons) >= MIN_CARDS):
        return LISTING
    if best and has_button:
        return None
    if best and not is_editorial and not has_many_alike and not types & _COLLECTIONS:
        is_close = abs(best.amount.first - box.anchor) <= 40 and not (is_listing and _follows_a_card(box, best))
        if is_close and (not is_listing or best.role != Role.FROM or best.context.traits & traits.PRICE):
            return None
    if (is_listing or has_many_alike) and not has_button and not has_stock and not code_in_url(box):
        return LISTING
    return "it is an article" if is_editorial and not has_button else NO_BUY_BOX


def is_unpriced_product(box: BuyBox, shown: Variant, has_stock: bool) -> bool:
    """With no price to go by, it takes two other signs."""
    is_near = any(abs(button.piece - box.anchor) < 100 for button in box.buttons)
    is_explained = bool(shown["no_price_reason"]) and "instalments" not in shown["no_price_reason"]
    is_typed = "product" in box.layout.document.meta.get("og:type", "")
    signs = (
        is_near or has_stock,
        bool(shown["no_price_reason"]),
        is_explained and not box.cards,
        bool(shown["sku"]),
        is_typed,
    )
    return sum(signs) >= 2 or bool(shown["price"])


def _has_peers(box: BuyBox) -> bool:
    """Several prices that each have a buy button of their own are a shelf, even with no links."""
    shown = [one for one in box.prices if not one.is_hidden]
    shelves = set()
    for button in box.buttons:
        if holders := [(box.layout.join(button.piece, one.amount.first), one) for one in shown]:
            holder, nearest = max(holders, key=lambda pair: pair[0].depth)
            if holder.depth > box.surroundings.shared_depth(button.piece):
                shelves.add((holder.parent, holder, nearest))
    best_parents = [parent for parent, _, nearest in shelves if nearest is box.best]
    return any(len({holder for parent, holder, _ in shelves if parent is best}) >= MIN_CARDS for best in best_parents)


def _has_many_alike(box: BuyBox) -> bool:
    """Whether the best price is dressed just like several others, as in a grid or a table of plans."""

    def dress(amount: Amount) -> list[str]:
        inner = box.layout.box(amount.first)
        return [str(inner.depth), *(outer.kind for outer in inner.up_to(inner.depth - 6))]

    if box.best is None:
        return False
    own = dress(box.best.amount)
    alike = [one for one in box.prices if dress(one.amount) == own]
    rivals = [one for one in alike if one.value != box.best.value]
    if len({one.value for one in rivals}) < MIN_CARDS - 1 or box.best.score - max(one.score for one in rivals) > 2:
        return False
    return bool(box.best.context.traits & traits.PRICE) or len(alike) > 4


def _follows_a_card(box: BuyBox, price: Candidate) -> bool:
    return any(box.anchor < amount.first < price.amount.first for amount, _ in box.foreign)


def browser_reason(box: BuyBox) -> str | None:
    """Why a page that gave no price might give one once its scripts have run."""
    layout, document = box.layout, box.layout.document
    if not document.tags["script"]:
        return None
    if len(layout.text) < 200 and (_APP_ROOT.search(document.html) or document.tags["noscript"] or not layout.text):
        return "it has scripts, and almost no text"
    if re.search(r"\{\{[^{}]{0,40}pri[cx]", layout.text, re.IGNORECASE):
        return "its price is an unfilled template"
    return "it has a buy button, and no price" if box.buttons and not box.candidates else None
