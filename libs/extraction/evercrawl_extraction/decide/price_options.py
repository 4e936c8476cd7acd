"""The rivals for the price: each amount in the buy box, a declared price that is not shown, and none at all."""

import re
from collections import Counter
from decimal import Decimal
from math import log2
from typing import Any

from evercrawl_extraction.decide.ranker import Features, Option
from evercrawl_extraction.findings import Variant
from evercrawl_extraction.languages.terms import Term
from evercrawl_extraction.money import currencies_of
from evercrawl_extraction.visible import traits
from evercrawl_extraction.visible.buy_box import BuyBox
from evercrawl_extraction.visible.candidates import Candidate
from evercrawl_extraction.visible.choices import Choices
from evercrawl_extraction.visible.relations import says_with_tax
from evercrawl_extraction.visible.roles import PAYABLE, Role

MAX_SCRIPT = 20_000  # characters. A tracker's event is short
_TRACKED = re.compile(r"""rice["']? ?: ?["']?(\d{1,9}(?:\.\d\d?)?)(?![\d.])""")
_COUNT = re.compile(r"\d(?![\d.,]* ?%)")
_CLASSES = ("CURRENT", "OLD", "LARGE", "SMALL", "WITH_TAX", "SELECTED")
_AROUND = ("CHROME", "BUY_BOX", "HIDDEN")
PriceOption = Option[Decimal | None]


def price_options(box: BuyBox, variants: list[Variant], default: Variant) -> list[PriceOption]:
    declared = default["price"]
    page = _Page(box, variants, default)
    possible = [one for one in box.candidates if not _is_no_price(one) or is_same(one.value, declared)]
    options: list[PriceOption] = [Option(one.value, page.features_of(one), one) for one in possible]
    signs: dict[str, object] = {"button": box.buttons, "on_request": box.on_request, "no_heading": not box.heading}
    if declared and not any(is_same(one.value, declared) for one in box.candidates):
        signs |= {"": True, "range": default.high_price, "variants": len(variants) > 1}
        signs |= {"nines": declared > 10**6 and f"{declared:f}".startswith("9999")}
        options.append(Option(declared, {f"unshown_{name}": bool(holds) for name, holds in signs.items()}))
    gone = any(one.stock == "out_of_stock" for one in box.statements) and not box.buttons
    signs |= {"": True, "declared": declared, "gone": gone, "cards": box.cards}
    return [*options, Option(None, {f"none_{name}": bool(holds) for name, holds in signs.items()})]


def _is_no_price(one: Candidate) -> bool:
    return one.role in (Role.SAVING, Role.SHIPPING, Role.THRESHOLD) and one.meaning.told_by == "line"


def is_same(shown: Decimal, declared: Decimal | None) -> bool:
    """A page may round what its markup gives exactly."""
    return declared is not None and (shown == declared or (shown == round(declared, 2) and shown != 0))


def scaled(distance: float) -> float:
    return log2(1 + max(distance, 0)) / 4


