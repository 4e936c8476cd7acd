"""Of the amounts around the product's name and its buy button, picks the one that a buyer pays."""

from decimal import Decimal
from functools import cached_property

from evercrawl_core.contracts.records.offers import ConditionalPrice, UnitPrice
from evercrawl_extraction.visible import traits
from evercrawl_extraction.visible.amount_scorer import AmountScorer
from evercrawl_extraction.visible.amounts import Amount, find_amounts, find_bare_amounts
from evercrawl_extraction.visible.candidates import Candidate
from evercrawl_extraction.visible.heading import Heading
from evercrawl_extraction.visible.layout import Layout
from evercrawl_extraction.visible.roles import Role
from evercrawl_extraction.visible.score_weights import CONVINCING, is_a_price_label
from evercrawl_extraction.visible.stock import Button, find_buttons, offer_to_notify, price_on_request
from evercrawl_extraction.visible.surroundings import ANOTHER_PRODUCT, Surroundings

# Distances are in pieces of text.
ABOVE, BELOW = 250, 450
BESIDE = 14
# What a role lacks against a plain price. Any other role is never the price.
_HANDICAPS = {Role.PLAIN: 0.0, Role.EACH: 0.5, Role.FROM: 0.25, Role.WITHOUT_TAX: 0.5, Role.REGULAR: 0.5}
_NO_PRICE_AT_ALL = (Role.SAVING, Role.SHIPPING, Role.THRESHOLD, Role.OTHER)
_GIVES_WAY_TO = {
    Role.EACH: (Role.PLAIN, Role.FROM),
    Role.FROM: (Role.PLAIN,),
    Role.WITHOUT_TAX: (Role.PLAIN, Role.EACH, Role.FROM),
    Role.REGULAR: (Role.PLAIN, Role.EACH, Role.FROM, Role.REGULAR),
}


