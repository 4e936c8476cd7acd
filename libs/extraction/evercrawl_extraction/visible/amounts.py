"""Finds the amounts of money in a page's text, also where tags part the sign, the whole and the cents."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from evercrawl_core.contracts.cuts import Cut
from evercrawl_extraction.languages.lexicon import UNSPACED, said
from evercrawl_extraction.languages.signs import MULTIPLIERS, SIGNS, Sign, sign_of
from evercrawl_extraction.languages.terms import Term
from evercrawl_extraction.limits import at_most, note_cut
from evercrawl_extraction.money import AFTER_A_DIGIT, NUMBER, cents_start, currencies_of, read_number
from evercrawl_extraction.visible import traits
from evercrawl_extraction.visible.layout import Layout

MAX_AMOUNTS = 500
MAX_NUMBERS = 50_000
LONGEST_LEADING, LONGEST_TRAILING = 6, 24  # characters of a sign, or of a currency's name
_GAP = re.compile(r"(?:\n?[.,]\n?[-–—]{1,2})?[ \n]?")
_INSIDE_A_WORD = re.compile(rf"(?<=[^\W\d{UNSPACED}])[^\W\d{UNSPACED}]")
_MULTIPLIERS = "|".join(word if len(word) == 1 else f" ?{word}" for word in sorted(MULTIPLIERS, key=len, reverse=True))
_MULTIPLIED = re.compile(rf"({_MULTIPLIERS})(?![a-z])(?:(?<=[{UNSPACED}]) ?({NUMBER})(?=[{UNSPACED}\n]|$))?")
# As NUMBER, but a search skips to a range of characters three times as fast as to a digit of any script.
_NUMBER = re.compile(rf"[0-9\u0660-\U0010ffff](?<=\d){AFTER_A_DIGIT}")
_CENTS = re.compile(r"(\n?[.,]\n?|\n)(\d\d)(?![\d%]|[.,]\d)(?=( ?[^\W\d]+ )?)")
_PARTED_BY_A_MARK = re.compile(r"(?:\n[.,]\n?|[.,]\n)\d")
_OPEN_WHOLE = re.compile(r"(?<![\d.,])((?:\d+[.,](?=\d{3}))*\d+)[ \n]\Z")  # with no cents of its own
_TENTHS = re.compile(r"\n?\.\n?(\d)(?=\n|$|元)")
_THOUSANDS = re.compile(r"(?:\n[.,]\n?\d{3}(?!\d)|[.,]\n\d{3}(?!\d))+(?:[.,]\d\d(?!\d))?")
_LOW_END = re.compile(rf"({NUMBER}) ?[-–~～] ?")
_PENCE = re.compile(r"\n?p\b")
_CENTS_AFTER_SIGN = re.compile(r"(\n?,?)(\d\d)(?![\d%x]|[.,]\d|[ \n]?[€%]| ?[^\W\d])")
_BARE = re.compile(rf"([^\d%]{{0,20}}?)({NUMBER})([.,][-–]?)?( ?[^\d%]{{1,5}})?")
_ENDS = frozenset(sign[-2:] for sign, known in SIGNS.items() if known.may_lead)
_STARTS = frozenset(sign[:3].lower() for sign in SIGNS if len(sign) > 2)
_GOES_ON = re.compile(rf"\n?[.,]\n?[\d–—-]|\n\d\d(?!\d)|\n?p\b|{_MULTIPLIERS}")


@dataclass(slots=True, eq=False)
class Amount:
    value: Decimal
    sign: str
    start: int  # in the layout's text
    end: int
    first: int  # pieces
    last: int
    digits: int  # the piece where its number begins, since a sign may be hidden


class _Number(NamedTuple):
    start: int
    end: int
    written: str


def find_amounts(layout: Layout, pieces: range, currency: str | None) -> list[Amount]:
    """Numbers with a currency's sign or code."""
    text, amounts, taken = layout.text, [], 0
    numbers = _NUMBER.finditer(text, layout.starts[pieces.start], layout.starts[pieces.stop])
    for found in at_most(MAX_NUMBERS, numbers, Cut.PAGE):
        if found.start() < taken or not (number := _number_at(layout, *found.span(), taken)):
            continue
        start, end, _ = number
        is_led = _ends_with_a_sign(text[max(start - 3, 0) : start].rstrip(" \n"))
        if not (is_led or _GOES_ON.match(text, end) or _longest_sign(text, end + (text[end : end + 1] in " \n"))):
            continue
        if amount := _amount_at(layout, number, taken, currency):
            amounts += [*_low_end(layout, amount, taken, currency), amount]
            taken = amount.end
            if len(amounts) >= MAX_AMOUNTS:
                note_cut(Cut.PAGE)
                break
    return amounts


