"""Names each offer, so that its observations line up from run to run."""

import re
from collections import Counter

from evercrawl_core.records import Offer, Page
from evercrawl_core.urls import digest, host_of, looks_like_a_nonce, name_of, split_url
from evercrawl_product_extractor.names import words_of


def offer_ids(offers: list[Offer], page: Page, places: list[int]) -> list[str]:
    """`places` is the offers' order in the page's own data, which stays when another one is selected."""
    identities = [_identity(offer, page) for offer in offers]
    counts = Counter(identities)
    identities = [
        (*identity, offer.seller or "") if counts[identity] > 1 else identity
        for identity, offer in zip(identities, offers, strict=True)
    ]
    seen: Counter[tuple[str, ...]] = Counter()
    ids = [""] * len(offers)
    for index in sorted(range(len(offers)), key=places.__getitem__):
        ids[index] = digest(
            host_of(page.url), page.hints.market or "", *identities[index], str(seen[identities[index]])
        )
        seen[identities[index]] += 1
    return ids


def _identity(offer: Offer, page: Page) -> tuple[str, ...]:
    """A code outlives a change of URL. The name beside it keeps apart two products that share a careless code."""
    name = " ".join(sorted(words_of(offer.name or "")))
    variant = [
        *sorted(value.casefold() for value in offer.options.values()),
        (offer.condition or "").replace("new", ""),
    ]
    if code := offer.sku or offer.gtin:
        return (code, name, *variant)
    address, parameters = split_url(_own_url(page), page.hints.ignore_params)
    path = address.split("/", 3)[3]
    kept = [one for one in parameters if not (offer.options and name_of(one) == "variant")]
    lasting = [one for one in kept if not looks_like_a_nonce(one)]
    # Where the path says nothing, what looks like a nonce may have been the product's number.
    may_be_another = lasting != kept and not re.search(r"[\d-]", path)
    return ("", path, *lasting, name * may_be_another, *variant)


def _own_url(page: Page) -> str:
    """Canonical links can be careless too, so one counts only where it drops nothing that may name the product."""
    if page.canonical is None:
        return page.url
    (ours, our_query), (theirs, their_query) = split_url(page.url), split_url(page.canonical)
    last, dropped = ours.rstrip("/").rpartition("/")[2], set(our_query) - set(their_query)
    is_named_by_its_path = bool(re.search(r"[\d-]", last)) or ours.rstrip("/").count("/") > 3
    is_the_same = theirs.rstrip("/").endswith(f"/{last}") and (is_named_by_its_path or not dropped or bool(their_query))
    return page.canonical if is_the_same else page.url
