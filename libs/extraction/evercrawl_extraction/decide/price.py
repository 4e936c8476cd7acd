"""Settles the price between what a page declares and what it shows. The buy box wins, and the offer is flagged."""

from decimal import Decimal

from evercrawl_extraction.findings import Evidence, Flag, Rejection, Variant
from evercrawl_extraction.money import NO_DECIMALS, currencies_of
from evercrawl_extraction.visible.buy_box import BuyBox
from evercrawl_extraction.visible.candidates import Candidate
from evercrawl_extraction.visible.roles import Role
from evercrawl_extraction.visible.score_weights import CONVINCING, is_a_price_label

PLACEHOLDER_ABOVE = 10**6  # with leading nines, as in 9999999, which shops declare where they have no price
OVERRULING = 4.0  # the score that it takes to contradict a declared price
LEAD = 2.5  # and by how much it must beat that price, where the page shows it too
_NEVER_PAID_BY_ALL = (Role.CONDITIONAL, Role.STRUCK)


def settle_prices(variants: list[Variant], chosen: Variant | None, box: BuyBox, rejections: list[Rejection]) -> Variant:
    """Returns the variant that the page shows."""
    best = box.best
    if chosen is None:
        same = [variant for variant in variants if best and variant["price"] == best.value] or variants
        chosen = next((variant for variant in same if variant["availability"] != "out_of_stock"), same[0])
    declared = chosen["price"]
    shown = _confirmation(declared, box) if not chosen.high_price or not best else None
    is_of_a_sibling = best and any(variant["price"] == best.value for variant in variants if variant is not chosen)
    if shown is None and not is_of_a_sibling:
        if best and (not declared or chosen.high_price or _overrules(best, chosen, box)):
            shown = best
            _take(best, chosen, variants, box, rejections)
        else:
            shown = _explain_absence(chosen, box, rejections)
    for variant in variants:
        if variant.high_price and variant["price"]:
            variant.flag(Flag.FROM_PRICE)
    if shown:
        _add_details(chosen, shown, box)
    _note_the_others(shown, chosen, box, rejections)
    return chosen


def _confirmation(declared: Decimal | None, box: BuyBox) -> Candidate | None:
    best = box.best
    same = (one for one in box.prices if _is_same(one.value, declared) and not _is_a_conversion(one, box))
    return next((one for one in same if best is None or one.score > best.score - LEAD), None)


def _is_a_conversion(one: Candidate, box: BuyBox) -> bool:
    """In a list of many currencies, the buyer's own comes first."""
    signs = {other.amount.sign for other in box.beside(one, Role.PLAIN)}
    return box.best is not None and one.amount.sign != box.best.amount.sign and len(signs) > 2


def _is_same(shown: Decimal, declared: Decimal | None) -> bool:
    """A page may round what its markup gives exactly."""
    return declared is not None and (shown == declared or (shown == round(declared, 2) and shown != 0))


def _overrules(best: Candidate, variant: Variant, box: BuyBox) -> bool:
    declared = variant["price"]
    twins = [one for one in box.beside(best, *Role, reach=30) if _is_same(one.value, declared)]
    are_conditional = [one.role == Role.CONDITIONAL for one in twins]
    if any(one.role in (Role.STRUCK, Role.REGULAR, Role.WITHOUT_TAX) or one.meaning.is_sure for one in twins):
        return best.role != Role.REGULAR or (best.value > declared and all(are_conditional))
    if twins and not any(are_conditional):
        return False
    is_firm = best.role in (Role.PLAIN, Role.EACH) or (best.role == Role.REGULAR and not best.meaning.is_sure)
    is_unmistakable = len(box.prices) == 1 and best.amount.first == box.anchor + 1 and not best.context.before.text
    return (
        is_firm
        and (best.score >= OVERRULING or is_unmistakable)
        and not best.is_named
        and not _may_be_a_fee(best, declared)
    )


def _may_be_a_fee(shown: Candidate, declared: Decimal) -> bool:
    """Where a script fills in the price, a small amount with a label of its own is all that the page shows."""
    before = shown.context.before
    is_labelled = before.is_on_its_line and before.text[:1].isalpha() and not is_a_price_label(before.text)
    return is_labelled and not before.neighbour and shown.value < declared / 3