def find_bare_amounts(layout: Layout, pieces: range, currency: str | None) -> list[Amount]:
    """Numbers that only a class name or a label makes a price. A style sheet or an icon may supply the sign."""
    amounts: list[Amount] = []
    for piece in pieces:
        if len(layout.pieces[piece]) > 30 or not (found := _BARE.fullmatch(layout.pieces[piece])):
            continue
        box, offset = layout.box(piece), layout.starts[piece]
        if not (number := _number_at(layout, offset + found.start(2), offset + found.end(2), 0)):
            continue
        start, label = number.start, found[1][: max(number.start - offset, 0)]
        is_labelled = said(label).is_just(Term.PRICE, Term.NOW) and label.rstrip().endswith((":", "："))
        is_marked = is_labelled or (found[3] or "").endswith(("-", "–"))
        sign = ("" if is_labelled else label) + (found[4] or "")  # of a currency that is not known
        if len(sign) > 5 or said(sign).hits or "(" in sign or (amounts and start < amounts[-1].end):
            continue
        if is_marked or (box.traits if sign else box.traits_below(box.depth - 2)) & traits.PRICE:
            written, end = _with_cents(layout, number.written, number.end)
            is_a_count = len(written) <= (3 if sign else 1) and not is_marked  # a quantity, or stars
            if not is_a_count and (value := read_number(written, currency)):
                amounts.append(Amount(value, "", start, end, piece, layout.piece_at(end - 1), piece))
    return amounts


def _number_at(layout: Layout, start: int, end: int, taken: int) -> _Number | None:
    """With the zero that ".99" leaves out. None for what may be the cents of the number before it."""
    text = layout.text
    lead = cents_start(text, start, end) if text[max(start - 2, 0) : start].rstrip("\n")[-1:] in (".", ",") else None
    if lead is None or (taken and lead <= taken):  # "5 €.10 left"
        return _Number(start, end, text[start:end])
    whole = _OPEN_WHOLE.search(text, max(lead - 20, 0), lead) if text[lead] in ".," else None
    if whole and not (
        _is_in_a_heading(layout, whole.start()) and _ends_a_line_of_words(layout, whole[1], whole.end(1))
    ):
        return None
    return _Number(lead, end, f"0.{text[start:end]}")


def _amount_at(layout: Layout, number: _Number, taken: int, currency: str | None) -> Amount | None:
    text, (start, end, written) = layout.text, number
    sign = _sign_before(layout, number, taken)
    if sign:
        start = text.rindex(sign, 0, start)
        if " " in written and sign[-1] in "$£" and "," not in written:
            written = written.partition(" ")[0]  # "$5 100 sheets"
            end = number.start + len(written)
    elif start and (text[start - 1].isascii() and text[start - 1].isalpha()):
        return None
    elif (
        written[2:3] == " "
        and text[start - 1 : start] == " "
        and said(text[max(start - 12, 0) : start]).closes(Term.SIZE)
    ):
        written = written.partition(" ")[2]  # "Größe 42 129,00 €"
        start = end - len(written)
    written, end = _with_multipliers(text, *_with_cents(layout, written, end))
    if text[end : end + 1] == "%":
        return None
    at, trailing = _sign_after(layout, start, end)
    stop = at + len(trailing)
    if trailing and not sign:
        cents = _CENTS_AFTER_SIGN.match(text, stop) if written.isdigit() and trailing == "€" else None
        if cents and _stands_apart(layout, written, end, at):
            cents = None
        if cents and (cents[1] != "\n" or _is_raised(layout, cents.start(2))):
            sign, written, end = trailing, f"{written},{cents[2]}", cents.end()
        elif not _leads_the_next(layout, written, end, at, stop):
            sign, end = trailing, stop
    elif trailing and trailing[0].isalpha() and trailing != sign and currencies_of(trailing) & currencies_of(sign):
        sign, end = trailing if len(currencies_of(trailing)) == 1 else sign, stop  # "$20 CAD" or "¥20元"
    if not sign:
        return _pence(layout, written, start, end)
    possible = currencies_of(sign)
    value = read_number(written, min(possible) if len(possible) == 1 else currency)
    first, last, digits = map(layout.piece_at, (start, end - 1, number.start))
    return Amount(value, sign.replace("\n", ""), start, end, first, last, digits) if value else None


def _ends_with_a_sign(text: str) -> bool:
    return text[-2:] in _ENDS or (text[-1:] in _ENDS and not _INSIDE_A_WORD.match(text, len(text) - 1))


