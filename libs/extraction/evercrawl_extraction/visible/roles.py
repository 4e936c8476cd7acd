"""What an amount's own words and class names call it: the price, a former price, a saving, and so on."""

import re
from dataclasses import dataclass
from enum import StrEnum

from evercrawl_extraction.languages.lexicon import Hit
from evercrawl_extraction.languages.terms import MEASURES, Term
from evercrawl_extraction.visible import traits
from evercrawl_extraction.visible.amounts import Amount
from evercrawl_extraction.visible.context import Context, Side


class Role(StrEnum):
    PLAIN = "a price"
    EACH = "the price of one piece"
    FROM = "the lowest of several prices"
    WITHOUT_TAX = "a price without tax"
    REGULAR = "a list price"
    FORMER = "a former price"
    STRUCK = "struck out"
    LOWEST = "the lowest price of the last days"
    UNIT = "a unit price"
    CONDITIONAL = "a conditional price"
    TOP_OF_RANGE = "the top of a range"
    SAVING = "a saving"
    SHIPPING = "a cost of shipping"
    THRESHOLD = "a threshold"
    OTHER = "a fee, an extra or an estimate"


PAYABLE = (Role.PLAIN, Role.EACH, Role.FROM)
HIGHER = (Role.REGULAR, Role.FORMER, Role.STRUCK)


@dataclass(frozen=True, slots=True)
class Meaning:
    role: Role
    told_by: str = "line"  # its own; or else a line in its "box", a line "nearby", a "class" or "arithmetic"
    kind: str = ""  # of condition, or the unit
    instalments: int | None = None


_BY_CLASS = {
    traits.LOWEST: Meaning(Role.LOWEST, "class"),
    traits.UNIT: Meaning(Role.UNIT, "class"),
    traits.PIX: Meaning(Role.CONDITIONAL, "class", "pix"),
    traits.INSTALMENT: Meaning(Role.CONDITIONAL, "class", "instalments"),
    traits.MEMBER: Meaning(Role.CONDITIONAL, "class", "member"),
    traits.COUPON: Meaning(Role.CONDITIONAL, "class", "coupon"),
    traits.SUBSCRIPTION: Meaning(Role.CONDITIONAL, "class", "subscription"),
    traits.NO_TAX: Meaning(Role.WITHOUT_TAX, "class"),
    traits.SAVING: Meaning(Role.SAVING, "class"),
    traits.SHIPPING: Meaning(Role.SHIPPING, "class"),
    traits.ADD_ON: Meaning(Role.OTHER, "class"),
    traits.OLD: Meaning(Role.REGULAR, "class"),
}
_CONDITIONS = (Term.PIX, Term.PAYMENT_METHOD, Term.COUPON, Term.MEMBER, Term.SUBSCRIPTION, Term.TRADE_IN)
_UNITS = (*MEASURES, Term.UNIT)
_TIMES_BEFORE = re.compile(r"(?<![\d.,])(\d\d?) ?[x×](?![^\W\d])(\D{0,28})$", re.IGNORECASE)
_COUNT = re.compile(r"(?<![\d.,])\d\d?(?![\d.,]| ?%)")
_DASH = re.compile(r"[-–—~～〜]")
_RANGE_END = re.compile(r"[-–]\d+(?:[.,]\d+)*(?![\d.,]* ?%)|[~～〜]")


def meaning_of(amount: Amount, context: Context, is_struck: bool) -> Meaning:
    before, after = context.before, context.after
    if before.text or after.text:
        found = _part(before, after) or _no_price(before, after)
        found = found or (None if is_struck else _condition(amount, before, after) or _kind_of_price(amount, context))
        if found:
            return found
    if is_struck:
        return Meaning(Role.STRUCK)
    return next((meaning for trait, meaning in _BY_CLASS.items() if context.traits & trait), Meaning(Role.PLAIN))


def label_of(context: Context) -> str:
    before, after = (side.text if side.is_on_its_line else "" for side in (context.before, context.after))
    return f"{before[-50:]} … {after[:50]}".strip(" …,") or f"{context.before.text} {context.after.text}".strip()


def _told(role: Role, side: Side, kind: str = "", instalments: int | None = None) -> Meaning:
    return Meaning(role, "line" if side.is_on_its_line else "box" if side.is_boxed else "nearby", kind, instalments)


def _part(before: Side, after: Side) -> Meaning | None:
    """A part of the price: for a month, or for a kilogram."""
    times, counts = _TIMES_BEFORE.search(before.text), _COUNT.findall(before.text)
    is_multiplied = times and (len(times[2].strip()) <= 3 or before.said.has(Term.PARTS))
    if counts and int(counts[-1]) > 1 and (is_multiplied or before.said.closes(Term.PARTS, reach=4)):
        return _told(Role.CONDITIONAL, before, "instalments", int(counts[-1]))
    if after.text[:1] in "x×" and after.said.opens(Term.PARTS, reach=2) and (count := _COUNT.search(after.text)):
        return _told(Role.CONDITIONAL, after, "instalments", int(count[0]))
    if after.said.opens(Term.MONTHLY) or before.said.closes(Term.MONTHLY, reach=1):
        is_after = after.said.opens(Term.MONTHLY) and not after.text.endswith((":", "："))
        if is_after or not (before.neighbour and before.text.startswith("/")):
            return _told(Role.CONDITIONAL, after if is_after else before, "instalments")
    if (per := after.said.opens(Term.PER)) and (unit := after.said.opens(*_UNITS, reach=per.before + 2)):
        is_a_package = after.said.opens(Term.PIECE, reach=unit.before + 1)  # "per 50 g ball"
        name = after.text[per.end : unit.end].strip()
        if not is_a_package and (unit.before <= 1 or name[0].isdigit()):
            return _told(Role.UNIT, after, name)
    unit, per = before.said.closes(*_UNITS), before.said.closes(Term.PER, reach=2)
    if unit and (before.text.endswith("=") or (per and not (before.neighbour and per.before == 0))):
        return _told(Role.UNIT, before, before.text[per.end if per else 0 : unit.end].strip(" (|"))
    return None


