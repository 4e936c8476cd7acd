"""Whether two items are of one brand."""

from rapidfuzz.distance import Indel

from evercrawl_matching.reading.description import Description

ALIKE_BRANDS = 0.8


def share_a_brand(one: Description, other: Description) -> bool:
    """Whether either's brand is in the other's field or name."""
    return _names_brand(one, other) or _names_brand(other, one)


def are_of_two_brands(product: Description, offer: Description) -> bool:
    if not (product.brand and offer.brand) or share_a_brand(product, offer):
        return False
    if product.brand.isascii() != offer.brand.isascii():  # it may be one brand in two scripts
        return False
    return Indel.normalized_similarity(product.brand, offer.brand) < ALIKE_BRANDS


def _names_brand(item: Description, owner: Description) -> bool:
    if not owner.brand:
        return False
    words = owner.brand_words
    if owner.brand == item.brand or item.known.issuperset(words) or (len(words[0]) > 3 and words[0] in item.known):
        return True
    return (len(owner.brand) > 3 and owner.brand in item.joined) or item.brand == "".join(word[0] for word in words)
