"""Finds a product's name that neither an h1 nor the title gives away, above the only buy button or word on stock."""

import re

from evercrawl_core.contracts.records.offers import Availability
from evercrawl_extraction.languages.lexicon import said
from evercrawl_extraction.languages.terms import Term
from evercrawl_extraction.visible import traits
from evercrawl_extraction.visible.layout import Box, Layout
from evercrawl_extraction.visible.stock import find_buttons, stated_stock
from evercrawl_extraction.visible.surroundings import Surroundings

MAX_PIECES = 600  # that are searched for the button
REACH = 40
MAX_NAME = 150
SURE = 5.0  # the emphasis of a heading that a picture's caption repeats
_LARGE = re.compile(r"\b(?:text-[2-6]?xl|h[1-3]|display-\d|fs-[1-3])\b")
_EMPHASIS = {"h1": 4, "h2": 4, "h3": 3.5, "h4": 3, "h5": 2, "big": 2, "b": 1, "strong": 1, "th": 1}


def name_above_the_button(layout: Layout) -> int | None:
    surroundings = Surroundings(layout, range(0))
    pieces = range(min(len(layout.pieces), MAX_PIECES))
    buttons = [button.piece for button in find_buttons(layout, surroundings, pieces)]
    least = 0.0
    if not buttons and len(layout.pieces) < MAX_PIECES:
        stated = [one for one in stated_stock(layout, surroundings, pieces) if one.is_plain]
        buttons = [one.piece for one in stated]
        least = SURE * any(one.stock != Availability.OUT_OF_STOCK for one in stated)  # a filter says "in stock" too
    if not buttons or not all(_is_a_repeat(layout, later, buttons) for later in buttons[1:]):
        return None
    button = buttons[0]
    captions = {(image.attrs.get("alt") or "").strip() for image in layout.document.tags["img"][:200]}
    scores = {}
    for piece in range(max(button - REACH, 0), button):
        if _may_be_a_name(layout, piece, surroundings):
            emphasis = _emphasis(layout.box(piece)) + 2.5 * (layout.pieces[piece] in captions)
            if emphasis > least or (not least and _opens_a_product(layout, piece, button)):
                scores[piece] = emphasis + layout.join(piece, button).depth
    return max(scores, key=scores.__getitem__, default=None)


def _is_a_repeat(layout: Layout, button: int, buttons: list[int]) -> bool:
    """As "buy now" beside "add to cart", or a sticky bar. Another product's button has words of its own."""
    known = {*layout.pieces[max(buttons[0] - REACH, 0) : buttons[0]], *(layout.pieces[one] for one in buttons)}
    beside = layout.extent(button, layout.join(button - 1, button), 2)
    return button - 1 in buttons or all(layout.pieces[one] in known for one in beside if one < button)


def _may_be_a_name(layout: Layout, piece: int, surroundings: Surroundings) -> bool:
    text = layout.pieces[piece]
    if len(text) > MAX_NAME or sum(map(str.isalpha, text)) < 4 or is_a_label(text):
        return False
    return not layout.box(piece).link and not surroundings.traits(piece) & (traits.ELSEWHERE | traits.HIDDEN)


def is_a_label(text: str) -> bool:
    return ":" in text or "：" in text or said(text).has(Term.PRICE, Term.NOW, Term.REGULAR)


def _opens_a_product(layout: Layout, piece: int, button: int) -> bool:
    holder = layout.join(piece, button)
    return "product" in holder.describe() and (piece == 0 or layout.join(piece - 1, piece).depth < holder.depth)


def _emphasis(box: Box) -> float:
    def of(one: Box) -> float:
        is_large = one.tag == "font" and one.node.attrs.get("size") in ("4", "5", "6", "7", "+1", "+2", "+3")
        is_large |= bool(_LARGE.search(one.node.attrs.get("class") or ""))
        return max(_EMPHASIS.get(one.tag, 0), 3 * bool(is_large or one.traits & traits.TITLE))

    return max(map(of, box.up_to(box.depth - 3)))