def _no_price(before: Side, after: Side) -> Meaning | None:
    ours, theirs = before.said, after.said
    is_its_own = after.is_on_its_line and not (after.neighbour and len(after.text.split()) < 3)
    if ours.has(Term.LOWEST) or (is_its_own and not after.neighbour and theirs.opens(Term.LOWEST, reach=1)):
        return _told(Role.LOWEST, before if ours.has(Term.LOWEST) else after)
    is_a_range = before.neighbour and ours.is_just(Term.TO)
    if not is_a_range and (
        ours.closes(Term.THRESHOLD) or (ours.has(Term.SHIPPING) and ours.has(Term.FREE) and ours.closes(Term.FROM))
    ):
        return _told(Role.THRESHOLD, before)
    if after.is_on_its_line and theirs.opens(Term.THRESHOLD_AFTER):
        return Meaning(Role.THRESHOLD)
    is_a_badge = re.search(r"\d ?%[^\w(]*$", before.text)  # in "Save 20% $40", the amount is the price
    if ours.closes(Term.SAVING) and not is_a_badge:
        return _told(Role.SAVING, before)
    if is_its_own and theirs.opens(Term.SAVING_AFTER) and not re.match(r"\W*\d|.*[:：]$", after.text):
        return Meaning(Role.SAVING)
    if ours.closes(Term.SHIPPING, reach=1) and not ours.has(Term.FREE, Term.PRICE, Term.NOW):
        return _told(Role.SHIPPING, before)
    is_added = before.text.endswith("+") and not before.text[-2:-1].isdigit() and not before.is_a_control
    if (
        is_its_own
        and theirs.opens(Term.SHIPPING, reach=1)
        and theirs.closes(Term.SHIPPING)
        and not theirs.has(Term.FREE)
    ):
        return Meaning(Role.SHIPPING, "line" if ours.closes(Term.FREE) else "nearby")
    if before.text in ("-", "−", "–", "(-") and not before.neighbour:
        return Meaning(Role.SAVING, "nearby")
    if is_added or ours.closes(Term.FEE) or (ours.is_just(Term.TAX) and not before.neighbour):
        return _told(Role.OTHER, before)
    return Meaning(Role.OTHER) if is_its_own and theirs.opens(Term.FEE_AFTER) else None


def _condition(amount: Amount, before: Side, after: Side) -> Meaning | None:
    goes_on = after.said.opens(Term.WITH)
    found = after.said.opens(*_CONDITIONS, reach=5 if goes_on else 2)
    is_the_next_label = after.neighbour and after.text.endswith((":", "：", "价", "價", "后"))
    if (
        found
        and (after.is_on_its_line or after.is_boxed or goes_on)
        and not is_the_next_label
        and _is_its_own(amount, after)
    ):
        return _told(Role.CONDITIONAL, after, found.term)
    found = before.said.closes(*_CONDITIONS, reach=4)
    if found and (_is_its_own(amount, before) or _is_a_label(before, found)):
        return _told(Role.CONDITIONAL, before, found.term)
    return _told(Role.CONDITIONAL, before, "quantity") if before.said.closes(Term.BULK, reach=2) else None


def _kind_of_price(amount: Amount, context: Context) -> Meaning | None:
    before, after = context.before, context.after
    ours, theirs, low, high = before.said, after.said, before.neighbour, after.neighbour
    if low and low.value < amount.value and (_DASH.fullmatch(before.text) or ours.is_just(Term.TO)):
        return Meaning(Role.TOP_OF_RANGE)
    if high and high.value > amount.value and (_DASH.fullmatch(after.text) or theirs.is_just(Term.TO)):
        return Meaning(Role.FROM)
    if theirs.is_just(Term.WAS_AFTER) or (high and high.value < amount.value and ours.closes(Term.REDUCED_FROM)):
        return Meaning(Role.FORMER)
    if ours.closes(Term.WAS, Term.REGULAR):
        return _told(Role.FORMER if ours.closes(Term.WAS) else Role.REGULAR, before)
    if not high and theirs.is_just(Term.REGULAR) and (after.is_on_its_line or after.is_boxed):
        return _told(Role.REGULAR, after)
    for side, found in ((before, ours.closes(Term.WITHOUT_TAX)), (after, theirs.opens(Term.WITHOUT_TAX))):
        if found and _is_its_own(amount, side):
            return _told(Role.WITHOUT_TAX, side)
    if ours.closes(Term.FROM) or theirs.opens(Term.FROM_AFTER) or _RANGE_END.match(after.text):
        return Meaning(Role.FROM)
    piece = theirs.opens(Term.PIECE, Term.PIECES, reach=2) if theirs.opens(Term.PER) else theirs.opens(Term.EACH)
    return Meaning(Role.EACH, kind=after.text[piece.start : piece.end]) if piece else None


def _is_its_own(amount: Amount, side: Side) -> bool:
    """Words that lower a price, between two amounts, belong to the lower one."""
    return not side.said.has(Term.IGNORED) and (side.neighbour is None or amount.value <= side.neighbour.value)


def _is_a_label(side: Side, found: Hit) -> bool:
    return side.text.endswith((":", "：")) and found.after <= 1