def _take(best: Candidate, chosen: Variant, variants: list[Variant], box: BuyBox, rejections: list[Rejection]) -> None:
    declared, evidence = chosen["price"], _evidence(best, box)
    is_in_range = chosen.high_price and declared and declared <= best.value <= chosen.high_price
    for variant in variants if declared and not is_in_range else [chosen]:
        if variant["price"] and not is_in_range:
            variant.flag(Flag.MARKUP_DISAGREES)
            variant.unflag(Flag.WITHOUT_TAX)
        if variant is chosen or variant["price"] == declared:
            if variant["currency"] and best.amount.sign and variant["currency"] not in currencies_of(best.amount.sign):
                variant.drop("currency", "unit_price", "conditional_prices")
            if declared and not is_in_range:
                variant.drop("regular_price")
            variant.put(evidence, price=best.value)
            variant.high_price = None
        elif variant["price"]:
            variant.withhold_price(f"its markup gives {variant['price']:f}, and is wrong for the shown variant")
    if declared and not is_in_range:
        rejections.append(Rejection(f"{declared:f}", "markup", f"the buy box shows {box.written(best.amount)}"))
    if best.role == Role.FROM:
        chosen.flag(Flag.FROM_PRICE)


def _explain_absence(variant: Variant, box: BuyBox, rejections: list[Rejection]) -> Candidate | None:
    """The page shows no price that any buyer pays. Returns what it shows in that place."""
    declared = variant["price"]
    near = sorted(
        (one for one in box.candidates if one.score >= CONVINCING - 1 and not one.is_hidden), key=lambda one: -one.score
    )
    if declared:
        twins = [one for one in box.candidates if _is_same(one.value, declared)]
        shown = next((one for one in near if one in twins), None)
        is_never_paid = all(one.role in _NEVER_PAID_BY_ALL and one.meaning.is_sure for one in twins)
        if shown and is_never_paid and not _is_paid_in_parts(shown, box):
            rejections.append(Rejection(f"{declared:f}", "markup", f"the page shows it as {_named(shown)}"))
            variant.withhold_price(f"the only price shown is {_named(shown)}")
        elif not twins and (reason := _why_a_placeholder(declared, variant, box)):
            rejections.append(Rejection(f"{declared:f}", "markup", reason))
            variant.withhold_price(reason)
        return shown
    if box.on_request:
        variant.withhold_price(f"the page says {box.on_request!r}")
        return None
    shown = next((one for one in near if one.role in (*_NEVER_PAID_BY_ALL, Role.UNIT) or one.is_past), None)
    if shown and _is_paid_in_parts(shown, box):
        variant.put(_evidence(shown, box), price=shown.value)
    elif shown:
        variant.withhold_price(f"the only price shown is {_named(shown)}")
    return shown


def _why_a_placeholder(declared: Decimal, variant: Variant, box: BuyBox) -> str | None:
    """Why a declared price that the page does not show is no real price, or None."""
    if box.on_request and not box.best and not box.buttons:
        return f"the page says {box.on_request!r}"
    is_all_nines = (
        declared > PLACEHOLDER_ABOVE and f"{declared:f}".startswith("9999") and variant["currency"] not in NO_DECIMALS
    )
    return f"its markup gives the placeholder {declared:f}" if is_all_nines else None


def _is_paid_in_parts(price: Candidate, box: BuyBox) -> bool:
    """Instalments that add up to it show that it needs no particular way of paying."""
    parts = (one for one in box.beside(price, Role.CONDITIONAL) if one.meaning.instalments)
    is_by_payment = price.meaning.kind in ("pix", "payment_method")
    return is_by_payment and any(
        abs(one.value * (one.meaning.instalments or 0) - price.value) < Decimal("0.13") for one in parts
    )


def _add_details(variant: Variant, shown: Candidate, box: BuyBox) -> None:
    evidence = _evidence(shown, box)
    variant.put(evidence, currency_symbol=shown.amount.sign)
    variant.fill(evidence, unit_price=box.unit_price(shown), conditional_prices=box.conditional_prices(shown))
    if former := box.regular_price(shown):
        variant.put(_evidence(former, box), regular_price=former.value)
    if shown.role == Role.WITHOUT_TAX:
        variant.flag(Flag.WITHOUT_TAX)
    else:
        variant.unflag(Flag.WITHOUT_TAX)  # where tax is added at checkout, markup says so of every price
    source = variant.evidence.get("price")
    if source and not source.detail:
        variant.evidence["price"] = Evidence(source.source, f"and shown as {evidence.detail}")


def _note_the_others(shown: Candidate | None, variant: Variant, box: BuyBox, rejections: list[Rejection]) -> None:
    for one in box.candidates:
        if one is not shown and one.value != variant["price"]:
            reason = (
                _named(one) if one.role != Role.PLAIN else "hidden" if one.is_hidden else "too far from the buy box"
            )
            rejections.append(Rejection(box.written(one.amount), "page", f"it is {reason}"))
    rejections += [Rejection(box.written(amount), "page", reason) for amount, reason in box.foreign]


def _named(candidate: Candidate) -> str:
    kind = candidate.meaning.kind
    return f"{candidate.role} ({kind})" if kind else str(candidate.role)


def _evidence(candidate: Candidate, box: BuyBox) -> Evidence:
    amount = candidate.amount
    return Evidence("page", f"{box.written(amount)!r} in {box.layout.join(amount.first, amount.last).describe()}")
