"""What a list of products would change in the stored catalogue."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from evercrawl_core.contracts.plain import to_plain
from evercrawl_core.contracts.records.catalog import Product
from evercrawl_store.store import Store

READ_BY_ID = 2000  # more are found sooner by reading all


@dataclass
class CatalogPlan:
    products: list[Product] = field(default_factory=list)  # new or changed
    removed: list[str] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)


def plan_for(store: Store, products: Iterable[Product], *, keep_only: Collection[str] | None = None) -> CatalogPlan:
    """With `keep_only`, all products go but those given and those that it names."""
    given, plan, unchanged = {one.id: one for one in products}, CatalogPlan(), 0
    is_few = keep_only is None and len(given) <= READ_BY_ID
    for stored in store.catalog.named(list(given)) if is_few else store.catalog.products():
        if (product := given.pop(stored["id"], None)) is None:
            plan.removed += [stored["id"]] if keep_only is not None and stored["id"] not in keep_only else []
        elif to_plain(product) == stored:
            unchanged += 1
        else:
            plan.products.append(product)
    plan.counts = dict(added=len(given), changed=len(plan.products), unchanged=unchanged, removed=len(plan.removed))
    plan.products += given.values()
    return plan