def _longest_sign(text: str, at: int) -> int:
    """The length of the longest that may begin there, as a quick test."""
    head = text[at : at + 4].replace(" ", "")
    if head[:3].lower() in _STARTS:
        return LONGEST_TRAILING
    return 2 * ((head[:1] in SIGNS and not _INSIDE_A_WORD.match(text, at + 1)) or head[:2] in SIGNS)


def _sign_before(layout: Layout, number: _Number, taken: int) -> str:
    text, start = layout.text, number.start
    stop = start - (text[start - 1 : start] in (" ", "\n"))
    for at in (
        range(max(stop - LONGEST_LEADING, taken), stop) if _ends_with_a_sign(text[max(stop - 2, 0) : stop]) else ()
    ):
        written = text[at:stop]
        sign = None if written[0].isspace() or _INSIDE_A_WORD.match(text, at) else sign_of(written)
        is_a_size = written[1:2] == " " or (written[1:2] == "\n" and not _is_in_a_price_box(layout, at))  # "S $20"
        if sign and sign.may_lead and not is_a_size:
            is_money = re.search(r"[ ,]\d{3}$|[.,]\d\d$", number.written)
            if _is_credible(layout, sign, at, number.end) or (is_money and (len(written) > 2 or written == "R")):
                return written
    return ""


def _sign_after(layout: Layout, start: int, end: int) -> tuple[int, str]:
    """Where it begins, and its text."""
    text = layout.text
    at = gap.end() if (gap := _GAP.match(text, end)) else end
    rest = text[at : at + _longest_sign(text, at)].partition("\n")[0]
    for written in (rest[:length] for length in range(len(rest), 0, -1) if rest[length - 1] != " "):
        sign, stop = sign_of(written), at + len(written)
        if sign and sign.may_trail and not _INSIDE_A_WORD.match(text, stop) and _is_credible(layout, sign, start, stop):
            return at, written
    return at, ""


def _is_credible(layout: Layout, sign: Sign, start: int, end: int) -> bool:
    is_alone = layout.text[start - 1 : start] in "\n" and layout.text[end : end + 1] in "\n"
    return not sign.is_weak or (is_alone and _is_in_a_price_box(layout, start))


def _with_multipliers(text: str, written: str, end: int) -> tuple[str, int]:
    """As in "12万8,000" or "1,5 juta"."""
    total, rest = Decimal(0), written
    while rest and (found := _MULTIPLIED.match(text, end)):
        total += (read_number(rest) or 0) * MULTIPLIERS[found[1].strip()]
        rest, end = found[2], found.end()
    return (f"{total + (read_number(rest or '0') or 0):.0f}" if total else written), end


def _low_end(layout: Layout, high: Amount, taken: int, currency: str | None) -> list[Amount]:
    """Of a range that writes its sign once, as in "15,00 - 25,00 €"."""
    start = layout.starts[high.first]
    found = _LOW_END.fullmatch(layout.text, start, high.start) if taken <= start and high.start - start < 20 else None
    value = read_number(found[1], currency) if found and layout.text[high.start].isdigit() else None
    if found and value and high.value / 20 < value < high.value and value.same_quantum(high.value):
        return [Amount(value, high.sign, start, found.end(1), high.first, high.first, high.first)]
    return []


def _pence(layout: Layout, written: str, start: int, end: int) -> Amount | None:
    """Only where the page has pounds too, or the amount stands alone in a price's box: "24p" is also a frame rate."""
    found = _PENCE.match(layout.text, end) if re.fullmatch(r"[1-9]\d?(\.\d\d?)?", written) else None
    piece = layout.piece_at(start)
    if not found or layout.text[start - 1 : start] not in ("", "\n", "(", " "):
        return None
    is_alone = layout.starts[piece] == start and layout.text[found.end() : found.end() + 1] in ("", "\n")
    has_pounds = "£" in layout.text[max(start - 200, 0) : end + 200]
    is_for_a_unit = re.match(r" ?(?:/|per |each)", layout.text[found.end() : found.end() + 6])
    if (is_alone and _is_in_a_price_box(layout, start)) or (has_pounds and (is_alone or is_for_a_unit)):
        return Amount(Decimal(written).scaleb(-2), "£", start, found.end(), piece, layout.piece_at(end), piece)
    return None


def _is_in_a_price_box(layout: Layout, offset: int) -> bool:
    return bool(layout.box(layout.piece_at(offset)).traits & traits.PRICE)


def _is_in_a_heading(layout: Layout, offset: int) -> bool:
    return any(box.tag in ("h1", "h2", "h3") for box in layout.box(layout.piece_at(offset)).up_to(0))


