"""How much of the product an offer is for, such as 500 g or 6 x 330 ml."""

import re

from evercrawl_core.contracts.records.offers import Quantity
from evercrawl_extraction.findings import Evidence, Variant
from evercrawl_extraction.languages.lexicon import said
from evercrawl_extraction.languages.terms import MEASURES, Term
from evercrawl_extraction.money import read_number

_NUMBER = re.compile(
    r"(?<![\d.,/+-])(?<![A-WYZa-wyz])(?:(\d{1,4}) ?[x×*хХX] ?)?(\d{1,5}(?:[.,]\d{1,3})?)(?![\d/]|[-–]\d)"
)
_TIMES = re.compile(r"\.? ?[x×*хХX] ?(\d{1,4})(?![\d.,])")
_WAIST = re.compile(r"\d\dW[ x/]*$")  # of trousers, whose length follows
_NO_WEIGHTS = re.compile(r"(?:[2-6]|8|12|16|32|64|128|256|512)G")  # a network, or memory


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
    measures, counts = [], []
    for found in _NUMBER.finditer(text):
        rest, amount = text[found.end() : found.end() + 16], read_number(found[2])
        unit = said(rest).opens(*MEASURES, Term.PIECES) if re.match(r"[ -]?[^\W\d]", rest) else None
        if not amount or _NO_WEIGHTS.match(text, found.start(2)) or (unit and re.match(r"/|\d|-\w", rest[unit.end :])):
            continue
        earlier = text[max(found.start() - 20, 0) : found.start()]
        if said(earlier).closes(Term.UP_TO) or _WAIST.search(earlier):
            continue
        if unit and unit.term != Term.PIECES:
            times = _TIMES.match(rest, unit.end)
            measures.append(Quantity(amount, unit.term.replace("_", " "), int(found[1] or (times[1] if times else 1))))
        elif amount % 1 == 0 and (unit or said(earlier).closes(Term.PACK_OF)):
            counts.append(amount * int(found[1] or 1))
    if len({(one.amount, one.unit) for one in measures}) > len({one.unit for one in measures}) or len(set(counts)) > 1:
        return None
    if measures:
        first = measures[0]
        return Quantity(first.amount, first.unit, int(counts[0])) if counts and first.count == 1 else first
    return Quantity(counts[0], "piece") if counts else None
