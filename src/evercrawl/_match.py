from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evercrawl_core.contracts.records.catalog import Product


def match(left: Iterable[Mapping[str, object]], right: Iterable[Mapping[str, object]]) -> list[dict[str, Any]]:
    """A row for each product of `right` that is one of the catalogue `left`, as `evercrawl match --json` prints it.

    The mappings have the columns of a product file. A bad one raises ValueError, which names it.
    """
    return match_products(list(_products("left", left)), list(_products("right", right)))


def match_products(left: Sequence["Product"], right: Sequence["Product"]) -> list[dict[str, Any]]:
    """In the order of `right`."""
    if not (left and right):
        return []
    # Imported here, so that nothing else waits for numpy.
    from evercrawl_matching.catalog import Catalog
    from evercrawl_matching.decision import decide
    from evercrawl_matching.items import Candidate
    from evercrawl_matching.products import item_of

    shortlists = Catalog([item_of(product) for product in left]).shortlists([item_of(offer) for offer in right])
    by_site: dict[str | None, dict[str, Sequence[Candidate]]] = defaultdict(dict)
    for offer, shortlist in zip(right, shortlists, strict=True):
        by_site[offer.site][offer.id] = shortlist
    matches = {site: decide(of_the_site) for site, of_the_site in by_site.items()}
    names = {product.id: product.name for product in left}
    return [
        {
            "left": found.product_id,
            "right": offer.id,
            "status": "matched" if found.is_certain else "review",
            "score": round(float(found.score), 3),
            "reasons": list(found.reasons),
            "site": offer.site,
            "left_name": names[found.product_id],
            "right_name": offer.name,
        }
        for offer in right
        if (found := matches[offer.site].get(offer.id))
    ]


def _products(side: str, rows: Iterable[Mapping[str, object]]) -> Iterator["Product"]:
    from evercrawl_files.product_rows import BadRow, checked_products

    entries = [(f"{side}[{index}]", row) for index, row in enumerate(rows)]
    for product in checked_products(entries, lambda: entries, currency=None, ids_by_site=side == "right"):
        if isinstance(product, BadRow):
            raise ValueError(str(product))
        yield product
