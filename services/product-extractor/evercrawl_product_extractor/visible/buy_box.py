"""Weighs the amounts around the product's name and its buy button, and picks the one that a buyer pays."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import pairwise

from evercrawl_core.records import ConditionalPrice, UnitPrice
from evercrawl_product_extractor.visible import scoring, traits
from evercrawl_product_extractor.visible.amounts import Amount, find_amounts, find_bare_amounts
from evercrawl_product_extractor.visible.context import Context, context_of
from evercrawl_product_extractor.visible.heading import Heading
from evercrawl_product_extractor.visible.layout import Layout
from evercrawl_product_extractor.visible.roles import Meaning, Role, meaning_of
from evercrawl_product_extractor.visible.scoring import CONVINCING
from evercrawl_product_extractor.visible.stock import Button, find_buttons
from evercrawl_product_extractor.visible.surroundings import ANOTHER_PRODUCT, Surroundings

# Distances are in pieces of text.
ABOVE, BELOW = 250, 450
BESIDE = 14
MAX_CANDIDATES = 24
MAX_FOREIGN = 5
# What a role lacks against a plain price. Any other role is never the price.
_HANDICAPS = {Role.PLAIN: 0.0, Role.EACH: 0.5, Role.FROM: 0.5, Role.WITHOUT_TAX: 0.5, Role.REGULAR: 0.5}
_NO_PRICE_AT_ALL = (Role.SAVING, Role.SHIPPING, Role.THRESHOLD, Role.OTHER)
_GIVES_WAY_TO = {
    Role.EACH: (Role.PLAIN, Role.FROM),
    Role.FROM: (Role.PLAIN,),
    Role.WITHOUT_TAX: (Role.PLAIN, Role.EACH, Role.FROM),
    Role.REGULAR: (Role.PLAIN, Role.EACH, Role.FROM),
}


@dataclass(slots=True, eq=False)
class Candidate:
    amount: Amount
    context: Context
    meaning: Meaning
    score: float
    is_hidden: bool

    @property
    def value(self) -> Decimal:
        return self.amount.value

    @property
    def role(self) -> Role:
        return self.meaning.role


class BuyBox:
    def __init__(self, layout: Layout, heading: Heading | None, currency: str | None) -> None:
        self.layout = layout
        self.heading = heading
        self.surroundings = Surroundings(layout, heading)
        self.anchor = heading.pieces[-1] if heading else 0
        self.window = range(max(self.anchor - ABOVE, 0), min(self.anchor + BELOW, len(layout.pieces)))
        self.buttons: list[Button] = find_buttons(layout, self.surroundings, self.window)
        self.foreign: list[tuple[Amount, str]] = []
        amounts = find_amounts(layout, self.window, currency)
        self.candidates = self._weigh(amounts)
        if not any(one.score >= CONVINCING and one.role not in _NO_PRICE_AT_ALL for one in self.candidates):
            near = range(max(self.anchor - 10, 0), min(self.anchor + 60, len(layout.pieces)))
            signed = {piece for amount in amounts for piece in range(amount.first, amount.last + 1)}
            bare = [amount for amount in find_bare_amounts(layout, near, currency) if amount.first not in signed]
            self.candidates += self._weigh(bare)

    @cached_property
    def prices(self) -> list[Candidate]:
        """The amounts that may be the price, best first."""
        possible = [one for one in self.candidates if one.role in _HANDICAPS and not self._gives_way(one)]
        return sorted(possible, key=lambda one: _HANDICAPS[one.role] - one.score)

    @cached_property
    def best(self) -> Candidate | None:
        return next((one for one in self.prices if one.score >= CONVINCING and not one.is_hidden), None)

    @property
    def cards(self) -> int:
        """The prices of other products below the heading. Those above it are in menus."""
        return sum(reason == ANOTHER_PRODUCT and amount.first > self.anchor for amount, reason in self.foreign)

    def beside(self, price: Candidate, *roles: Role, reach: int = BESIDE) -> list[Candidate]:
        """Nearest first."""
        near = [one for one in self.candidates if one.role in roles and _gap(one, price) <= reach and one is not price]
        return sorted((one for one in near if one.is_hidden <= price.is_hidden), key=lambda one: _gap(one, price))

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

    def _weigh(self, amounts: list[Amount]) -> list[Candidate]:
        layout, heading = self.layout, self.heading.pieces if self.heading else range(0)
        buttons = [button.piece for button in self.buttons]
        nearness = [scoring.nearness(amount.first, self.anchor, buttons) for amount in amounts]
        own: list[int] = []
        for index in sorted(range(len(amounts)), key=lambda index: -nearness[index])[:MAX_CANDIDATES]:
            if len(self.foreign) >= MAX_FOREIGN and nearness[index] < 1 and own:
                break
            if reason := self.surroundings.why_foreign(amounts[index].first):
                self.foreign.append((amounts[index], reason))
            else:
                own.append(index)
        contexts = {index: context_of(layout, amounts, index, heading) for index in sorted(own)}
        candidates = []
        for index, context in contexts.items():
            amount = amounts[index]
            around = self.surroundings.traits(amount.first)
            is_struck = bool((context.traits | (around & traits.STRUCK and self._struck_tags(amount))) & traits.STRUCK)
            meaning = meaning_of(amount, context, is_struck, contexts.get(index + 1))
            score = self._score(amount, context, around)
            candidates.append(Candidate(amount, context, meaning, score, bool(around & traits.HIDDEN)))
        for one, other in pairwise(candidates):
            high, low = (one, other) if one.value > other.value else (other, one)
            if high.role in (Role.STRUCK, Role.REGULAR) and low.role == Role.PLAIN and _gap(high, low) <= 6:
                is_news = low.value < high.value and not low.context.traits & traits.PRICE
                low.score += scoring.BESIDE_A_FORMER_PRICE * is_news
        return candidates

    def _struck_tags(self, amount: Amount) -> int:
        """A wrapper's class may tell that one of its prices is struck. A tag strikes them all."""
        box = self.layout.box(amount.first)
        return traits.STRUCK * any(outer.tag in ("s", "del", "strike") for outer in box.up_to(box.depth - 6))

    def _score(self, amount: Amount, context: Context, around: int) -> float:
        piece, buttons = amount.first, [button.piece for button in self.buttons]
        is_above = piece < self.anchor and all(
            abs(button - piece) > 2 * BESIDE or button > self.anchor for button in buttons
        )
        is_in_the_name = (
            self.heading is not None
            and piece in self.heading.pieces
            and len(self.written(amount)) < len(self.layout.pieces[piece])
        )
        return (
            scoring.nearness(piece, self.anchor, buttons)
            + scoring.looks(self.layout, amount, context)
            + scoring.setting(self.layout, amount, around, is_above_the_product=is_above)
            - 2 * is_in_the_name
        )

    def _gives_way(self, one: Candidate) -> bool:
        for rival in self.beside(one, *_GIVES_WAY_TO.get(one.role, ())):
            is_plausible = rival.value < one.value if one.role == Role.REGULAR else rival.value > one.value
            if is_plausible and not self._is_pair(rival, one) and rival.score >= min(one.score - 2, CONVINCING):
                return True
        return any(self._is_pair(one, other) for other in self.candidates)

    def _is_pair(self, high: Candidate, low: Candidate) -> bool:
        """Two amounts side by side with no word between: only a style sheet strikes the higher one out."""
        if high.role != Role.PLAIN or low.role not in (Role.PLAIN, Role.FROM) or high.is_hidden != low.is_hidden:
            return False
        first, second = sorted((high.amount, low.amount), key=lambda amount: amount.start)
        between = self.layout.text[first.end : second.start] if second.start - first.end < 10 else "far"
        if not low.value < high.value < 10 * low.value or any(map(str.isalpha, between)) or first.sign != second.sign:
            return False
        if high.context.traits & traits.CURRENT and not low.context.traits & traits.CURRENT:
            return False
        shared = self.layout.join(first.last, second.first)
        return len(self.layout.extent(first.last, shared, 6)) <= 7 and self.layout.box(first.last).tag != "li"


def _gap(one: Candidate, other: Candidate) -> int:
    return max(one.amount.first - other.amount.last, other.amount.first - one.amount.last, 0)
