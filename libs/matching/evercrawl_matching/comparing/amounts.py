"""Whether two items come in the same size and the same pack."""

import re
from collections.abc import Iterator, Sequence

from evercrawl_matching.reading.description import Description
from evercrawl_matching.reading.measures import Measure

# Enough for rounding, as from 16 oz to 450 g and from 1024 GB to 1 TB.
_TOLERANCES = {"capacity": 0.025, "inches": 0.02, "length": 0.02, "frequency": 0.02, "share": 0.0}
_USUAL_TOLERANCE = 0.009
_CONTENTS = frozenset(["mass", "volume"])
_NAMES = {"mass": "size", "volume": "size", "inches": "size", "share": "percentage", "clock": "speed"}
_CM_IN_AN_INCH, _ML_IN_AN_OUNCE = 2.54, 29.5735


def unshared(one: Description, other: Description) -> list[Measure]:
    """The measures of the one that the other states neither in a unit nor as a bare number."""
    return [
        measure
        for measure in one.measures
        if not any(_agree(measure, theirs) for theirs in other.measures)
        and (measure.number not in other.words or measure.number in one.words)
    ]


def name_of(measure: Measure) -> str:
    return _NAMES.get(measure.dimension, measure.dimension)


def conflicts(product: Description, offer: Description, ours: list[Measure], theirs: list[Measure]) -> Iterator[str]:
    """The measures are those that are not shared. So "8 GB, 128 GB" does not conflict with "128 GB"."""
    if ours and theirs and not (_is_total_of(product, offer) or _is_total_of(offer, product)):
        yield from _size_conflicts(ours, theirs)
    if (product.pack or offer.pack) and (found := _pack_difference(product, offer, must_be_plain=True)):
        yield found


def pack_doubt(product: Description, offer: Description) -> str | None:
    return _pack_difference(product, offer, must_be_plain=False) if product.pack or offer.pack else None


def reading_doubt(one: Description, other: Description) -> str | None:
    """A number with two readings is the same only as one that is written alike."""
    for measure in one.measures:
        if measure.other_amount and measure not in other.measures:
            is_compared = any(
                name_of(theirs) == name_of(measure) or _agree(measure, theirs) for theirs in other.measures
            )
            if is_compared or measure.number.replace(".", "") in other.words:
                return f"{measure} can be read in two ways"
    return None


def separator_doubt(product: Description, offer: Description, shared_code: str) -> str | None:
    """The same for a number with no known unit, which passes for a code. A longer one mostly is a code."""
    if (
        len(shared_code) == 4
        and shared_code.isdecimal()
        and (shared_code in product.words) != (shared_code in offer.words)
    ):
        name = (offer if shared_code in product.words else product).item.name
        found = re.search("[.,]?".join(shared_code), name)
        if found and not re.fullmatch(r"\d+|\d[.,]\d\d0", found[0]):
            return f"{found[0]} can be read in two ways"
    return None


def silence_doubt(ours: Sequence[Measure], offer: Description) -> str | None:
    """The product's unshared size, where the offer gives none at all."""
    if not offer.measures:
        for measure in ours:
            if measure.dimension in _CONTENTS or measure.dimension == "capacity":
                return f"the offer names no {name_of(measure)}"
    return None


def _size_conflicts(ours: Sequence[Measure], theirs: Sequence[Measure]) -> Iterator[str]:
    said = {"speed"}  # shops give a processor's base speed or its highest, as they please
    for one in ours:
        for other in theirs:
            is_comparable = one.dimension == other.dimension or {one.dimension, other.dimension} == _CONTENTS
            if is_comparable and (name := name_of(one)) not in said:
                said.add(name)
                yield f"{name} differs: {one} and {other}"


def _pack_difference(product: Description, offer: Description, *, must_be_plain: bool) -> str | None:
    """A name that gives no count is taken for a single piece. That is plain only if it gives the size of one."""
    ours, theirs = (item.pack.pieces if item.pack else 1 for item in (product, offer))
    if ours == theirs:
        return None
    if not (product.pack and offer.pack):
        counted, silent = (product, offer) if product.pack else (offer, product)
        count, contents = max(ours, theirs), [one for one in counted.measures if one.dimension in _CONTENTS]
        if str(count) in silent.words and str(count) not in counted.words:
            return None
        is_one_of_them = any(_agree(one, other) for one in contents for other in silent.measures)
        is_multiple = counted.pack is not None and counted.pack.is_multiple
        if not (is_one_of_them and is_multiple if must_be_plain else is_one_of_them or is_multiple):
            return None
        if not must_be_plain:
            return f"only one is a pack of {count}"
    return f"pack differs: {ours} and {theirs}"


def _is_total_of(pack: Description, whole: Description) -> bool:
    """As 500 g is of 4 x 125 g."""
    if not pack.pack or whole.pack:
        return False
    totals = [one._replace(amount=one.amount * pack.pack.pieces, other_amount=None) for one in pack.measures]
    return any(_agree(total, theirs) for total in totals for theirs in whole.measures)


def _agree(one: Measure, other: Measure) -> bool:
    """In any of their readings."""
    if one.other_amount:
        readings = (one._replace(amount=amount, other_amount=None) for amount in (one.amount, one.other_amount))
        return any(_agree(other, reading) for reading in readings)
    if other.other_amount:
        return _agree(other, one)
    ours, theirs = one.amount, other.amount
    if one.dimension != other.dimension:
        dimensions = {one.dimension, other.dimension}
        if dimensions == _CONTENTS:  # shops write g for ml, and oz for fl oz
            ours, theirs = (float(m.number) * _ML_IN_AN_OUNCE if m.symbol == "oz" else m.amount for m in (one, other))
        elif dimensions == {"inches", "length"}:
            ours, theirs = (m.amount * (_CM_IN_AN_INCH if m.dimension == "inches" else 1) for m in (one, other))
        else:
            return False
    return ours == theirs or abs(ours - theirs) <= max(ours, theirs) * _TOLERANCES.get(one.dimension, _USUAL_TOLERANCE)
