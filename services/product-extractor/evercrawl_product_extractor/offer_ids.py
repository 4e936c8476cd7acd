"""Names each offer, so that its observations line up from run to run."""

from collections import Counter

from evercrawl_core.records import Offer
from evercrawl_core.urls import digest, host_of, url_key


def offer_ids(offers: list[Offer], page_url: str) -> list[str]:
    """A code outlives a change of URL. The name beside it keeps apart two products that share a careless code."""
    seen: Counter[tuple[str, ...]] = Counter()
    ids = []
    for offer in offers:
        code = offer.sku or offer.gtin
        identity = (code, (offer.name or "").casefold()) if code else ("", url_key(offer.url or page_url))
        ids.append(digest(host_of(page_url), *identity, str(seen[identity])))
        seen[identity] += 1
    return ids
