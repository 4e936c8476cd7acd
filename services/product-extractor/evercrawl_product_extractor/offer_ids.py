"""Names each offer, so that its observations line up from run to run."""

from collections import Counter

from evercrawl_core.records import Offer
from evercrawl_core.urls import digest, host_of, url_key
from evercrawl_product_extractor.names import words_of


def offer_ids(offers: list[Offer], page_url: str, places: list[int]) -> list[str]:
    """`places` is the offers' order in the page's own data, which stays when another one is selected."""
    identities = [_identity(offer, page_url) for offer in offers]
    counts = Counter(identities)
    identities = [
        (*identity, offer.seller or "") if counts[identity] > 1 else identity
        for identity, offer in zip(identities, offers, strict=True)
    ]
    seen: Counter[tuple[str, ...]] = Counter()
    ids = [""] * len(offers)
    for index in sorted(range(len(offers)), key=places.__getitem__):
        ids[index] = digest(host_of(page_url), *identities[index], str(seen[identities[index]]))
        seen[identities[index]] += 1
    return ids


def _identity(offer: Offer, page_url: str) -> tuple[str, ...]:
    """A code outlives a change of URL. The name beside it keeps apart two products that share a careless code."""
    variant = [
        *sorted(value.casefold() for value in offer.options.values()),
        "" if offer.condition == "new" else offer.condition or "",
    ]
    if code := offer.sku or offer.gtin:
        return (code, " ".join(sorted(words_of(offer.name or ""))), *variant)
    return ("", url_key(page_url.partition("?variant=")[0] if offer.options else page_url), *variant)
