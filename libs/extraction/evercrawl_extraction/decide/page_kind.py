"""Whether a page is a product's own. Listings, articles and carts hold prices too."""

import re
from collections import Counter
from typing import Any

from evercrawl_core.web.product_names import likeness, words_of
from evercrawl_extraction.decide.price import PriceChoice
from evercrawl_extraction.decide.price_options import scaled
from evercrawl_extraction.decide.ranker import Option, Ranker
from evercrawl_extraction.decide.stock import GONE
from evercrawl_extraction.document import path_of
from evercrawl_extraction.findings import Variant
from evercrawl_extraction.languages.lexicon import said
from evercrawl_extraction.languages.terms import MEASURES, Term
from evercrawl_extraction.visible import traits
from evercrawl_extraction.visible.buy_box import BuyBox
from evercrawl_extraction.visible.candidates import Candidate
from evercrawl_extraction.visible.roles import PAYABLE, Role
from evercrawl_extraction.visible.surroundings import PRODUCT_PATH

MIN_CARDS = 3
SURE = 0.6  # the chance that it takes where no product is declared: a false offer is worse than a missing one
_EDITORIAL = re.compile(r".*(?:article|posting)|qapage|review|recipe|howto")
_COLLECTIONS = {"collectionpage", "searchresultspage", "offercatalog"}
_ADDRESSES = {
    "post": r"(?:^|/)(?:blogs?|news|noticias|magazine?|ratgeber|actualites|threads|\d{4}/\d\d?)/.",
    "tool": r"^(?:[^/]{2,5}/)?(?:cart|basket|checkout|wishlist|search|carrinho|busca|pesquisa|carrito|buscar"
    r"|warenkorb|suche|panier|recherche|catalogsearch/result)(?:\.php|\.aspx)?$",
    "service": r"(?:^|/)(?:shipping|delivery|returns|payment|terms|faq|contact|about|jobs?|careers?)(?:$|[/.-])",
    "home": r"^(?:[a-z]{2}(?:[-_][a-zA-Z]{2})?|index\.\w+|home)?$",
    "product": PRODUCT_PATH.pattern,
    "category": r"(?:^|/)(?:c|cat|[ck]ategor\w+|collections)/[^/]+$",
}
# The first of these features that a page has explains why it has no offer.
_REASONS = {
    "heading_of_a_tool": "its heading is that of a search, a cart or a like page",
    "address_tool": "its address is that of a search or a cart",
    "declared_and_not_mentioned": "its markup describes a product that the page does not mention",
    "address_home": "it is a home page",
    "editorial": "it is an article",
    "looks_like_a_list": "it is a listing of other products",
    "no_heading": "it declares no product, and has no heading that names one",
}


def why_not_its_own(
    box: BuyBox, shown: Variant, price: PriceChoice, declared: Variant | None, types: set[str], ranker: Ranker
) -> str | None:
    """None for a product's own page. `declared` is as the markup has it."""
    features = _of_the_page(box, types) | _of_the_offer(box, shown, price)
    features |= _of_the_markup(box, declared) if declared else {"not_declared": True}
    if price.shown:
        features |= _of_the_price(box, price.shown)
    signs = ("several_cards", "collection", "sorting", "grid", "peers", "named_alike", "after_a_link")
    features["looks_like_a_list"] = any(map(features.get, signs))
    features["sorted_and_not_declared"] = (
        features["sorting"] and not declared and (box.cards > 0 or len(box.candidates) > 2)
    )
    features["stated_gone"] &= not features.get("many_alike")  # or else it is about one of them
    features["declared_in_an_article"] = bool(declared) and features["editorial"]
    if not features["button"]:  # much that a button would outweigh then counts for more
        features |= {f"{name}_without_button": value for name, value in features.items()}
    best = ranker.rank([Option(True, features), Option(False, {})])[0]
    if best.answer and (declared or best.chance >= SURE):
        return None
    return next(
        (_REASONS[name] for name in _REASONS if features.get(name)), "it declares no product, and shows no buy box"
    )


def _of_the_page(box: BuyBox, types: set[str]) -> dict[str, Any]:
    layout, heading, document = box.layout, box.heading, box.layout.document
    path, title = path_of(document.url), said(heading.text if heading else "")
    first = min(
        (one.first for one in (*(one.amount for one in box.candidates), *dict(box.foreign)) if one.first > box.anchor),
        default=0,
    )
    leading = [said(text) for text in layout.pieces[box.anchor + 1 : first][:40] if len(text) < 40]
    found = {f"address_{name}": bool(re.search(pattern, path)) for name, pattern in _ADDRESSES.items()}
    found["address_home"] &= not document.parameters and "unknown.invalid" not in document.url
    printed = {(one.template, one.value) for one in box.candidates if one.role in PAYABLE and not one.is_hidden}
    kind = document.meta.get("og:type", "")
    return found | {
        "": True,
        "editorial": any(map(_EDITORIAL.fullmatch, types)) or kind == "article" or found["address_post"],
        "collection": bool(types & _COLLECTIONS),
        "typed_as_product": "product" in kind and kind != "product.group",
        "no_heading": not heading,
        "no_title": not heading and not document.title,
        "heading_is_the_shops": bool(heading and heading.is_the_shops),
        "heading_of_a_tool": bool(
            (tool := title.opens(Term.SEARCH, Term.CHECKOUT)) and (title.unknown < 8 or tool.end > 12)
        ),
        "heading_of_a_service": title.has(Term.SERVICE, Term.SHIPPING) and title.unknown < 12,
        "says_not_found": any(
            said(text).has(Term.NOT_FOUND) for text in layout.pieces[box.anchor + 1 : box.anchor + 3]
        ),
        "sorting": any(words.opens(Term.SORTING) for words in leading if words.unknown < 15),
        "grid": max(Counter(template for template, _ in printed).values(), default=0) >= 2 * MIN_CARDS,
        "a_card": box.cards > 0,
        "several_cards": box.cards >= MIN_CARDS,
        "cards_come_first": any(amount.first == first for amount, _ in box.foreign),
        "slider": box.cards > 0 and any(node.attrs.get("type") == "range" for node in document.tags["input"]),
    }


