"""How much of the product an offer is for, such as 500 g or 6 x 330 ml."""

import re
from decimal import Decimal
from math import prod

from evercrawl_core.contracts.records.offers import Quantity
from evercrawl_extraction.findings import Evidence, Variant
from evercrawl_extraction.languages.lexicon import said
from evercrawl_extraction.languages.terms import MEASURES, Term
from evercrawl_extraction.money import read_number

_NUMBER = re.compile(
    r"(?<![\d.,/⁄+-])(?<![A-WYZa-wyz])((?:\d{1,4} ?[x×*хХX] ?){0,2})(\d{1,5}(?:[.,]\d{1,3})?)(?![\d/]|[-–]\d)"
)
_TIMES = re.compile(r"\.? ?[x×*хХX] ?(\d{1,4})(?![\d.,])")
_WAIST = re.compile(r"\d\dW[ x/]*$")  # of trousers, whose length follows
_NO_WEIGHTS = re.compile(r"(?:[2-6]|8|12|16|32|64|128|256|512)G")  # a network, or memory
_LAST_NUMBER = re.compile(r"(\d+(?:[.,]\d+)?)(\D+)$")
_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d?[.,]\d{3}")
_SUBUNITS = {("lb", "oz"): 16, ("kg", "g"): 1000, ("l", "ml"): 1000}


def settle_quantity(variant: Variant, *, has_siblings: bool) -> None:
    """A product's name and specifications say nothing of a variant that its options set apart by a number."""
    options = " ".join((variant["options"] or {}).values())
    texts = {"its options": options}
    if not (has_siblings and any(map(str.isdigit, options)) and not options.isdigit()):
        stated = (
            value for name, value in (variant["specifications"] or {}).items() if said(name).is_just(Term.CONTENT)
        )
        texts |= {"its name": variant["name"] or "", "its specifications": "" if has_siblings else next(stated, "")}
    for place, text in texts.items():
        if quantity := quantity_in(text):
            variant.put(Evidence("page", place), quantity=quantity)
            return


def quantity_in(text: str) -> Quantity | None:
    """None where it names two amounts in one unit."""
    measures: list[Quantity] = []
    counts, last_end = [], 0
    for found in _NUMBER.finditer(text):
        rest, amount = text[found.end() : found.end() + 16], read_number(found[2])
        unit = said(rest).opens(*MEASURES, Term.PIECES) if re.match(r"[ -]?[^\W\d]", rest) else None
        if not amount or _NO_WEIGHTS.match(text, found.start(2)) or (unit and re.match(r"/|\d|-\w", rest[unit.end :])):
            continue
        earlier = text[max(found.start() - 20, 0) : found.start()]
        if said(earlier).closes(Term.UP_TO) or _WAIST.search(earlier) or _ends_a_span(earlier, amount):
            continue
        count = prod(map(int, re.findall(r"\d+", found[1])))
        if unit and unit.term != Term.PIECES:
            if unit.term not in (Term.MG, Term.G, Term.ML) and _THOUSANDS_OR_DECIMALS.fullmatch(found[2]):
                return None
            times = None if found[1] else _TIMES.match(rest, unit.end)
            measure = Quantity(amount, unit.term.replace("_", " "), int(times[1]) if times else count)
            if measures and not text[last_end : found.start()].strip(" .") and (whole := _sum(measures[-1], measure)):
                measures[-1] = whole
            else:
                measures.append(measure)
            last_end = found.end() + unit.end
        elif amount % 1 == 0 and (unit or said(earlier).closes(Term.PACK_OF)):
            counts.append(amount * count)
    if len({(one.amount, one.unit) for one in measures}) > len({one.unit for one in measures}) or len(set(counts)) > 1:
        return None
    if measures:
        first = measures[0]
        return Quantity(first.amount, first.unit, int(counts[0])) if counts and first.count == 1 else first
    return Quantity(counts[0], "piece") if counts else None


def _ends_a_span(earlier: str, amount: Decimal) -> bool:
    """Such as "4 to 9 kg" or "1 / 2 lb". The numbers of "Omega 3 - 250 ml" are too far apart to be one."""
    found = _LAST_NUMBER.search(earlier)
    if not found or not (low := read_number(found[1])):
        return False
    return low < amount <= 16 * low and (found[2].strip() in list("-–—~/") or said(found[2]).is_just(Term.TO))


def _sum(large: Quantity, small: Quantity) -> Quantity | None:
    """Of "1 lb 8 oz". In "0.5 l 500 ml", the second only repeats the first."""
    factor = _SUBUNITS.get((large.unit, small.unit), 0)
    if large.amount % 1 or small.amount >= factor:
        return None
    return Quantity(large.amount * factor + small.amount, small.unit, large.count * small.count)
