"""What an amount is, by its own words and class names: the price, a former price, a saving, and so on."""

import re
from dataclasses import dataclass
from enum import StrEnum

from evercrawl_extraction.languages import condition_words
from evercrawl_extraction.languages import price_words as words
from evercrawl_extraction.visible import traits
from evercrawl_extraction.visible.amounts import Amount
from evercrawl_extraction.visible.context import Context, Side


class Role(StrEnum):
    PLAIN = "a price"
    EACH = "the price of one piece"
    FROM = "the lowest of several prices"
    WITHOUT_TAX = "a price without tax"
    REGULAR = "a list or former price"
    STRUCK = "struck out"
    UNIT = "a unit price"
    CONDITIONAL = "a conditional price"
    TOP_OF_RANGE = "the top of a range"
    SAVING = "a saving"
    SHIPPING = "a cost of shipping"
    THRESHOLD = "a threshold"
    OTHER = "a fee, an extra or an estimate"


@dataclass(frozen=True, slots=True)
class Meaning:
    role: Role
    kind: str = ""  # of condition, or the unit
    label: str = ""
    instalments: int | None = None
    is_sure: bool = True  # its own line says so, and not only a neighbouring line or a class name


_BY_CLASS = (
    (traits.UNIT, Role.UNIT, ""),
    (traits.PIX, Role.CONDITIONAL, "pix"),
    (traits.INSTALMENT, Role.CONDITIONAL, "instalments"),
    (traits.MEMBER, Role.CONDITIONAL, "member"),
    (traits.COUPON, Role.CONDITIONAL, "coupon"),
    (traits.SUBSCRIPTION, Role.CONDITIONAL, "subscription"),
    (traits.NO_TAX, Role.WITHOUT_TAX, ""),
    (traits.SAVING, Role.SAVING, ""),
    (traits.SHIPPING, Role.SHIPPING, ""),
    (traits.ADD_ON, Role.OTHER, ""),
)


def meaning_of(amount: Amount, context: Context, is_struck: bool, following: Context | None) -> Meaning:
    before, after = context.before.text.lower(), context.after.text.lower()
    if found := _measure(context, before, after) or _no_price(amount, context, before, after):
        return found
    if is_struck:
        return Meaning(Role.STRUCK)
    if found := _condition(amount, context, before, after) or _range(amount, context, before, after):
        return found
    next_label = following.before.text.lower() if following else ""
    is_was = words.WAS_BEFORE_NOW.search(before) and words.NOW_BEFORE.search(next_label)
    is_labelled_behind = context.after.is_on_its_line and not context.after.neighbour
    is_was = is_was or words.REPLACED_AFTER.fullmatch(after)
    if is_was or words.REGULAR_BEFORE.search(before) or (is_labelled_behind and words.REGULAR_AFTER.fullmatch(after)):
        return Meaning(Role.REGULAR)
    net = (
        (context.before, words.WITHOUT_TAX_BEFORE.search(before)),
        (context.after, words.WITHOUT_TAX_AFTER.match(after)),
    )
    if any(_is_its_own(amount, side, found) for side, found in net):
        return Meaning(Role.WITHOUT_TAX, label=_label(context))
    if words.FROM_BEFORE.search(before) or words.FROM_AFTER.match(after):
        return Meaning(Role.FROM)
    is_plainly_said = words.WITH_TAX_AFTER.match(after) or condition_words.ONE_TIME.search(before)
    denied = traits.SAVING * bool(context.traits & traits.CURRENT)
    denied |= traits.SHIPPING * bool(words.FREE_OR_INCLUDED.search(f"{before} {after}"))
    for trait, role, kind in () if is_plainly_said else _BY_CLASS:
        if context.traits & trait & ~denied:
            return Meaning(role, kind, _label(context), is_sure=False)
    if piece := words.PIECE_AFTER.match(after):
        return Meaning(Role.EACH, piece[1] or piece[2])
    is_old = context.traits & traits.OLD and not words.NOW_BEFORE.search(before)
    return Meaning(Role.REGULAR, is_sure=False) if is_old else Meaning(Role.PLAIN)


def second_meaning_of(amount: Amount, context: Context, own_traits: int) -> Meaning:
    """Without the other lines that do not read as labels, and without the class names of wrappers."""
    before, after = context.before, context.after
    if not before.is_on_its_line and (before.is_a_control or not words.A_LABEL_ABOVE.search(before.text.lower())):
        before = Side()
    if not after.is_on_its_line and len(after.text.split()) > 2 and not words.GOES_ON.match(after.text.lower()):
        after = Side()
    kept = (
        own_traits | (context.traits & (traits.PIX | traits.INSTALMENT))
        if own_traits & traits.PRICE
        else context.traits
    )
    is_for_one_item = not re.match(r"/|per\b", after.text)  # which is what "unit price" often means
    return meaning_of(amount, Context(before, after, kept & ~(traits.UNIT * is_for_one_item)), False, None)