def _of_the_offer(box: BuyBox, shown: Variant, price: PriceChoice) -> dict[str, Any]:
    stocks = {one.stock for one in box.statements if one.is_plain}
    buttons = [button.piece for button in box.buttons if not box.surroundings.leads_away(button.piece)]
    return {
        "button": bool(buttons),
        "button_and_price": bool(price.shown)
        and any(abs(button - price.shown.amount.first) < 25 for button in buttons if price.shown),
        "near_button": any(abs(button - box.anchor) < 40 for button in buttons),
        "many_buttons": len(box.buttons) >= MIN_CARDS,
        "buttons_lead_away": bool(box.buttons) and not buttons,
        "stated_gone": not stocks.isdisjoint(GONE) or box.notice is not None,
        "stated_here": bool(stocks.difference(GONE)),
        "on_request": bool(box.on_request),
        "price_withheld": bool(shown["no_price_reason"]) and not price.rival,
        "only_instalments": "instalments" in (shown["no_price_reason"] or ""),
        "price_chance": price.chance if price.shown else 0,
        "labelled_code": bool(shown["sku"]) and shown.evidence["sku"].source == "page",
        "code_in_url": bool(shown["sku"]) and shown.evidence["sku"].source == "url",
    }


def _of_the_markup(box: BuyBox, declared: Variant) -> dict[str, Any]:
    layout, heading, name = box.layout, box.heading, words_of(declared["name"] or "")
    is_named_so = not heading or not name or likeness(declared["name"], heading.text) >= 0.5
    # A template may put one product's markup on every page. But a shell's text says nothing either way.
    text = (
        ""
        if is_named_so or len(layout.text) < 400
        else f"{layout.document.title} {layout.document.url} {layout.text}".casefold()
    )
    return {
        "declared": True,
        "declared_with_nothing_else": len(layout.text) < 200 and not box.foreign,
        "declared_firm_price": bool(declared["price"] and not declared.high_price),
        "declared_range": bool(declared.high_price),
        "declared_code": bool(declared["sku"] or declared["gtin"]),
        "declared_stock": bool(declared["availability"]),
        "declared_under_another_name": not is_named_so,
        "declared_price_on_a_card": any(amount.value == declared["price"] for amount, _ in box.foreign),
        "declared_and_not_mentioned": bool(text) and 2 * sum(word in text for word in name) < len(name),
    }


def _of_the_price(box: BuyBox, price: Candidate) -> dict[str, Any]:
    layout, piece, before = box.layout, price.amount.first, price.context.before
    shared = box.surroundings.shared_depth(piece)
    alike = [one for one in box.candidates if one.template == price.template and one.role in PAYABLE]
    named = [one for one in alike if any(map(str.isalpha, one.context.before.text)) and not _is_a_variant(one)]
    above = (
        outer
        for n in range(max(piece - 3, box.anchor + 1), piece)
        if said(layout.pieces[n]).unknown
        for outer in layout.box(n).up_to(shared)
    )
    return {
        "price": True,
        "price_distance": scaled(abs(piece - box.anchor)),
        "price_class": bool(price.context.traits & traits.PRICE or before.said.closes(Term.PRICE, Term.NOW)),
        "price_from_above_cards": price.role == Role.FROM and box.cards >= MIN_CARDS,
        "price_from": price.role == Role.FROM,
        "price_among_words": scaled(
            sum(side.said.unknown for side in (before, price.context.after) if side.is_on_its_line) / 2
        ),
        "price_beside_a_link_away": any(
            box.surroundings.leads_away(n) and layout.join(n, piece).depth > shared for n in box.around(piece, 0, 3)
        )
        and not box.buttons,
        "price_labelled_otherwise": before.is_on_its_line and before.text.endswith(":") and not before.said.hits,
        "price_in_a_sentence": before.is_on_its_line
        and before.said.unknown > 20
        and not price.context.traits & traits.PRICE,
        "price_within_chrome": bool(price.around & traits.CHROME),
        "price_under_a_subheading": any(outer.tag in ("h2", "h3", "h4") for outer in above),
        "after_a_link": piece > box.anchor + 1
        and box.surroundings.leads_away(piece - 1)
        and layout.join(piece - 1, piece).depth > shared,
        "named_alike": len(named) > 1,
        "many_alike": len({one.value for one in alike if not _is_a_variant(one)}) >= MIN_CARDS,
        "peers": len(named) > 1
        and sum(
            any(layout.join(one.amount.first, button.piece).depth > shared for button in box.buttons) for one in named
        )
        > 1
        and len(box.buttons) > 1,
    }


def _is_a_variant(one: Candidate) -> bool:
    words = one.context.before.said
    is_labelled = words.has(Term.PRICE, Term.NOW, Term.WITH_TAX, Term.ONE_TIME) or one.context.before.text.endswith(
        (":", "：")
    )
    return is_labelled or (
        words.has(*MEASURES, Term.PIECES, Term.SIZE, Term.NEW, Term.USED, Term.REFURBISHED) and words.unknown < 4
    )
