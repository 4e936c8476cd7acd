"""Whether a page is a product's own. Listings, articles and error pages hold prices too."""

import re

from evercrawl_core.contracts.records.offers import Availability
from evercrawl_core.web.product_names import likeness, words_of
from evercrawl_extraction.decide.page_purpose import is_a_post, other_purpose
from evercrawl_extraction.findings import Variant
from evercrawl_extraction.languages.price_words import NO_PRODUCTS_NAME
from evercrawl_extraction.visible import traits
from evercrawl_extraction.visible.buy_box import BuyBox
from evercrawl_extraction.visible.candidates import Candidate, template_of
from evercrawl_extraction.visible.codes import code_in_url
from evercrawl_extraction.visible.layout import Box
from evercrawl_extraction.visible.roles import Role
from evercrawl_extraction.visible.score_weights import CONVINCING, is_a_price_label

LISTING = "it is a listing of other products"
NO_BUY_BOX = "it declares no product, and shows no buy box"
MIN_CARDS = 3
MIN_PROSE = 400  # characters
_EDITORIAL = {
    "article",
    "newsarticle",
    "blogposting",
    "techarticle",
    "discussionforumposting",
    "qapage",
    "review",
    "recipe",
    "howto",
    "jobposting",
}
_COLLECTIONS = {"collectionpage", "searchresultspage", "offercatalog"}
_VARIANT = re.compile(
    r"[\d.,]+ ?(?:[mk]?g|[mc]?l|oz|lbs?|[cm]?m|[gt]b)|x*[sml]|small|medium|large|new|used|refurbished|pre-owned"
    r"|hard(?:cover|back)|paperback|e-?book",
    re.IGNORECASE,
)
_APP_ROOT = re.compile(r"""<(?:div[^<>]{0,100}\bid=["']?(?:root|app|__next|__nuxt|___gatsby)\b|app-root\b)""")


def why_not_its_own(box: BuyBox, declared: list[Variant], types: set[str], stock: Availability | None) -> str | None:
    """None for a product's own page."""
    if declared:
        is_of_one_product = stock not in (None, Availability.IN_STOCK)  # a listing's filter says "in stock" too
        return None if is_of_one_product else _why_not_declared_for_it(box, declared, types)
    best, has_stock = box.best, stock is not None
    if box.heading is None:
        is_offered = best and box.layout.document.title and len(box.buttons) == len(box.prices) == 1 and not box.foreign
        return None if is_offered else "it declares no product, and has no heading that names one"
    if purpose := other_purpose(box, has_stock):
        return purpose
    is_editorial = bool(types & _EDITORIAL) or is_a_post(box.layout.document)
    if is_editorial and all(box.surroundings.leads_away(button.piece) for button in box.buttons):
        return "it is an article"
    has_many_alike = _has_many_alike(box)
    if _has_peers(box) or (has_many_alike and len(box.buttons) >= MIN_CARDS):
        return LISTING
    if box.buttons:
        if best and best.role == Role.FROM and all(box.surroundings.leads_away(one.piece) for one in box.buttons):
            return "it advertises other pages"
        return None if best else NO_BUY_BOX
    if box.heading.is_the_shops and not has_stock:
        return NO_BUY_BOX
    may_be_a_list = not has_stock or (stock != Availability.IN_STOCK and best and len(_alike(box, best)) >= MIN_CARDS)
    if best and (_is_a_filter(box, best) or (may_be_a_list and _is_one_of_a_list(box, best))):
        return LISTING
    if best and not has_stock and _is_a_mention(box, best):
        return "it only mentions an amount"
    if best and not has_many_alike and not types & _COLLECTIONS and _belongs_to_the_heading(box, best):
        return None
    is_listing = has_many_alike or box.cards >= (1 if best else MIN_CARDS) or types & _COLLECTIONS
    return LISTING if is_listing and not (has_stock or box.on_request or code_in_url(box)) else NO_BUY_BOX


def _why_not_declared_for_it(box: BuyBox, declared: list[Variant], types: set[str]) -> str | None:
    """Listings and articles mark up products too."""
    if box.buttons or (box.best and box.best.role != Role.FROM):
        return None
    first = declared[0]
    is_firm = any(variant["price"] and not variant.high_price for variant in declared)
    if box.cards >= MIN_CARDS or types & _COLLECTIONS:
        is_named_so = box.heading is None or likeness(first["name"] or "", box.heading.text) >= 0.5
        is_on_a_card = any(amount.value == first["price"] for amount, _ in box.foreign)
        if not (is_firm or first["sku"]) or (is_on_a_card and not is_named_so):
            return LISTING
    if _is_about_something_else(box, first):
        return "its markup describes a product that the page does not mention"
    return "it is an article about a product" if types & _EDITORIAL and not (is_firm and first["sku"]) else None