def _measure(context: Context, before: str, after: str) -> Meaning | None:
    """A part of the price: for a month, or for a kilogram."""
    if parts := words.INSTALMENTS_BEFORE.search(before) or words.INSTALMENTS_AFTER.match(after):
        count = int(next(filter(None, parts.groups()), 0)) or None
        if count != 1:
            return Meaning(Role.CONDITIONAL, "instalments", _label(context), count)
    if unit := words.UNIT_AFTER.match(after):
        return Meaning(Role.UNIT, unit[1])
    if unit := words.UNIT_BEFORE.search(before):
        return Meaning(Role.UNIT, unit[1] or unit[2] or "")
    return None


def _no_price(amount: Amount, context: Context, before: str, after: str) -> Meaning | None:
    on_its_line = after if context.after.is_on_its_line else ""
    own_after = "" if context.after.neighbour and len(on_its_line.split()) < 3 else on_its_line
    is_sure = context.before.is_on_its_line
    if words.THRESHOLD_BEFORE.search(before) or words.THRESHOLD_AFTER.match(on_its_line):
        is_range = context.before.neighbour and words.RANGE.fullmatch(before)
        return Meaning(Role.TOP_OF_RANGE if is_range else Role.THRESHOLD)
    is_subscription = condition_words.CONDITIONS["subscription"][0].search(before)
    is_badge = re.search(r"\d ?%[^\w(]*$", before)  # in "Save 20% $40", the amount is the price
    is_saved = words.SAVING_BEFORE.search(before) and not words.SALE_LABEL.fullmatch(before)
    if (is_saved and not is_subscription and not is_badge) or words.SAVING_AFTER.match(own_after):
        return Meaning(Role.SAVING, is_sure=is_sure)
    if words.SHIPPING_BEFORE.search(before) and not words.FREE_OR_INCLUDED.search(before[-30:]):
        return Meaning(Role.SHIPPING, is_sure=is_sure)
    if words.SHIPPING_AFTER.match(own_after) and (before.endswith("+") or not context.traits & traits.PRICE):
        return Meaning(Role.SHIPPING, is_sure=before.endswith("+"))
    if before in ("-", "−", "–", "(-") and not context.before.neighbour:
        return Meaning(Role.SAVING, is_sure=False)
    is_extra = before.endswith("+") and not before[-2:-1].isdigit() and not context.before.is_a_control
    is_tax = context.before.is_on_its_line and not context.before.neighbour and words.TAX_LINE.fullmatch(before)
    if (
        is_extra
        or is_tax
        or words.OTHER_AFTER.match(own_after)
        or (words.OTHER_BEFORE.search(before) and not _says_tax(before))
    ):
        return Meaning(Role.OTHER, is_sure=False)
    return None


def _says_tax(before: str) -> bool:
    """Or tells of a button, as "add to cart" does."""
    return bool(
        re.search(
            r"(?:ex|in[ck]|with|sem|com|s/|c/|sin|con)\w*\.? ?(?:tax|iva)\W*$|\b(?:to|ao|al|au|den) \w+\W*$", before
        )
    )


def _condition(amount: Amount, context: Context, before: str, after: str) -> Meaning | None:
    for kind, (leading, trailing) in condition_words.CONDITIONS.items():
        is_next_label = context.after.neighbour and after.endswith((":", "：", "价", "價", "券后"))
        is_about_it = (context.after.is_on_its_line or words.GOES_ON.match(after)) and not is_next_label
        found = None if condition_words.NAMES_A_PRODUCT.search(after) else trailing.match(after)
        if is_about_it and _is_its_own(amount, context.after, found):
            return Meaning(Role.CONDITIONAL, kind, _label(context), is_sure=context.after.is_on_its_line)
        found = None if condition_words.NAMES_A_PRODUCT.search(before) else leading.search(before)
        is_its_label = (
            found and before.endswith((":", "：")) and not re.search(r"price|pre[çc]|preis|prix", found[0][3:])
        )
        if is_its_label or _is_its_own(amount, context.before, found):
            return Meaning(Role.CONDITIONAL, kind, _label(context), is_sure=context.before.is_on_its_line)
    if context.before.is_on_its_line and condition_words.QUANTITY_BEFORE.search(before):
        return Meaning(Role.CONDITIONAL, "quantity", _label(context), is_sure=False)
    return None


def _range(amount: Amount, context: Context, before: str, after: str) -> Meaning | None:
    low, high = context.before.neighbour, context.after.neighbour
    if low and words.RANGE.fullmatch(before) and low.value < amount.value:
        return Meaning(Role.TOP_OF_RANGE)
    if high and words.RANGE.fullmatch(after) and high.value > amount.value:
        return Meaning(Role.FROM)
    if high and words.RANGE.fullmatch(after) and high.value < amount.value and words.WAS_BEFORE_NOW.search(before):
        return Meaning(Role.REGULAR)
    return None


def _is_its_own(amount: Amount, side: Side, found: re.Match[str] | None) -> bool:
    """Words that lower a price, between two amounts, belong to the lower one."""
    return bool(found) and (side.neighbour is None or amount.value <= side.neighbour.value)


def _label(context: Context) -> str:
    before, after = (side.text if side.is_on_its_line else "" for side in (context.before, context.after))
    return f"{before[-50:]} … {after[:50]}".strip(" …,") or f"{context.before.text} {context.after.text}".strip()
