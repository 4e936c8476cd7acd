"""Which changes a rule tells of. Its conditions are alternatives, and its sites, tags and products narrow them."""

from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property

from evercrawl_core.contracts.records.offers import Availability
from evercrawl_core.contracts.records.price_changes import ChangeKind
from evercrawl_core.notify.conditions import IN_STOCK, OUT_OF_STOCK, split_limit
from evercrawl_store.documents import Document

CORRECTIONS = frozenset({"reextracted", "run_dropped", "merged", "split", "rule_changed", "feed_corrected"})
_SOLD_OUT = (Availability.OUT_OF_STOCK, Availability.DISCONTINUED)


@dataclass(frozen=True)
class Origin:
    """What a change does not say of its run."""

    is_first_run: bool = False
    tags: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Conditions:
    drop: Decimal | None = None
    rise: Decimal | None = None
    below: list[str] = field(default_factory=list)
    kinds: list[str] = field(default_factory=list)
    undercut: bool = False
    sites: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    products: list[str] = field(default_factory=list)

    def covers(self, change: Document) -> bool:
        """What can be told without its origin, which costs reads."""
        return (
            change["reason"] not in CORRECTIONS
            and (not self.sites or change["site"] in self._sites)
            and (not self.products or not self._products.isdisjoint((change["offer_id"], change["product_id"])))
        )

    def needs_product(self, change: Document) -> bool:
        """Whether only the offer's match can say if the rule tells of it."""
        if not self.products or change["kind"] != ChangeKind.NEW or change["product_id"] or self.covers(change):
            return False
        return self.wants(change | {"product_id": self.products[0]}, Origin(tags=frozenset(self.tags)))

    def needs_origin(self, change: Document) -> bool:
        return bool(self.tags) or (change["kind"] == ChangeKind.NEW and self._wants_kind_of(change))

    def wants(self, change: Document, origin: Origin) -> bool:
        if not self.covers(change) or (self.tags and origin.tags.isdisjoint(self.tags)):
            return False
        is_news = not (change["kind"] == ChangeKind.NEW and origin.is_first_run)
        return (
            (is_news and self._wants_kind_of(change))
            or (change["undercuts"] and (self.undercut or ChangeKind.UNDERCUT in self.kinds))
            or self._moves_enough(change)
            or any(_gets_below(change, *split_limit(limit)) for limit in self.below)
        )

    def _wants_kind_of(self, change: Document) -> bool:
        has_none = self.drop is None and self.rise is None and not (self.below or self.kinds or self.undercut)
        return has_none or change["kind"] in self.kinds or stock_event(change) in self.kinds

    def _moves_enough(self, change: Document) -> bool:
        if change["kind"] != ChangeKind.PRICE or change["percent"] is None:
            return False
        old, new = Decimal(change["old"]["price"]), Decimal(change["new"]["price"])  # `percent` is rounded
        share = self.drop if new < old else self.rise
        return share is not None and new != old and abs(new - old) * 100 >= share * old

    @cached_property
    def _sites(self) -> frozenset[str]:
        return frozenset(self.sites)

    @cached_property
    def _products(self) -> frozenset[str]:
        return frozenset(self.products)


def stock_event(change: Document) -> str | None:
    if change["kind"] != ChangeKind.STOCK:
        return None
    old, new = change["old"]["availability"], change["new"]["availability"]
    if new == Availability.IN_STOCK:
        return IN_STOCK
    return OUT_OF_STOCK if new in _SOLD_OUT and old not in _SOLD_OUT else None


def _gets_below(change: Document, limit: Decimal, currency: str | None) -> bool:
    """A limit with no currency is in the offer's own."""
    old, new = change["old"], change["new"]
    if change["kind"] not in (ChangeKind.NEW, ChangeKind.PRICE) or new["price"] is None:
        return False
    if Decimal(new["price"]) >= limit or currency not in (None, new["currency"]):
        return False
    if old is None or old["price"] is None:
        return True
    if old["currency"] and new["currency"] and old["currency"] != new["currency"]:
        return currency is not None  # a bare number would be crossed by the mere change of currency
    return Decimal(old["price"]) >= limit
