"""Gives each amount near the product its meaning and its score, or the reason why it is not the product's."""

from evercrawl_core.web.product_names import likeness
from evercrawl_extraction.languages import price_words
from evercrawl_extraction.visible import comparisons, score_weights, traits
from evercrawl_extraction.visible.amounts import Amount
from evercrawl_extraction.visible.bulk_prices import bulk_prices
from evercrawl_extraction.visible.candidates import Candidate
from evercrawl_extraction.visible.choices import Choice, Choices
from evercrawl_extraction.visible.context import Context, context_of
from evercrawl_extraction.visible.heading import Heading
from evercrawl_extraction.visible.layout import Layout
from evercrawl_extraction.visible.roles import Meaning, Role, meaning_of, second_meaning_of
from evercrawl_extraction.visible.stock import Button
from evercrawl_extraction.visible.surroundings import Surroundings

MAX_CANDIDATES = 24
MAX_FOREIGN = 5
STICKY_BAR = 28  # pieces from a button above the heading
_PAYABLE = (Role.PLAIN, Role.EACH, Role.FROM)


class AmountScorer:
    def __init__(
        self, layout: Layout, heading: Heading | None, surroundings: Surroundings, buttons: list[Button]
    ) -> None:
        self.foreign: list[tuple[Amount, str]] = []
        self._layout = layout
        self._surroundings = surroundings
        self._choices = Choices(layout)
        self._name, self._heading = (heading.text, heading.pieces) if heading else ("", range(0))
        self._anchor = heading.pieces[-1] if heading else 0
        self._buttons = [button.piece for button in buttons]

    def score_all(self, amounts: list[Amount]) -> list[Candidate]:
        """In the order of the page."""
        contexts = {index: context_of(self._layout, amounts, index, self._heading) for index in self._own(amounts)}
        candidates = [self._candidate(amounts[n], context, contexts.get(n + 1)) for n, context in contexts.items()]
        plain = {one.amount: one for one in candidates if one.role in _PAYABLE}
        for amount, quantity in bulk_prices(self._layout, list(plain), self._surroundings).items():
            plain[amount].meaning = Meaning(Role.CONDITIONAL, "quantity", quantity, is_sure=False)
        self._reconsider(candidates)
        comparisons.mark_instalments(candidates)
        comparisons.mark_net_prices(self._layout, candidates)
        comparisons.mark_prices_before_a_saving(self._layout, candidates)
        comparisons.mark_former_prices(candidates)
        comparisons.hold_back_extras(candidates, self._anchor, self._buttons)
        comparisons.favour_the_first_of_a_list(self._layout, candidates)
        return candidates

    def _reconsider(self, candidates: list[Candidate]) -> None:
        """A button with no price is less likely than a neighbouring line that only seems to be a price's label."""
        shown = [one for one in candidates if one.score >= score_weights.CONVINCING and not one.is_hidden]
        if not self._buttons or any(one.role in (*_PAYABLE, Role.WITHOUT_TAX) for one in shown):
            return
        current = (one for one in shown if one.role not in (Role.STRUCK, Role.REGULAR, Role.THRESHOLD))
        highest = max(current, key=lambda one: (one.value, one.score), default=None)
        if highest is None or highest.score < score_weights.CONVINCING + 2 or self._choice(highest.amount.first):
            return
        meaning = second_meaning_of(highest.amount, highest.context, self._layout.box(highest.amount.first).traits)
        if meaning.role in _PAYABLE:
            highest.meaning, highest.is_named = meaning, True

    def _choice(self, piece: int) -> Choice | None:
        return self._choices.of(piece, self._surroundings.shared_depth(piece))

    def _own(self, amounts: list[Amount]) -> list[int]:
        nearness = [score_weights.nearness(amount.first, self._anchor, self._buttons) for amount in amounts]
        own: list[int] = []
        for index in sorted(range(len(amounts)), key=lambda index: -nearness[index])[:MAX_CANDIDATES]:
            if len(self.foreign) >= MAX_FOREIGN and nearness[index] < 1 and own:
                break
            if reason := self._surroundings.why_foreign(amounts[index].first):
                self.foreign.append((amounts[index], reason))
            else:
                own.append(index)
        return sorted(own)

    def _candidate(self, amount: Amount, context: Context, following: Context | None) -> Candidate:
        piece, box = amount.first, self._layout.box(amount.first)
        around = self._surroundings.traits(piece)
        # A wrapper's class may tell that one of its prices is struck. A tag strikes them all.
        is_in_a_striking_tag = any(outer.tag in ("s", "del", "strike") for outer in box.up_to(box.depth - 6))
        is_struck = bool(context.traits & traits.STRUCK or (around & traits.STRUCK and is_in_a_striking_tag))
        meaning = meaning_of(amount, context, is_struck, following)
        choice = self._choice(piece)
        if choice == Choice.EXTRA and meaning.role in _PAYABLE:
            meaning = Meaning(Role.OTHER, is_sure=False)
        score = self._score(amount, context, around) - score_weights.PASSED_OVER * (choice == Choice.PASSED_OVER)
        is_named = self._is_named(amount, context)
        return Candidate(amount, context, meaning, score, bool(around & traits.HIDDEN), is_named)

    def _score(self, amount: Amount, context: Context, around: int) -> float:
        layout, piece = self._layout, amount.first
        is_by_a_button = any(abs(button - piece) <= STICKY_BAR and button <= self._anchor for button in self._buttons)
        is_in_the_name = piece in self._heading and amount.end - amount.start < len(layout.pieces[piece])
        return (
            score_weights.nearness(piece, self._anchor, self._buttons)
            + score_weights.appearance(layout, amount, context)
            + score_weights.placement(
                layout, amount, around, is_above_the_product=piece < self._anchor and not is_by_a_button
            )
            - 2 * is_in_the_name
        )

    def _is_named(self, amount: Amount, context: Context) -> bool:
        words, piece = context.before.text.lower(), amount.first
        if not price_words.A_NAME.search(words) or price_words.NO_NAME.search(words) or context.before.neighbour:
            return False
        is_inside = amount.start > self._layout.starts[piece]
        holder = self._layout.join(piece if is_inside else max(piece - 1, 0), piece)
        return holder.depth > self._surroundings.shared_depth(piece) and likeness(words, self._name) < 0.5