def _is_about_something_else(box: BuyBox, declared: Variant) -> bool:
    """A template may put one product's markup on every page. But a shell's text says nothing either way."""
    heading, title, name = box.heading, box.layout.document.title, words_of(declared["name"] or "")
    if not heading or heading.is_the_shops or heading.box.tag != "h1" or not name or len(box.layout.text) < MIN_PROSE:
        return False
    text = f"{title} {box.layout.document.url} {box.layout.text}".casefold()
    return likeness(heading.text, title) >= 0.5 and 2 * sum(word in text for word in name) < len(name)


def _belongs_to_the_heading(box: BuyBox, price: Candidate) -> bool:
    """With no button to vouch for it."""
    is_dressed_as_one = price.context.traits & traits.PRICE
    if price.role == Role.FROM and box.cards and not is_dressed_as_one:
        return False
    follows_a_card = any(box.anchor < amount.first < price.amount.first for amount, _ in box.foreign)
    return abs(price.amount.first - box.anchor) <= 40 and not (box.cards >= MIN_CARDS and follows_a_card)


def _is_a_filter(box: BuyBox, price: Candidate) -> bool:
    has_slider = any(node.attrs.get("type") == "range" for node in box.layout.document.tags["input"])
    is_aside = box.layout.box(price.amount.first).link and box.surroundings.traits(price.amount.first) & traits.CHROME
    return box.cards >= MIN_CARDS and bool(has_slider or is_aside)


def _is_a_mention(box: BuyBox, price: Candidate) -> bool:
    """It is in a sentence, on a page that has more to say."""
    is_in_a_sentence = price.is_named
    is_marked_as_price = price.context.traits & traits.PRICE or is_a_price_label(price.context.before.text)
    return is_in_a_sentence and not is_marked_as_price and price.score < CONVINCING + 1 and len(box.layout.pieces) > 10


def _is_one_of_a_list(box: BuyBox, price: Candidate) -> bool:
    """It follows a link to another page in a box of their own, or it and its like each have a name of their own."""
    layout, piece = box.layout, price.amount.first
    if piece <= box.anchor + 1:
        return False
    is_boxed = layout.join(piece - 1, piece).depth > box.surroundings.shared_depth(piece)
    if is_boxed and layout.join(piece - 1, piece).tag == "li" and box.surroundings.leads_away(piece - 1):
        return True
    labels = {one.context.before.text for one in _alike(box, price) if one.role == Role.PLAIN}
    return sum(label[:1].isalpha() and not NO_PRODUCTS_NAME.search(label) for label in labels) > 1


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
        box.notice is not None,
    )
    return sum(signs) >= 2 or bool(shown["price"])


def _has_peers(box: BuyBox) -> bool:
    """Several prices that each have a buy button of their own are a shelf, even with no links."""
    shown = [one for one in box.prices if not one.is_hidden and not _VARIANT.fullmatch(one.context.before.text)]
    shelves = set()
    for button in box.buttons:
        if holders := [(box.layout.join(button.piece, one.amount.first), one) for one in shown]:
            holder, nearest = max(holders, key=lambda pair: pair[0].depth)
            if holder.depth > box.surroundings.shared_depth(button.piece):
                if holder.parent and holder.parent.tag == "li":
                    holder = holder.parent
                shelves.add((holder.parent, holder, nearest))
    best_parents = [parent for parent, _, nearest in shelves if nearest is box.best]
    rows = ({holder for parent, holder, _ in shelves if parent is best} for best in best_parents)
    return any(len(row) >= MIN_CARDS or (len(row) == 2 and all(map(_has_picture_and_name, row))) for row in rows)


def _has_picture_and_name(shelf: Box) -> bool:
    return bool(shelf.node.css_first("img") and shelf.node.css_first("h2, h3, h4"))


def _has_many_alike(box: BuyBox) -> bool:
    """Whether the best price has the same tags and classes as several others, as in a grid or a table of plans."""
    if box.best is None:
        return False
    alike = [one for one in _alike(box, box.best) if not _VARIANT.fullmatch(one.context.before.text)]
    rivals = [one for one in alike if one.value != box.best.value]
    if len({one.value for one in rivals}) < MIN_CARDS - 1 or box.best.score - max(one.score for one in rivals) > 2:
        return False
    return bool(box.best.context.traits & traits.PRICE) or len(alike) > 4


def _alike(box: BuyBox, price: Candidate) -> list[Candidate]:
    own = template_of(box.layout, price.amount)
    return [one for one in box.prices if template_of(box.layout, one.amount) == own]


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
