"""What neighbouring amounts tell of each other, mostly by arithmetic, which needs no language."""

import re
from decimal import Decimal
from itertools import combinations, pairwise

from evercrawl_extraction.languages.terms import Term
from evercrawl_extraction.visible.candidates import Candidate
from evercrawl_extraction.visible.context import Side
from evercrawl_extraction.visible.layout import Layout
from evercrawl_extraction.visible.roles import HIGHER, Meaning, Role

NEAR, NEXT_LINES = 14, 6  # pieces
DEEPEST_CUT = 8  # a smaller share of an amount is something else, and not a reduction of it
# Per cent. A round rate is also the ratio of a common discount, or of two round prices.
_ROUND_RATES = (5, 10, 15, 20, 25)
_TAX_RATES = (5.5, 6, 7, 7.7, 8, 8.1, 9, 11, 12, 13, 14, 16, 17, 18, 19, 21, 22, 23, 24, 25.5, 27, *_ROUND_RATES)
_PER_CENT = re.compile(r"(?<![\d.,])([1-9]\d?) ?%|%([1-9]\d?)")
_COUNT = re.compile(r"(?<![\d.,])([2-9]|[1-6]\d)(?![\d.,]| ?%)")


def relate(layout: Layout, candidates: list[Candidate]) -> None:
    """They are in the order of the page."""
    shown = [one for one in candidates if not one.is_hidden]
    for one, copy in pairwise(shown):  # a price is often there twice, once for screen readers
        if (
            one.value == copy.value
            and not one.context.after.text
            and (one.role, copy.role) == (Role.PLAIN, Role.CONDITIONAL)
        ):
            one.meaning = copy.meaning
    pairs = [
        (one, other) for one, other in combinations(shown, 2) if one.value != other.value and one.gap(other) <= NEAR
    ]
    pairs = [(one, other) if one.value > other.value else (other, one) for one, other in pairs]
    for high, low in pairs:
        counts = map(int, _COUNT.findall(f"{low.context.before.text} {low.context.after.text}"))
        if count := next((count for count in counts if abs(low.value * count - high.value) <= count * _step(low)), 0):
            high.relations.add("sum_of_parts")
            if low.role == Role.PLAIN and (count > 2 or low.context.after.said.has(Term.PARTS)):
                low.meaning = Meaning(Role.CONDITIONAL, "arithmetic", "instalments", count)
    by_value = {one.value: one for one in shown}
    has_former = any(one.role in HIGHER for one in shown)  # then a second reduction has a condition
    for high, low in pairs:
        reach = "next" if high.gap(low) <= NEXT_LINES else "near"
        high.relations.add(f"{reach}_above_{low.role.name.lower()}")
        if high.value < DEEPEST_CUT * low.value:
            low.relations.add(f"{reach}_below_{high.role.name.lower()}")
        found = between(layout, high, low) if reach == "next" else set()
        difference = by_value.get(high.value - low.value)
        is_one_step = high.template != low.template or (difference and difference.role == Role.SAVING)
        if difference and difference.value < low.value and is_one_step and (high.role in HIGHER or not has_former):
            found = found - {"round_tax_rate"} | {"difference_shown"}
            difference.relations.add("is_a_difference")
        high.relations |= {f"high_of_{name}" for name in found}
        low.relations |= {f"low_of_{name}" for name in found}


def between(layout: Layout, high: Candidate, low: Candidate) -> set[str]:
    first, second = sorted((high.amount, low.amount), key=lambda amount: amount.start)
    if first.sign != second.sign and first.sign and second.sign:
        return {"two_currencies"}
    ratio, error = float(high.value / low.value), float(_step(low) / low.value) * 1.15
    rate = next((rate for rate in _TAX_RATES if abs(ratio - 1 - rate / 100) <= error), 0) if error < 0.003 else 0
    lines = layout.text[layout.starts[max(first.first - 1, 0)] : second.end + 40][-400:]
    stated = [int(one or other) for one, other in _PER_CENT.findall(lines)]
    is_side_by_side = second.start - first.end < 10 and not any(map(str.isalpha, layout.text[first.end : second.start]))
    is_on_one_line = is_side_by_side and not any(map(layout.breaks_after, range(first.last, second.first)))
    found: dict[str, object] = {
        "round_tax_rate" if rate in _ROUND_RATES else "tax_rate": rate
        or (error >= 0.003 and ratio in (1.1, 1.2, 1.25)),
        "stated_discount": low.role != Role.CONDITIONAL and any(abs(one - 100 + 100 / ratio) < 1 for one in stated),
        "two_styles": is_side_by_side
        and ratio < 10
        and (high.template != low.template or high.context.traits != low.context.traits),
        "one_line": is_on_one_line and ratio < 10,
        "one_template": high.template == low.template,
        "far_apart": ratio > 3,
        "only_low_labelled": high.role == low.role == Role.PLAIN and _is_labelled(low) and not _is_labelled(high),
        "now_low": low.context.before.said.closes(Term.NOW),
        "tax_high": says_with_tax(high) and not says_with_tax(low) and ratio < 1.3 and not is_on_one_line,
    }
    found["round_tax_rate"] = found.get("round_tax_rate") and not found["stated_discount"]
    return {name for name, holds in found.items() if holds}


def are_twins(layout: Layout, one: Candidate, other: Candidate) -> bool:
    """Two lines in a row whose words say nothing that sets them apart, and which no sum or rate connects."""
    words = {(_gist(each.context.before), _gist(each.context.after), each.role) for each in (one, other)}
    high, low = sorted((one, other), key=lambda each: -each.value)
    is_alike = len(words) == 1 and one.gap(other) <= 1 and one.context.traits == other.context.traits
    return is_alike and between(layout, high, low) - {"far_apart", "round_tax_rate"} == {"one_template"}


def says_with_tax(one: Candidate) -> bool:
    before, after = one.context.before, one.context.after
    is_of_the_last = before.neighbour and before.text.endswith(")")
    is_the_next_label = (
        after.neighbour and not after.text.endswith(")") and (after.text[:1] in "(（" or after.text.endswith(":"))
    )
    return bool(
        (before.said.closes(Term.WITH_TAX) and not is_of_the_last)
        or (after.said.opens(Term.WITH_TAX) and not is_the_next_label)
    )


def _gist(side: Side) -> object:
    """A label with a number names an option, and the first option is the default."""
    return bool(side.is_on_its_line and side.text) and (
        side.text if any(map(str.isdigit, side.text)) else (side.said.terms,)
    )


def _is_labelled(one: Candidate) -> bool:
    return any(side.said.unknown and side.is_on_its_line for side in (one.context.before, one.context.after))


def _step(one: Candidate) -> Decimal:
    """How far its rounding may have moved it."""
    return Decimal("0.01") if one.value % 1 or (one.value < 100 and one.value.as_tuple().exponent) else Decimal("0.5")
