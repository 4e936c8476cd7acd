"""Compares a product with an offer."""

from dataclasses import dataclass

from evercrawl_matching.comparing import accessories, amounts, brands, models, variants
from evercrawl_matching.comparing.overlap import Overlap, overlap
from evercrawl_matching.reading.description import Description
from evercrawl_matching.reading.measures import Measure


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
    conflicts: list[str]  # each gives the product's side first


def compare(product: Description, offer: Description, likeness: float) -> Pair:
    ours, theirs = overlap(product, offer), overlap(offer, product)
    measures = amounts.unshared(product, offer), amounts.unshared(offer, product)
    pair = Pair(product, offer, likeness, _basis(product, offer), ours, theirs, *measures, [])
    pair.conflicts = [conflict for conflict in _conflicts(pair) if conflict]
    return pair


def _basis(product: Description, offer: Description) -> str:
    if product.gtin and product.gtin == offer.gtin:
        return "gtin"
    if product.mpn and product.mpn == offer.mpn and brands.share_a_brand(product, offer):
        return "mpn"
    return "words"


def _conflicts(pair: Pair) -> list[str | None]:
    """A shared code is overruled only by what is plain in any language."""
    product, offer, ours, theirs = pair.product, pair.offer, pair.ours, pair.theirs
    found: list[str | None] = [*variants.variant_conflicts(product, offer)]
    is_same_total = (product.pack or offer.pack) and (
        amounts.is_total_of(product, offer) or amounts.is_total_of(offer, product)
    )
    if pair.our_measures and pair.their_measures and not is_same_total:
        found += amounts.size_conflicts(pair.our_measures, pair.their_measures)
    if product.pack or offer.pack:
        found.append(amounts.pack_conflict(product, offer, must_be_plain=pair.basis == "gtin"))
    if pair.basis != "gtin":
        found.append("the offer is made for the product" if accessories.is_made_for(offer, product) else None)
        found.append("the product is made for the offer" if accessories.is_made_for(product, offer) else None)
    if pair.basis != "words":
        return found
    found.append(brands.brand_conflict(product, offer))
    found.append(models.number_conflict(product, offer, ours, theirs))
    found.append(models.code_conflict(product, offer, ours, theirs))
    for one, other, seen in ((product, offer, ours), (offer, product, theirs)):
        if seen.words:
            found.append(models.edition_conflict(one, other, seen))
            found.append(models.suffix_conflict(one, other, seen))
            found.append("only one is a bundle" if accessories.is_bundle(one, other, seen) else None)
            if word := accessories.accessory_word(one, other, seen):
                found.append(f"only one is an accessory: {word}")
    return found
