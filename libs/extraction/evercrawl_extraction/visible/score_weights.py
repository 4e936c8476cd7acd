"""How much an amount looks like the product's price. Distances are in pieces of text."""

from math import log2

from evercrawl_extraction.languages import price_words
from evercrawl_extraction.visible import traits
from evercrawl_extraction.visible.amounts import Amount
from evercrawl_extraction.visible.context import Context
from evercrawl_extraction.visible.layout import Layout

CONVINCING = 3.0  # the score from which an amount counts as a likely price
BESIDE_A_FORMER_PRICE = 1.8  # a bonus: what stands beside a former price is mostly the current one
PASSED_OVER = 1.5  # a penalty for an option that is not the selected one
_LABELS = (price_words.NOW_BEFORE, price_words.PRICE_BEFORE)


def nearness(piece: int, heading: int, buttons: list[int]) -> float:
    """A price mostly follows the name, and comes before the button."""
    to_heading = piece - heading if piece >= heading else 3 * (heading - piece)
    to_button = min((button - piece if button >= piece else 2 * (piece - button) for button in buttons), default=1000)
    return max(3 - 0.8 * log2(1 + to_heading / 4), -1.5) + max(2 - 0.6 * log2(1 + to_button / 4), 0)


def appearance(layout: Layout, amount: Amount, context: Context) -> float:
    box, before, after = layout.box(amount.first), context.before.text, context.after.text.lower()
    is_of_the_last = context.before.neighbour and before.startswith("(") and before.endswith(")")  # "(inc VAT)"
    return (
        2 * bool((context.traits | box.traits_below(box.depth - 3)) & traits.PRICE)
        + 0.7 * bool(context.traits & traits.CURRENT)
        + 1.2 * (is_a_price_label(before) and not is_of_the_last)
        + 0.5 * bool(price_words.WITH_TAX_AFTER.match(after))
        + _standing_alone(layout, amount, context)
    )


def is_a_price_label(words: str) -> bool:
    return any(label.search(words.lower()) for label in _LABELS)


def placement(layout: Layout, amount: Amount, around: int, *, is_above_the_product: bool) -> float:
    """`around` are the traits of its boxes that do not hold the heading."""
    box = layout.box(amount.first)
    return bool(around & traits.BUY_BOX) - (
        (3 if is_above_the_product else 1.5) * bool(around & traits.CHROME)
        + 1.5 * bool(box.traits_below(box.depth - 4) & around & traits.CHOICE)
        + 2 * bool(around & traits.HIDDEN)
    )


def _standing_alone(layout: Layout, amount: Amount, context: Context) -> float:
    sides = (context.before, context.after)
    words = sum(len(side.text.split()) + len(side.text) // 30 for side in sides if side.is_on_its_line)
    is_among_amounts = any(side.neighbour for side in sides)
    if len(layout.pieces[amount.first]) > 120 or (words > 9 and not is_among_amounts):
        return -3  # prose
    return 1.2 if words <= 3 or is_among_amounts else 0.7 if words <= 6 else 0
