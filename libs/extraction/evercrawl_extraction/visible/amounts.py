"""Finds the amounts of money in a page's text, also where tags part the sign, the whole and the cents."""

import re
from dataclasses import dataclass
from decimal import Decimal

from evercrawl_core.contracts.cuts import Cut
from evercrawl_core.web.currencies import CURRENCIES
from evercrawl_extraction.limits import at_most, note_cut
from evercrawl_extraction.money import AFTER_A_DIGIT, NUMBER, SIGNS, currencies_of, read_number
from evercrawl_extraction.visible import traits
from evercrawl_extraction.visible.layout import Layout

MAX_AMOUNTS = 500
MAX_NUMBERS = 50_000
# Codes that are also words, or units and the like, would make amounts of sizes and model names.
_CODES = CURRENCIES - {"ALL", "AMD", "BAM", "BOB", "CUP", "GEL", "MOP", "PHP", "SOS", "TOP", "TRY", "SSP", "MAD", "PEN"}
_ONLY_AFTER = {"元", "円", "원", ":-", "đ", "Ft", "TL", "р.", "reais", "euro", "euros", "美元", "欧元", "港元", "日元"}
_ONLY_BEFORE = {"R", "RM", "S/", "S/.", "Rp", "Rp.", "Rs", "Rs.", "Fr.", "Gs", "Gs."}
_TOKEN = (
    r"(?:[A-Z]{1,3}|Mex)[ \n]?[$¥]|\$ ?(?:CA|US)\b|[$＄]|â[‚\x82]¬|Â£|U\$S|S/\.?|:-|人民币|[美欧港日]?元|[円원]"
    r"|[A-Za-zА-яłčđ]+\.?|[^\w\s]"
)
_SIGN_BEFORE = re.compile(rf"(?<![A-Za-z])({_TOKEN})[ \n]?$")
_SIGN_AFTER = re.compile(rf"(?:\n?[.,]\n?[-–—]{{1,2}})?[ \n]?({_TOKEN})")
# As NUMBER, but a search skips to a range of characters three times as fast as to a digit of any script.
_NUMBER = re.compile(rf"[0-9\u0660-\U0010ffff](?<=\d){AFTER_A_DIGIT}")
_CENTS = re.compile(r"(\n?[.,]\n?|\n)(\d\d)(?![\d%]|[.,]\d| ?[^\W\d]+ )")
_TENTHS = re.compile(r"\n?\.\n?(\d)(?=\n|$|元)")
_THOUSANDS = re.compile(r"(?:\n[.,]\n?\d{3}(?!\d)|[.,]\n\d{3}(?!\d))+(?:[.,]\d\d(?!\d))?")
_LOW_END = re.compile(rf"({NUMBER}) ?[-–~～] ?")
_SIZE = re.compile(r"\b(?:size|grö(?:ß|ss)e|gr\.|taille|talla|taglia|tamanho|maat|rozmiar|размер):? $", re.IGNORECASE)
_PENCE = re.compile(r"\n?p\b")
_CENTS_AFTER_SIGN = re.compile(r"(\n?,?)(\d\d)(?![\d%x]|[.,]\d|[ \n]?[€%]| ?[^\W\d])")
_BARE = re.compile(
    rf"(?:(?i:price|pre[cç]o|precio|preis|prix|prezzo|[价價]格|售[价價]) ?[:：] ?)?({NUMBER})(?:[.,][-–]?)?"
)
_LAST_OF_A_SIGN = frozenset(sign[-1] for sign in (*SIGNS, *_CODES))
_FIRST_OF_A_SIGN = frozenset(sign[0] for sign in (*SIGNS, *_CODES, ",", ".", "p"))


@dataclass(slots=True, eq=False)
class Amount:
    value: Decimal
    sign: str
    start: int  # in the layout's text
    end: int
    first: int  # pieces
    last: int


def find_amounts(layout: Layout, pieces: range, currency: str | None) -> list[Amount]:
    """Numbers with a currency's sign or code."""
    text, amounts, taken = layout.text, [], 0
    numbers = _NUMBER.finditer(text, layout.starts[pieces.start], layout.starts[pieces.stop])
    for number in at_most(MAX_NUMBERS, numbers, Cut.PAGE):
        start, end = number.span()
        if start < taken:
            continue
        is_signed = not _LAST_OF_A_SIGN.isdisjoint(text[max(start - 2, 0) : start])
        if not is_signed and _FIRST_OF_A_SIGN.isdisjoint(text[end : end + 2]) and not text[end + 1 : end + 3].isdigit():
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
        box, start = layout.box(piece), layout.starts[piece] + found.start(1)
        is_marked = found.start(1) or found[0].endswith(("-", "–"))
        if (is_marked or box.traits_below(box.depth - 2) & traits.PRICE) and not (amounts and start < amounts[-1].end):
            written, end = _with_cents(layout, found[1], layout.starts[piece] + found.end(1))
            is_a_count = len(written) == 1 and not is_marked  # a quantity, or stars
            if not is_a_count and (value := read_number(written, currency)):
                amounts.append(Amount(value, "", start, end, piece, layout.piece_at(end - 1)))
    return amounts


