"""What amounts tell of each other. Each function changes roles or scores, of candidates in the page's order."""

from collections.abc import Iterator
from itertools import pairwise

from evercrawl_extraction.languages import price_words
from evercrawl_extraction.visible import score_weights, traits
from evercrawl_extraction.visible.candidates import Candidate, template_of
from evercrawl_extraction.visible.layout import Layout
from evercrawl_extraction.visible.roles import Meaning, Role

NEXT_LINES = 6  # pieces


def mark_instalments(candidates: list[Candidate]) -> None:
    """In "R$ 150 em 10x", only a nearby R$ 1.500 tells that the amount is a part and not the whole."""
    for one in candidates:
        found = price_words.IN_PARTS.match(one.context.after.text.lower()) if one.role == Role.PLAIN else None
        if found and any(abs(other.value - one.value * int(found[1])) < 1 for other in candidates):
            one.meaning = Meaning(Role.CONDITIONAL, "instalments", one.context.after.text, int(found[1]))


def mark_net_prices(layout: Layout, candidates: list[Candidate]) -> None:
    """Beside a slightly higher price that alone is said to include tax, a price lacks it."""
    for net, gross in pairwise(candidates):
        is_possible = gross.role == net.role == Role.PLAIN and 1.03 < gross.value / net.value < 1.28
        if is_possible and price_words.WITH_TAX_IN_BRACKETS.fullmatch(gross.context.before.text.lower()):
            net.meaning = Meaning(Role.WITHOUT_TAX)
        elif is_possible and gross.gap(net) <= NEXT_LINES and _includes_tax(gross) and not _includes_tax(net):
            # Words that follow two prices, in a box of their own, are about both.
            is_in_its_text = layout.piece_at(gross.amount.end + 1) == gross.amount.last
            is_set_apart = gross.gap(net) > 0 or gross.context.before.text.endswith("(")
            if is_in_its_text and is_set_apart:
                net.meaning = Meaning(Role.WITHOUT_TAX, is_sure=False)


def mark_prices_before_a_saving(layout: Layout, candidates: list[Candidate]) -> None:
    """Where a badge states the difference between two prices, the higher is the former one."""
    savings = {one.value for one in candidates if one.role == Role.SAVING}
    if any(one.role in (Role.STRUCK, Role.REGULAR) for one in candidates):
        return  # then a second reduction is a conditional one
    for high, low in _neighbours([one for one in candidates if one.role == Role.PLAIN and not one.is_hidden]):
        first, last = sorted((high.amount.first, low.amount.last))
        badges = (price_words.PER_CENT_BADGE.fullmatch(text.lower()) for text in layout.pieces[first : last + 3])
        per_cent = 100 - 100 * low.value / high.value
        is_stated = high.value - low.value in savings or any(abs(int(one[1]) - per_cent) < 1 for one in badges if one)
        if is_stated and not low.is_named and not _has_a_caption(low):
            high.meaning = Meaning(Role.REGULAR)


def mark_former_prices(candidates: list[Candidate]) -> None:
    """A price is a former one beside a lower "sale price", and lends weight to that."""
    for high, low in _neighbours(candidates):
        if low.role != Role.PLAIN:
            continue
        is_reduced = price_words.SALE_LABEL.fullmatch(low.context.before.text.lower())
        is_the_base = price_words.FORMER_IF_HIGHER.search(high.context.before.text.lower())
        if high.role == Role.PLAIN and (is_reduced or is_the_base):
            high.meaning = Meaning(Role.REGULAR)
        if high.role in (Role.STRUCK, Role.REGULAR) and not low.context.traits & traits.PRICE:
            low.score += score_weights.BESIDE_A_FORMER_PRICE


def hold_back_extras(candidates: list[Candidate], heading: int, buttons: list[int]) -> None:
    """Once the name has had its price, what follows the button or names something else is an extra."""
    plain = [one for one in candidates if one.role == Role.PLAIN and not one.is_hidden]
    firm = [one for one in plain if one.score >= score_weights.CONVINCING + 1 and one.amount.first >= heading]
    if not firm:
        return
    button = next((button for button in buttons if button > firm[0].amount.first), float("inf"))
    first = next((one for one in firm if not one.is_named and one.amount.first < button), None)
    if first is None or first.gap(firm[0]) > NEXT_LINES:
        return
    for one in plain:
        if one.value != first.value and (one.is_named or one.amount.first > button):
            one.score = min(one.score, first.score - 0.5)


def favour_the_first_of_a_list(layout: Layout, candidates: list[Candidate]) -> None:
    """The last of a list is nearer to the button, and no likelier for that."""
    firsts: dict[tuple[str, ...], Candidate] = {}
    for one in candidates:
        if one.role == Role.PLAIN and not one.is_hidden:
            first = firsts.setdefault(template_of(layout, one.amount), one)
            if 0 < one.score - first.score < 0.5:
                one.score = first.score


def _neighbours(candidates: list[Candidate]) -> Iterator[tuple[Candidate, Candidate]]:
    """The higher one first."""
    for one, other in pairwise(candidates):
        if one.value != other.value and one.gap(other) <= NEXT_LINES:
            yield (one, other) if one.value > other.value else (other, one)


def _has_a_caption(one: Candidate) -> bool:
    """Such as "in the app", which may be a condition."""
    return bool(price_words.GOES_ON.match(one.context.after.text.lower()))


def _includes_tax(one: Candidate) -> bool:
    return one.context.after.is_on_its_line and bool(price_words.WITH_TAX_AFTER.match(one.context.after.text.lower()))