class BuyBox:
    def __init__(self, layout: Layout, heading: Heading | None, currency: str | None) -> None:
        self.layout = layout
        self.heading = heading
        self.surroundings = Surroundings(layout, heading.pieces if heading else range(0))
        self.anchor = heading.pieces[-1] if heading else 0
        self.window = range(max(self.anchor - ABOVE, 0), min(self.anchor + BELOW, len(layout.pieces)))
        self._below = range(self.anchor, min(self.anchor + 60, self.window.stop))
        self.buttons: list[Button] = find_buttons(layout, self.surroundings, self.window)
        scorer = AmountScorer(layout, heading, self.surroundings, self.buttons)
        self.foreign = scorer.foreign
        amounts = find_amounts(layout, self.window, currency)
        self.candidates = scorer.score_all(amounts)
        if not any(one.score >= CONVINCING and one.role not in _NO_PRICE_AT_ALL for one in self.candidates):
            near = range(max(self.anchor - 10, 0), min(self.anchor + 60, len(layout.pieces)))
            signed = {piece for amount in amounts for piece in range(amount.first, amount.last + 1)}
            bare = [amount for amount in find_bare_amounts(layout, near, currency) if amount.first not in signed]
            self.candidates += scorer.score_all(bare)

    @cached_property
    def prices(self) -> list[Candidate]:
        """The amounts that may be the price, best first."""
        possible = [one for one in self.candidates if one.role in _HANDICAPS and not self._gives_way(one)]
        return sorted(possible, key=lambda one: _HANDICAPS[one.role] * one.meaning.is_sure - one.score)

    @cached_property
    def best(self) -> Candidate | None:
        best = next((one for one in self.prices if one.score >= CONVINCING and not one.is_hidden), None)
        return None if best and best.is_named and self.on_request else best

    @cached_property
    def on_request(self) -> str | None:
        """The words that stand in place of a price."""
        return price_on_request(self.layout, self.surroundings, self._below)

    @cached_property
    def notice(self) -> int | None:
        """The "notify me when it is back" piece, where there is no button."""
        return None if self.buttons else offer_to_notify(self.layout, self.surroundings, self._below)

    @property
    def cards(self) -> int:
        """The prices of other products below the heading. Those above it are in menus."""
        return sum(reason == ANOTHER_PRODUCT and amount.first > self.anchor for amount, reason in self.foreign)

    def beside(self, price: Candidate, *roles: Role, reach: int = BESIDE) -> list[Candidate]:
        """Nearest first."""
        near = [one for one in self.candidates if one.role in roles and one.gap(price) <= reach and one is not price]
        return sorted((one for one in near if one.is_hidden <= price.is_hidden), key=price.gap)

    def regular_price(self, price: Candidate) -> Candidate | None:
        former = [one for one in self.beside(price, Role.STRUCK, Role.REGULAR) if one.value > price.value]
        former = [one for one in former if one.score >= min(price.score - 2.5, 2)]
        return next(iter(former), None) or next((one for one in self.candidates if self._is_pair(one, price)), None)

    def unit_price(self, price: Candidate) -> UnitPrice | None:
        found = (one for one in [price, *self.beside(price, Role.UNIT, Role.EACH)] if one.meaning.kind)
        units = (one for one in found if one.role == Role.UNIT or (one.role == Role.EACH and one.value < price.value))
        return next((UnitPrice(one.value, one.meaning.kind) for one in units), None)

    def conditional_prices(self, price: Candidate) -> list[ConditionalPrice]:
        found: dict[tuple[str, Decimal], ConditionalPrice] = {}
        near = [price, *self.beside(price, Role.CONDITIONAL, Role.WITHOUT_TAX, reach=3 * BESIDE)]
        for one in sorted(near, key=lambda one: one.amount.start):
            kind = one.meaning.kind if one.role == Role.CONDITIONAL else "without_tax"
            if one.value < price.value or price.role == one.role == Role.CONDITIONAL:
                label = one.meaning.label or kind
                found.setdefault((kind, one.value), ConditionalPrice(kind, one.value, label, one.meaning.instalments))
        return list(found.values())

    def written(self, amount: Amount) -> str:
        return self.layout.text[amount.start : amount.end].replace("\n", " ")

    def _gives_way(self, one: Candidate) -> bool:
        if one.is_past:
            return True
        for rival in self.beside(one, *_GIVES_WAY_TO.get(one.role, ())):
            is_plausible = _is_a_reduction(one, rival) if one.role == Role.REGULAR else rival.value > one.value
            if is_plausible and not self._is_pair(rival, one) and rival.score >= min(one.score - 2, CONVINCING):
                return True
        return any(self._is_pair(one, other) for other in self.candidates)

    def _is_pair(self, high: Candidate, low: Candidate) -> bool:
        """Two amounts side by side with no word between: only a style sheet strikes the higher one out."""
        if high.role != Role.PLAIN or low.role not in (Role.PLAIN, Role.FROM) or high.is_hidden != low.is_hidden:
            return False
        label = low.context.before.text
        if low.is_named or high.is_named or (label.endswith(":") and not is_a_price_label(label)):
            return False
        first, second = sorted((high.amount, low.amount), key=lambda amount: amount.start)
        between = self.layout.text[first.end : second.start] if second.start - first.end < 10 else "far"
        if not low.value < high.value < 10 * low.value or any(map(str.isalpha, between)) or first.sign != second.sign:
            return False
        if high.context.traits & traits.CURRENT and not low.context.traits & traits.CURRENT:
            return False
        shared = self.layout.join(first.last, second.first)
        return len(self.layout.extent(first.last, shared, 6)) <= 7 and self.layout.box(first.last).tag != "li"


def _is_a_reduction(regular: Candidate, lower: Candidate) -> bool:
    """Themes call a price regular when it is the only one, too."""
    is_likely = regular.meaning.is_sure or (not lower.is_named and lower.value * 8 > regular.value)
    return is_likely and lower.value < regular.value
