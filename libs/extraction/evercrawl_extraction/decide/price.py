"""Settles the price between what a page declares and what it shows. Where the shown one wins, the offer is flagged."""

from dataclasses import dataclass
from decimal import Decimal

from evercrawl_extraction.decide.price_options import is_same, price_options
from evercrawl_extraction.decide.ranker import Ranker
from evercrawl_extraction.findings import Evidence, Flag, Rejection, Spot, Variant
from evercrawl_extraction.money import currencies_of
from evercrawl_extraction.visible import traits
from evercrawl_extraction.visible.buy_box import BuyBox
from evercrawl_extraction.visible.candidates import Candidate
from evercrawl_extraction.visible.relations import are_twins
from evercrawl_extraction.visible.roles import PAYABLE, Role

LEAD = 2  # how many times likelier than another amount, or than none, the price must be
_AGREEMENTS = ("declared", "declared_for_a_variant", "in_scripts", "in_title", "repeated")
_IN_ITS_PLACE = (Role.CONDITIONAL, Role.STRUCK, Role.FORMER, Role.UNIT, Role.LOWEST)


@dataclass(frozen=True)
class PriceChoice:
    value: Decimal | None
    shown: Candidate | None  # where the page shows it
    chance: float
    rival: Decimal | None = None  # nearly as likely, so that neither is taken


def choose_price(box: BuyBox, variants: list[Variant], chosen: Variant | None, ranker: Ranker) -> PriceChoice:
    shown = {one.value for one in box.candidates if one.role in PAYABLE and not one.is_hidden}
    default = chosen or _default([one for one in variants if one["price"] in shown] or variants or [Variant()])
    best, *others = ranker.rank(price_options(box, variants, default))
    close = [one.answer for one in others if one.answer != best.answer and LEAD * one.chance > best.chance]
    if best.basis and not any(best.features.get(name) for name in _AGREEMENTS):
        close += [
            one.value for one in box.candidates if one.value != best.answer and are_twins(box.layout, best.basis, one)
        ]
    if best.answer and close[:1] == [None]:
        return PriceChoice(None, None, 1 - best.chance)
    return PriceChoice(best.answer, best.basis, best.chance, close[0] if best.answer and close else None)


def settle_prices(
    choice: PriceChoice, variants: list[Variant], chosen: Variant | None, box: BuyBox, rejections: list[Rejection]
) -> Variant:
    """Returns the variant that the page shows."""
    shown = choice.shown
    same = [variant for variant in variants if choice.value and is_same(choice.value, variant["price"])]
    chosen = chosen or _default(same or variants)
    if same and (chosen not in same or choice.rival):  # each variant keeps its own price
        shown = shown if chosen in same else None
    elif not choice.value or choice.rival:
        shown = _withhold(choice, chosen, box, rejections)
    elif shown and (not same or chosen.high_price):
        _take(shown, chosen, variants, box, rejections)
    for variant in variants:
        if variant["price"] and (variant.high_price or (len(variants) == 1 and shown and shown.role == Role.FROM)):
            variant.flag(Flag.FROM_PRICE)
    if shown:
        _add_details(chosen, shown, box)
    for one in box.candidates:
        if one.value != chosen["price"]:
            reason = (
                _named(one) if one.role != Role.PLAIN else "hidden" if one.is_hidden else "less likely to be the price"
            )
            rejections.append(Rejection(box.written(one.amount), "page", f"it is {reason}"))
    rejections += [Rejection(box.written(amount), "page", reason) for amount, reason in box.foreign]
    return chosen


def _default(variants: list[Variant]) -> Variant:
    return next((variant for variant in variants if variant["availability"] != "out_of_stock"), variants[0])


def _take(shown: Candidate, chosen: Variant, variants: list[Variant], box: BuyBox, rejections: list[Rejection]) -> None:
    declared, amount = chosen["price"], shown.amount
    is_wrong = declared and not (chosen.high_price and declared <= shown.value <= chosen.high_price)
    for variant in [one for one in variants if one["price"] or one is chosen] if is_wrong else [chosen]:
        if is_wrong:
            variant.flag(Flag.MARKUP_DISAGREES)
            variant.unflag(Flag.WITHOUT_TAX)
            variant.drop("regular_price")
        if variant["price"] != declared:
            variant.withhold_price(f"its markup gives {variant['price']:f}, and is wrong for the shown variant")
            continue
        if variant["currency"] and amount.sign and variant["currency"] not in currencies_of(amount.sign):
            variant.drop("currency", "unit_price", "conditional_prices")
        variant.put(_evidence(shown, box), price=shown.value)
        variant.high_price = None
        variant.spot = Spot(box.layout.join(amount.first, amount.last).node, written=box.written(amount))
    if is_wrong:
        rejections.append(Rejection(f"{declared:f}", "markup", f"the buy box shows {box.written(amount)}"))


def _withhold(choice: PriceChoice, variant: Variant, box: BuyBox, rejections: list[Rejection]) -> Candidate | None:
    """Returns what the page shows in place of a price that any buyer pays."""
    declared = variant["price"]
    near = (one for one in box.candidates if 0 <= one.amount.first - box.anchor < 30 and one.role in _IN_ITS_PLACE)
    instead = next((one for one in near if not one.around & (traits.HIDDEN | traits.CHROME)), None)
    if choice.value and choice.rival:
        reason = f"the page gives both {choice.value:f} and {choice.rival:f}, and nothing tells which is the price"
    elif box.on_request:
        reason = f"the page says {box.on_request!r}"
    elif instead:
        reason = f"the only price shown is {_named(instead)}"
    elif declared:
        reason = f"its markup gives {declared:f}, which the page does not bear out"
    else:
        return None
    if declared:
        rejections.append(Rejection(f"{declared:f}", "markup", reason))
    variant.withhold_price(reason)
    return instead


def _add_details(variant: Variant, shown: Candidate, box: BuyBox) -> None:
    evidence = _evidence(shown, box)
    variant.put(evidence, currency_symbol=shown.amount.sign)
    conditional = box.conditional_prices(shown, variant["price"])
    variant.fill(evidence, unit_price=box.unit_price(shown), conditional_prices=conditional)
    if former := box.regular_price(shown):
        variant.put(_evidence(former, box), regular_price=former.value)
    if shown.role == Role.WITHOUT_TAX:
        variant.flag(Flag.WITHOUT_TAX)
    else:
        variant.unflag(Flag.WITHOUT_TAX)  # where tax is added at checkout, markup says so of every price
    source = variant.evidence.get("price")
    if source and not source.detail:
        variant.evidence["price"] = Evidence(source.source, f"and shown as {evidence.detail}")


def _named(candidate: Candidate) -> str:
    kind = candidate.meaning.kind
    return f"{candidate.role} ({kind})" if kind else str(candidate.role)


def _evidence(candidate: Candidate, box: BuyBox) -> Evidence:
    amount = candidate.amount
    return Evidence("page", f"{box.written(amount)!r} in {box.layout.join(amount.first, amount.last).describe()}")