def _amount_at(layout: Layout, number: re.Match[str], taken: int, currency: str | None) -> Amount | None:
    text, start, written, end = layout.text, number.start(), number[0], number.end()
    before = _SIGN_BEFORE.search(text, max(start - 7, taken), start)
    sign = _sign(before[1], _ONLY_AFTER) if before else ""
    is_alone = before and text[before.start() - 1 : before.start()] in "\n" and text[end : end + 1] in "\n"
    if (
        sign == "R"
        and not (is_alone and _is_in_a_price_box(layout, start))
        and not re.fullmatch(r"\d{1,3}([ ,]\d{3})*[.,]\d\d|\d{1,3}([ ,]\d{3})+", written)
    ):
        sign = ""
    if before and sign:
        start = before.end(1) - len(sign)
        if " " in written and sign[-1] in "$£" and "," not in written:
            written = written.partition(" ")[0]  # "$5 100 sheets"
            end = number.start() + len(written)
    elif start and (text[start - 1].isascii() and text[start - 1].isalpha()):
        return None
    elif written[2:3] == " " and _SIZE.search(text, max(start - 10, 0), start):  # "Größe 42 129,00 €"
        written = written.partition(" ")[2]
        start = end - len(written)
    written, end = _with_cents(layout, written, end)
    if text[end : end + 1] == "%":
        return None
    after = _SIGN_AFTER.match(text, end)
    trailing = _sign(after[1], _ONLY_BEFORE) if after else ""
    if after and trailing and not sign:
        stop = after.start(1) + len(trailing)
        cents = _CENTS_AFTER_SIGN.match(text, stop) if written.isdigit() and trailing == "€" else None
        if cents and _stands_apart(layout, written, end, after.start(1)):
            cents = None
        if cents and (cents[1] != "\n" or _is_raised(layout, cents.start(2))):
            sign, written, end = trailing, f"{written},{cents[2]}", cents.end()
        elif not _leads_the_next(layout, written, end, after.start(1), stop):
            sign, end = trailing, stop
    elif after and trailing == "元":  # "¥20元"
        end = after.end(1)
    elif after and trailing and trailing != sign and currencies_of(trailing) <= currencies_of(sign):  # "$20 CAD"
        sign, end = trailing if len(currencies_of(trailing)) == 1 else sign, after.start(1) + len(trailing)
    if not sign:
        return _pence(layout, written, start, end)
    possible = currencies_of(sign.replace("\n", ""))
    value = read_number(written, next(iter(possible)) if len(possible) == 1 else currency)
    if value and text[end : end + 1] in ("万", "萬"):
        value, end = Decimal(int(value * 10_000)), end + 1
    if value is None or (sign in ("$", "£") and re.match(r"[kKMB]\b| ?(million|billion|bn)\b", text[end : end + 9])):
        return None
    return Amount(value, sign.replace("\n", ""), start, end, layout.piece_at(start), layout.piece_at(end - 1))


def _low_end(layout: Layout, high: Amount, taken: int, currency: str | None) -> list[Amount]:
    """Of a range that writes its sign once, as in "15,00 - 25,00 €"."""
    start = layout.starts[high.first]
    found = _LOW_END.fullmatch(layout.text, start, high.start) if taken <= start and high.start - start < 20 else None
    value = read_number(found[1], currency) if found and layout.text[high.start].isdigit() else None
    if found and value and high.value / 20 < value < high.value and value.same_quantum(high.value):
        return [Amount(value, high.sign, start, found.end(1), high.first, high.first)]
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
        return Amount(Decimal(written).scaleb(-2), "£", start, found.end(), piece, layout.piece_at(end))
    return None


def _is_in_a_price_box(layout: Layout, offset: int) -> bool:
    return bool(layout.box(layout.piece_at(offset)).traits & traits.PRICE)


def _sign(token: str, unfit: set[str]) -> str:
    for sign in (token, token.rstrip(".")):
        joined = sign.replace(" ", "").replace("\n", "")
        if joined not in unfit and (joined in SIGNS or joined.rstrip("$") in _CODES):
            return sign if joined != "R$" or sign == joined or "\n" in sign else "$"
    return token[-1] if token[-1] in "$¥" else ""


def _with_cents(layout: Layout, written: str, end: int) -> tuple[str, int]:
    if len(written) <= 3 and written.isdigit() and (groups := _THOUSANDS.match(layout.text, end)):
        written, end = written + groups[0].replace("\n", ""), groups.end()
    cents = None if re.search(r"[.,]\d\d?$", written) else _CENTS.match(layout.text, end)
    if cents and cents[1] == "\n" and _stands_apart(layout, written, end, cents.start(2)):
        cents = None
    if cents and (cents[1] != "\n" or _is_raised(layout, cents.start(2))):
        return f"{written}{',' if '.' in written else '.'}{cents[2]}", cents.end()
    tenths = _TENTHS.match(layout.text, end) if written.isdigit() else None
    return (f"{written}.{tenths[1]}", tenths.end()) if tenths else (written, end)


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
    is_in_three_parts = sum(not text.startswith("/") for text in pieces) == 3 and not SIGNS.keys().isdisjoint(pieces)
    return is_close and (is_in_three_parts or (bool(shared.traits & traits.PRICE) and len(pieces) <= 4))


def _leads_the_next(layout: Layout, written: str, end: int, start: int, stop: int) -> bool:
    """Whether a sign between two numbers belongs to the second, as in "4.5 € 19,99"."""
    text = layout.text
    following = re.compile(rf"([ \n]?)({NUMBER})([ \n]?%|[ \n]?{re.escape(text[start:stop])}(?![ \n]?\d))?").match(
        text, stop
    )
    if not following or following[3] or text[start:stop] in _ONLY_AFTER:
        return False
    gap_before, gap_after = ({"": 0, " ": 1}.get(gap[-1:], 2) for gap in (text[end:start].lstrip(",.-–"), following[1]))
    if gap_before == gap_after == 2:
        piece = layout.piece_at(start)
        gap_before, gap_after = -layout.join(piece - 1, piece).depth, -layout.join(piece, piece + 1).depth
    if gap_before != gap_after:
        return gap_after < gap_before
    return not re.search(r"[.,]\d\d$", written)