def _with_cents(layout: Layout, written: str, end: int) -> tuple[str, int]:
    if _PARTED_BY_A_MARK.match(layout.text, end) and _ends_a_line_of_words(layout, written, end):
        return written, end
    if len(written) <= 3 and written.isdigit() and (groups := _THOUSANDS.match(layout.text, end)):
        written, end = written + groups[0].replace("\n", ""), groups.end()
    cents = None if re.search(r"[.,]\d\d?$", written) else _CENTS.match(layout.text, end)
    if cents and cents[3] and not (cents[1].endswith((".", ",")) and sign_of(cents[3].strip())):
        cents = None  # "$19" and "12 left"
    if cents and cents[1] == "\n" and _stands_apart(layout, written, end, cents.start(2)):
        cents = None
    if cents and (cents[1] != "\n" or _is_raised(layout, cents.start(2))):
        return f"{written}{',' if '.' in written else '.'}{cents[2]}", cents.end()
    tenths = _TENTHS.match(layout.text, end) if written.isdigit() else None
    return (f"{written}.{tenths[1]}", tenths.end()) if tenths else (written, end)


def _ends_a_line_of_words(layout: Layout, written: str, end: int) -> bool:
    """Whether the next line is none of its cents, as with "Made since 1985." above "99 €"."""
    piece = layout.piece_at(end - 1)
    words, following = layout.text[layout.starts[piece] : end - len(written)].strip(), layout.starts[piece + 1]
    if following - end > 2 or not any(map(str.isalpha, words)) or sign_of(words):
        return False
    last = piece + (layout.pieces[piece + 1 : piece + 2] in (["."], [","]))  # a full stop may be a piece of its own
    if last + 1 == len(layout.pieces) or not any(map(layout.breaks_after, {piece, last})):
        return False
    is_labelled = said(words).closes(Term.PRICE, Term.NOW, Term.FROM, Term.WAS, Term.REGULAR)
    return not is_labelled and not _is_in_a_price_box(layout, end - 1)


def _stands_apart(layout: Layout, written: str, end: int, next_start: int) -> bool:
    """Whether a number belongs to another box than what could be its cents, as in "iPhone 15" above "€25"."""
    piece, following = layout.piece_at(end - 1), layout.piece_at(next_start)
    if piece == following:
        return False
    shared = layout.join(piece, following)
    theirs = layout.box(following).traits_below(shared.depth)
    if theirs & traits.CENTS and not layout.breaks_after(piece):
        return False
    if (layout.box(piece).traits_below(shared.depth) | shared.traits) & traits.PRICE:
        return False
    if theirs & traits.PRICE:
        return True
    is_bare = layout.pieces[piece] == written and len(layout.extent(piece, shared, 4)) <= 3
    return not is_bare and (layout.breaks_after(piece) or layout.box(following).tag in ("td", "dd"))


def _is_raised(layout: Layout, offset: int) -> bool:
    """Whether two digits that follow an amount with no separator are its cents."""
    piece = layout.piece_at(offset)
    box, shared = layout.box(piece), layout.join(piece - 1, piece)
    if box.traits_below(shared.depth) & traits.CENTS:
        return True
    is_close = box.depth - shared.depth <= 1 and box.is_inline and len(layout.pieces[piece]) <= 4
    pieces = [layout.pieces[n] for n in layout.extent(piece, shared, 4)]
    is_in_three_parts = sum(not text.startswith("/") for text in pieces) == 3 and any(map(sign_of, pieces))
    return is_close and (is_in_three_parts or (bool(shared.traits & traits.PRICE) and len(pieces) <= 4))


def _leads_the_next(layout: Layout, written: str, end: int, start: int, stop: int) -> bool:
    """Whether a sign between two numbers belongs to the second, as in "4.5 € 19,99"."""
    text = layout.text
    point = r"(?:[-–—]?[.,])?" if text[start - 1] == "\n" or text[stop - 1] in "$£" else ""  # "$.99"
    own_sign = rf"[ \n]?%|[ \n]?{re.escape(text[start:stop])}(?![ \n]?\d)"
    following = re.compile(rf"([ \n]?)({point}{NUMBER})({own_sign})?").match(text, stop)
    if not following or following[3] or not (sign := sign_of(text[start:stop])) or not sign.may_lead:
        return False
    gap_before, gap_after = ({"": 0, " ": 1}.get(gap[-1:], 2) for gap in (text[end:start].lstrip(",.-–"), following[1]))
    if gap_before == gap_after == 2:
        piece = layout.piece_at(start)
        gap_before, gap_after = -layout.join(piece - 1, piece).depth, -layout.join(piece, piece + 1).depth
    if gap_before != gap_after:
        return gap_after < gap_before
    return not re.search(r"[.,]\d\d$", written)
