"""Settles whether the shown variant can be bought, between its markup, the page's words and its button."""

from collections.abc import Iterator
from typing import Any

from evercrawl_core.contracts.records.offers import Availability
from evercrawl_extraction.decide.price_options import scaled
from evercrawl_extraction.decide.ranker import Option, Ranker
from evercrawl_extraction.findings import Evidence, Flag, Variant
from evercrawl_extraction.languages.lexicon import said
from evercrawl_extraction.languages.terms import Term
from evercrawl_extraction.visible import traits
from evercrawl_extraction.visible.buy_box import BuyBox
from evercrawl_extraction.visible.candidates import Candidate
from evercrawl_extraction.visible.stock import Statement, is_shown

GONE = (Availability.OUT_OF_STOCK, Availability.DISCONTINUED)
_SIDES: dict[Any, str] = {None: "none", Availability.IN_STOCK: "here", **dict.fromkeys(GONE, "gone")}
Sign = tuple[Availability | None, int | None, dict[str, Any]]  # what it means, its piece, and its own features


def settle_stock(variant: Variant, box: BuyBox, shown: Candidate | None, ranker: Ranker, *, has_siblings: bool) -> None:
    declared, price = variant["availability"], shown.amount.first if shown else None
    if declared in GONE:  # no template says so by default, and a button may be another variant's
        return
    signs = [sign for sign in _signs(box, price) if not (declared and sign[0] == Availability.IN_STOCK)]
    page = {
        "": True,
        "usable_button": any(button.is_usable for button in box.buttons),
        "no_button": not box.buttons,
        "no_price": not variant["price"],
        "variants": has_siblings,
        f"declared_{_SIDES.get(declared, 'later')}": True,
        **{f"stated_{_SIDES.get(one.stock, 'later')}": True for one in box.statements if one.is_plain},
    }
    options: list[Option[Availability | None]] = []
    for stock, piece, own in (*signs, (declared, None, {"declared": bool(declared)})):
        side = _SIDES.get(stock, "later")
        options.append(Option(stock, {f"{side}_{name}": value for name, value in (page | own).items()}, piece))
    best = ranker.rank(options)[0]
    if best.answer and best.answer != declared:
        variant.put(Evidence("page", repr(box.layout.pieces[best.basis])), availability=best.answer)
        if declared and best.answer in GONE:
            variant.flag(Flag.STOCK_DISAGREES)


def _signs(box: BuyBox, price: int | None) -> Iterator[Sign]:
    layout, stated = box.layout, {one.piece for one in box.statements}
    for one in box.statements:
        is_awaited = one.stock == Availability.BACKORDER and one.words.has(Term.IN_STOCK)
        can_be_ordered = any(button.is_usable for button in box.buttons)
        yield (
            Availability.OUT_OF_STOCK if is_awaited and not can_be_ordered else one.stock,
            one.piece,
            _of_a_statement(one, box) | _of_a_place(one.piece, box, price),
        )
    if usable := next((one for one in box.buttons if one.is_usable), None):
        yield Availability.IN_STOCK, usable.piece, {"button": True}
    elif disabled := next((one for one in box.buttons if is_shown(box.surroundings, one.piece, is_button=True)), None):
        yield Availability.OUT_OF_STOCK, disabled.piece, {"button": True}
    if box.notice is not None:
        yield Availability.OUT_OF_STOCK, box.notice, {"notice": True} | _of_a_place(box.notice, box, price)
    if not stated and not any(one.is_worded for one in box.buttons):  # the words are unknown, but a class may tell
        for piece in box.around(box.anchor if price is None else price, 6, 15):
            inner = layout.box(piece)
            if inner.traits_below(inner.depth - 2) & traits.GONE and is_shown(box.surroundings, piece):
                yield Availability.OUT_OF_STOCK, piece, {"class": True} | _of_a_place(piece, box, price)
                break


def _of_a_statement(one: Statement, box: BuyBox) -> dict[str, Any]:
    layout, words = box.layout, one.words
    sentence = said(layout.pieces[one.piece].partition(". ")[0])
    return {
        "statement": True,
        "plain_statement": one.is_plain,
        "opens": bool(words.opens(Term(one.stock), Term.LATER)),
        "unknown_words": scaled(sentence.unknown / 2),
        "aside": sentence.has(Term.ASIDE, Term.NOTIFY, Term.SHIPPING),
        "labelled": words.has(Term.STOCK) or said(layout.pieces[one.piece - 1][:40]).is_just(Term.STOCK),
        "one_of_several": sum(other.stock == one.stock for other in box.statements) > 2,
    }


def _of_a_place(piece: int, box: BuyBox, price: int | None) -> dict[str, Any]:
    layout, inner = box.layout, box.layout.box(piece)
    close = inner.traits_below(max(inner.depth - 3, box.surroundings.shared_depth(piece)))
    centres = (box.anchor, *(button.piece for button in box.buttons), *([] if price is None else [price]))
    follows_a_size = (
        piece > 0 and len(layout.pieces[piece - 1]) <= 5 and layout.join(piece - 1, piece).tag in ("li", "button", "tr")
    )
    return {
        "distance": scaled(min(abs(piece - centre) for centre in centres)),
        "above_heading": piece < box.anchor,
        "in_an_option": bool(follows_a_size or close & traits.CHOICE),
        "on_a_button": any(outer.tag in ("button", "input") for outer in inner.up_to(inner.depth - 3)),
        "class_stock": bool(close & (traits.STOCK | traits.GONE)),
        "within_chrome": bool(box.surroundings.traits(piece) & traits.CHROME),
    }
