"""Compares a product with an offer.

A conflict makes them two products. A doubt only keeps them from being a certain match. Both give the product's side
first. A shared GTIN or MPN is never overruled without a person's look, so it turns a conflict into a doubt.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from evercrawl_matching.comparing import accessories, amounts, brands, models, variants
from evercrawl_matching.comparing.overlap import Overlap, overlap
from evercrawl_matching.reading.description import Description
from evercrawl_matching.reading.measures import Measure

FARTHEST_PRICES = 3


@dataclass(slots=True)
class Pair:
    product: Description
    offer: Description
    likeness: float
    basis: str  # gtin, mpn or words
    ours: Overlap  # the product, seen from the offer
    theirs: Overlap
    our_measures: list[Measure]  # that the offer lacks
    their_measures: list[Measure]
    doubts: list[str]

    @property
    def shared_code(self) -> str:
        return max(self.ours.shared_code, self.theirs.shared_code, key=len)


def compare(product: Description, offer: Description, likeness: float) -> Pair | None:
    """None where they conflict. What is quick to see comes first."""
    basis = _basis(product, offer)
    measures = amounts.unshared(product, offer), amounts.unshared(offer, product)
    conflicts = [*variants.variant_conflicts(product, offer), *amounts.conflicts(product, offer, *measures)]
    if basis == "words" and (
        conflicts or variants.condition_conflict(product, offer) or brands.are_of_two_brands(product, offer)
    ):
        return None
    if basis != "gtin":
        conflicts += accessories.made_for(product, offer)
    pair = Pair(product, offer, likeness, basis, overlap(product, offer), overlap(offer, product), *measures, conflicts)
    if basis == "words":
        if conflicts or _are_two_models(pair):
            return None
        pair.doubts = [doubt for doubt in dict.fromkeys(_doubts(pair)) if doubt]
    elif basis == "mpn" and not conflicts and (doubt := amounts.pack_doubt(product, offer)):
        pair.doubts.append(doubt)  # a multipack often keeps the MPN of one piece
    return pair


def _basis(product: Description, offer: Description) -> str:
    if product.gtin and product.gtin == offer.gtin:
        return "gtin"
    if product.mpn and product.mpn == offer.mpn and brands.share_a_brand(product, offer):
        return "mpn"
    return "words"


def _are_two_models(pair: Pair) -> bool:
    product, offer, ours, theirs = pair.product, pair.offer, pair.ours, pair.theirs
    if models.have_rival_numbers(product, offer, ours, theirs):
        return True
    if len(pair.shared_code) >= models.LONG_CODE:
        return False
    return models.have_rival_codes(ours, theirs) or any(
        models.other_model(*side) or accessories.accessory_word(*side) for side in _sides(pair)
    )


def _doubts(pair: Pair) -> Iterator[str | None]:
    yield amounts.pack_doubt(pair.product, pair.offer)
    yield amounts.reading_doubt(pair.product, pair.offer) or amounts.reading_doubt(pair.offer, pair.product)
    yield amounts.separator_doubt(pair.product, pair.offer, pair.shared_code)
    yield models.code_doubt(pair.product, pair.offer, pair.ours, pair.theirs)
    yield _price_doubt(pair)
    for one, other, seen in _sides(pair):
        yield models.other_model(one, other, seen)
        yield models.edition_doubt(one, other, seen)
        yield variants.lone_flavour(one, seen)
        yield "only one is a bundle" if accessories.is_bundle(one, other, seen) else None
        if word := accessories.accessory_word(one, other, seen):
            yield f'only one names an accessory: "{word}"'


def _price_doubt(pair: Pair) -> str | None:
    """No list has every accessory. Its price gives one away, if it has words that the dearer item lacks."""
    prices = comparable_prices(pair.product, pair.offer)
    if prices and prices[1] * FARTHEST_PRICES < prices[0] and pair.theirs.words:
        return "the offer costs under a third as much"
    if prices and prices[0] * FARTHEST_PRICES < prices[1] and pair.ours.words:
        return "the offer costs over three times as much"
    return None


def comparable_prices(product: Description, offer: Description) -> tuple[float, float] | None:
    ours, theirs = product.item.currency, offer.item.currency
    if not (product.price and offer.price) or (ours and theirs and ours.upper() != theirs.upper()):
        return None
    return product.price, offer.price


def _sides(pair: Pair) -> list[tuple[Description, Description, Overlap]]:
    """Those that say something which the other does not."""
    sides = ((pair.product, pair.offer, pair.ours), (pair.offer, pair.product, pair.theirs))
    return [side for side in sides if side[2].words or side[2].numbers]