class _Page:
    def __init__(self, box: BuyBox, variants: list[Variant], default: Variant) -> None:
        self._box, self._default, self._choices = box, default, Choices(box.layout)
        self._prices = {variant["price"] for variant in variants}
        shown = [one for one in box.candidates if not one.is_hidden]
        self._payable = [one for one in shown if one.role in PAYABLE and one.amount.first >= box.anchor]
        self._values, self._templates = Counter(one.value for one in shown), Counter(one.template for one in shown)
        self._tracked: set[Decimal] = set()
        if not default["price"] and len({one.value for one in self._payable}) > 1:
            scripts = (text for _, text in box.layout.document.scripts if len(text) < MAX_SCRIPT)
            self._tracked = {Decimal(found[1]) for text in scripts if (found := _TRACKED.search(text))}

    def features_of(self, one: Candidate) -> Features:
        role, told_by = one.role.name.lower(), one.meaning.told_by
        features = dict.fromkeys((f"is_{role}", f"is_{role}_by_{told_by}", *one.relations), True)
        features[f"told_by_{told_by}"] = one.role not in PAYABLE
        features[f"condition_{one.meaning.kind}"] = one.role == Role.CONDITIONAL
        return features | self._place(one) | self._looks(one) | self._words(one) | self._agreement(one)

    def _place(self, one: Candidate) -> dict[str, Any]:
        box, layout, piece = self._box, self._box.layout, one.amount.first
        shared, buttons = box.surroundings.shared_depth(piece), [button.piece for button in box.buttons]
        button = min(buttons, key=lambda button: abs(button - piece), default=None)
        earlier = [
            other for other in self._payable if other.amount.start < one.amount.start and other.value != one.value
        ]
        choice = self._choices.of(piece, shared)
        return {
            "below_heading": scaled(piece - box.anchor),
            "above_heading": scaled(box.anchor - piece),
            "far_branch": scaled(box.heading.box.depth - shared - 1) if box.heading else 0,
            "near_button": 0 if button is None else max(1.5 - scaled(abs(button - piece)), 0.0),
            "boxed_with_button": button is not None and layout.join(piece, button).depth > shared,
            "past_button": bool(earlier) and any(earlier[0].amount.first < button < piece for button in buttons),
            "past_cards": any(box.anchor < amount.first < piece for amount, _ in box.foreign),
            "first": one in self._payable and not earlier,
            "later": scaled(4 * len(earlier)),
            "later_of_its_template": any(other.template == one.template for other in earlier),
            "one_of_many_alike": self._templates[one.template] > 2,
            "second_currency": bool(earlier)
            and currencies_of(earlier[0].amount.sign).isdisjoint(currencies_of(one.amount.sign)),
            "only_value": len(self._values) == 1,
            "repeated": self._values[one.value] > 1,
            "in_heading": bool(box.heading and piece in box.heading.pieces),
            f"option_{choice and choice.name.lower()}": bool(choice),
        }

    def _looks(self, one: Candidate) -> dict[str, Any]:
        inner = self._box.layout.box(one.amount.digits)
        close = inner.traits_below(inner.depth - 3)
        found = {f"class_{name.lower()}": bool(one.context.traits & getattr(traits, name)) for name in _CLASSES}
        found |= {f"within_{name.lower()}": bool(one.around & getattr(traits, name)) for name in _AROUND}
        return found | {
            "class_price": bool((one.context.traits | close) & traits.PRICE),
            "class_choice": bool(close & one.around & traits.CHOICE),
            "in_link": bool(inner.link),
            "no_sign": not one.amount.sign,
        }

    def _words(self, one: Candidate) -> dict[str, Any]:
        before, after = one.context.before, one.context.after
        found: dict[str, Any] = {
            "says_price": bool(before.said.closes(Term.PRICE)),
            "says_now": bool(before.said.closes(Term.NOW)),
            "says_with_tax": says_with_tax(one) and "high_of_stated_discount" not in one.relations,
            "says_once": before.said.has(Term.ONE_TIME) or after.said.has(Term.ONE_TIME),
            "in_prose": len(self._box.layout.pieces[one.amount.first]) > 120,
            "alone_on_its_line": not any(side.text and side.is_on_its_line for side in (before, after)),
            "lowest_of_no_period": one.role == Role.LOWEST and not _COUNT.search(before.text + after.text[:40]),
            "net_beside_gross": one.role == Role.WITHOUT_TAX and "next_below_plain" in one.relations,
            "regular_on_request": one.role == Role.REGULAR and bool(self._box.on_request),
            "per_something": after.text.startswith("/") and one.role == Role.PLAIN,
            "after_a_control": before.is_a_control,
        }
        for name, side in (("before", before), ("after", after)):
            is_its_own = not side.neighbour or side.text in self._box.layout.pieces[one.amount.first]
            place = (
                ("line" if is_its_own else "between") if side.is_on_its_line else "box" if side.is_boxed else "nearby"
            )
            is_a_neighbours = side.neighbour and not side.is_on_its_line
            found[f"unknown_words_{name}_{place}"] = 0 if is_a_neighbours else scaled(side.said.unknown / 2)
            found[f"number_{name}"] = side.is_on_its_line and bool(_COUNT.search(side.text))
        return found

    def _agreement(self, one: Candidate) -> dict[str, Any]:
        default, declared = self._default, self._default["price"]
        is_declared, possible = is_same(one.value, declared), currencies_of(one.amount.sign)
        ratio = float(one.value / declared) if declared and one.value not in self._prices and not is_declared else 0
        return {
            "declared": is_declared,
            "declared_and_payable": is_declared and one.role in PAYABLE,
            "declared_for_a_variant": not is_declared and one.value in self._prices,
            "declared_as_regular": one.value == default["regular_price"] and not is_declared,
            "within_declared_range": bool(
                declared and default.high_price and declared <= one.value <= default.high_price
            ),
            "far_below_declared": 0 < ratio < 0.4,
            "below_declared": 0.4 <= ratio < 1,
            "above_declared": ratio > 1,
            "declared_in_cents": ratio == 0.01,
            "other_currency": bool(default["currency"] and possible and default["currency"] not in possible),
            "in_scripts": one.value in self._tracked,
            "in_title": self._box.written(one.amount) in self._box.layout.document.title,
        }
