"""The codes and like facts that a page states beside a label."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from evercrawl_extraction.languages.lexicon import opens_with, said
from evercrawl_extraction.languages.terms import Term
from evercrawl_extraction.values import clean_code, clean_condition, clean_gtin, clean_text
from evercrawl_extraction.visible import traits
from evercrawl_extraction.visible.buy_box import CLOSE, BuyBox

MAX_LOOKS = 30
MAX_LINE = 79
_FACTS = (Term.SKU, Term.GTIN, Term.MPN, Term.BRAND, Term.SELLER, Term.CONDITION)
_may_be_a_label = opens_with(*_FACTS)
_AFTER_A_LABEL = re.compile(r"(?:-?1[0-4]\b)?[ .°º]*([:：#]?)[ #]*")
_CODE = re.compile(
    r"[#(\[]?([A-Za-z0-9][\w./-]{0,40}[A-Za-z0-9](?: [A-Z\d]{1,4}){0,2}|\d+(?: \d{3})*)"
    r"[)\]〉】）]?(?: [|·–-].*| \(.*|[.,])?",
    re.ASCII,
)
_ANY_LABEL = re.compile(r"(?:([^\d:：#]{2,30})[:：#] ?)?(\S{4,30})")


class Labelled(NamedTuple):
    term: Term | None  # None under a label that is not known
    value: str
    label: str
    piece: int


def as_code(text: str) -> str | None:
    found = _CODE.fullmatch(text)
    return clean_code(found[1]) if found and (not found[1].isalpha() or found[1].isupper()) else None


def labelled_values(box: BuyBox) -> list[Labelled]:
    """From the heading down, and then above it."""
    layout, found = box.layout, []
    starts = layout.short_pieces(box.around(box.anchor, 30, len(layout.pieces)), MAX_LINE, _may_be_a_label)
    for piece in sorted(starts, key=lambda piece: (piece < box.anchor, abs(piece - box.anchor))):
        if one := _labelled(box, piece):
            found.append(one)
            if len(found) == MAX_LOOKS:
                break
    return [one for one in found if _is_the_products(box, one)]


def unlabelled_codes(box: BuyBox) -> Iterator[Labelled]:
    """Near the heading, under any label or in a box whose class calls it a code."""
    layout = box.layout
    for piece in box.around(box.anchor, 10, CLOSE):
        found = _ANY_LABEL.fullmatch(layout.pieces[piece]) if len(layout.pieces[piece]) <= 60 else None
        if found and not found[2].isalpha() and (code := as_code(found[2])) and any(map(str.isdigit, code)):
            above, inner = layout.pieces[piece - 1] if piece else "", layout.box(piece)
            label = found[1] or (above if above.endswith((":", "：", "#")) and len(above) <= 30 else "")
            one = Labelled(None, code, label, piece)
            if (label or inner.traits_below(inner.depth - 2) & traits.CODE) and _is_the_products(box, one):
                yield one


def _labelled(box: BuyBox, piece: int) -> Labelled | None:
    text = box.layout.pieces[piece]
    label = said(text).opens(*_FACTS)
    gap = label and _AFTER_A_LABEL.match(text, label.end)
    if not label or not gap:
        return None
    name, rest = text[label.start : label.end], text[gap.end() :]
    needs_a_colon = label.term in (Term.BRAND, Term.CONDITION) or (label.term == Term.SELLER and " " not in name)
    if needs_a_colon and not gap[1] and (rest or box.layout.box(piece).tag not in ("th", "td", "dt")):
        return None
    following = (one.strip(":：# ") for one in box.layout.pieces[piece + 1 : piece + 3])
    clean = {Term.SKU: as_code, Term.MPN: as_code, Term.GTIN: clean_gtin, Term.CONDITION: clean_condition}
    value = clean.get(label.term, _as_name)(rest or next(filter(None, following), ""))
    return Labelled(label.term, value, name, piece) if value else None


def _as_name(text: str) -> str | None:
    return clean_text(text.rstrip(".")) if len(text) <= 50 and not text.endswith(":") else None


def _is_the_products(box: BuyBox, one: Labelled) -> bool:
    is_hidden = one.term in (Term.SELLER, Term.CONDITION) and box.surroundings.traits(one.piece) & traits.HIDDEN
    return not is_hidden and not box.surroundings.why_foreign(one.piece, is_button=True)
