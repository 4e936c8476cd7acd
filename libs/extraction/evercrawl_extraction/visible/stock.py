"""The buy buttons near the product, and what the page says of its stock."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from evercrawl_core.contracts.records.offers import Availability
from evercrawl_extraction.languages.lexicon import Said, opens_with, said
from evercrawl_extraction.languages.terms import Term
from evercrawl_extraction.visible import traits
from evercrawl_extraction.visible.button_labels import says_buy
from evercrawl_extraction.visible.layout import Layout
from evercrawl_extraction.visible.surroundings import Surroundings

MAX_BUTTON_TEXT = 45
MAX_STATEMENT = 110
MAX_LOOKS = 12
MAX_CONTROLS = 100
_may_say_buy = opens_with(Term.ADD_TO_CART, Term.BUY)
_DATE = re.compile(r"\d\d?[./-] ?\d\d?[./-]|\d\d?\.\d\d?$|\d\d?\.? [^\W\d]+ 20\d\d")
_STOCKS = (Term.DISCONTINUED, Term.OUT_OF_STOCK, Term.BACKORDER, Term.PREORDER, Term.IN_STOCK)


@dataclass(frozen=True, slots=True)
class Button:
    piece: int
    is_usable: bool
    is_worded: bool  # and not known by its class or name alone


@dataclass(frozen=True, slots=True)
class Statement:
    stock: Availability
    piece: int
    words: Said

    @property
    def is_plain(self) -> bool:
        """It says little else. "Available" is also a word of many sentences that are not about stock."""
        return not self.words.has(Term.ASIDE) and self.words.unknown <= (
            8 if self.stock == Availability.IN_STOCK else 30
        )


def find_buttons(layout: Layout, surroundings: Surroundings, pieces: range) -> list[Button]:
    texts, short = layout.pieces, layout.short_pieces(pieces, MAX_BUTTON_TEXT, _may_say_buy)
    # Tags may part a button's words.
    worded = [n for n in short if says_buy(texts[n]) or (len(texts[n]) < 15 and says_buy(" ".join(texts[n : n + 2])))]
    for found in (worded, _unknown_buttons(layout, pieces)):
        own = [
            Button(piece, not surroundings.traits(piece) & (traits.HIDDEN | traits.DISABLED), found is worded)
            for piece, _ in zip(found, range(MAX_LOOKS), strict=False)
            if not surroundings.why_foreign(piece, is_button=True) and not _is_a_title(layout, piece)
        ]
        if own:
            return own
    return []


def stated_stock(layout: Layout, surroundings: Surroundings, pieces: Iterable[int]) -> list[Statement]:
    """Those that are shown, and are not another product's."""
    texts = ((n, said(layout.pieces[n])) for n in pieces if len(layout.pieces[n]) <= MAX_STATEMENT)
    found = [
        Statement(stock, n, words)
        for n, words in texts
        if words.has(*_STOCKS) and (stock := _stock_in(layout.pieces[n]))
    ]
    return [one for one in found[:MAX_LOOKS] if is_shown(surroundings, one.piece)]


def piece_saying(term: Term, layout: Layout, surroundings: Surroundings, pieces: range) -> int | None:
    found = (n for n in pieces if len(layout.pieces[n]) <= MAX_STATEMENT and term in said(layout.pieces[n]).terms)
    return next((n for n in found if is_shown(surroundings, n, is_button=True)), None)


def is_shown(surroundings: Surroundings, piece: int, *, is_button: bool = False) -> bool:
    return not surroundings.traits(piece) & traits.HIDDEN and not surroundings.why_foreign(piece, is_button=is_button)


def stock_in(text: str) -> Availability | None:
    return _stock_in(text) or (Availability.IN_STOCK if says_buy(text) else None)


def _stock_in(text: str) -> Availability | None:
    words = said(text)
    hit = next((hit for term in _STOCKS for hit in words.hits if hit.term == term), None)
    if hit and hit.term == Term.IN_STOCK:
        rest = text[hit.end :]
        is_dated = said(rest).opens(Term.FROM, Term.REDUCED_FROM) and _DATE.search(rest)
        if (
            is_dated
            or words.opens(Term.LATER, reach=hit.before)
            or (rest[:1] not in ",.:" and said(rest).opens(Term.LATER))
        ):
            return Availability.BACKORDER
    return Availability(hit.term) if hit else None


def _unknown_buttons(layout: Layout, pieces: range) -> Iterator[int]:
    """Those whose words are in no known language."""
    tags = layout.document.tags
    for node in (*tags["button"][:MAX_CONTROLS], *tags["input"][:MAX_CONTROLS]):
        names = " ".join(filter(None, map(node.attrs.get, ("class", "id", "name"))))[:500]
        piece = layout.first_piece_in(node) if traits.traits_of(names) & traits.CART else None
        if piece is not None and piece in pieces and not said(layout.pieces[piece]).has(*_STOCKS, Term.NOTIFY):
            yield piece


def _is_a_title(layout: Layout, piece: int) -> bool:
    box = layout.box(piece)
    return any(outer.tag in ("h1", "h2", "h3", "th") for outer in box.up_to(box.depth - 2))
