"""What the sources of a page find, with the evidence for each value."""

from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any, NamedTuple

from evercrawl_core.contracts.cuts import Cut
from evercrawl_core.contracts.records.offers import Offer
from evercrawl_extraction.card_numbers import CardPrices


class Flag(StrEnum):
    MARKUP_DISAGREES = auto()
    STOCK_DISAGREES = auto()
    FROM_PRICE = auto()
    WITHOUT_TAX = auto()
    UNEXPECTED_CURRENCY = auto()
    RULE_MISSED = auto()


class Spot(NamedTuple):
    """Where a reader found a price: under a key of a JSON object, or in an element or one of its attributes."""

    holder: Any
    key: str = ""
    written: str = ""


@dataclass(frozen=True, slots=True)
class Place:
    selector: str
    text: str  # the price as it is written there
    attribute: str | None = None
    pointer: str | None = None  # into the JSON that the element or its attribute holds

    def __str__(self) -> str:
        return (
            self.selector
            + (f" @{self.attribute}" if self.attribute else "")
            + (f" {self.pointer}" if self.pointer else "")
        )


@dataclass(frozen=True, slots=True)
class Evidence:
    source: str  # such as json-ld, shopify, page or rule
    detail: str = ""
    place: Place | None = None  # of a price


@dataclass(frozen=True, slots=True)
class Rejection:
    what: str
    source: str
    reason: str


class Variant:
    """An offer in the making: values under the names of `Offer`, and where each came from."""

    __slots__ = ("evidence", "high_price", "is_selected", "key", "known_as", "link", "spot", "values")

    def __init__(self, source: str = "", **values: object) -> None:
        self.values: dict[str, Any] = {}
        self.evidence: dict[str, Evidence] = {}
        self.link: str | None = None  # its own URL, as written
        self.key: str | None = None  # the platform's id, which a URL may hold
        self.known_as: str | None = None
        self.spot: Spot | None = None  # of its price
        self.is_selected = False
        self.high_price: Any = None  # where the price is only the low end of a range
        self.put(Evidence(source), **values)

    def __getitem__(self, name: str) -> Any:
        return self.values.get(name)

    def put(self, evidence: Evidence, **values: object) -> None:
        """An empty value changes nothing."""
        for name, value in values.items():
            if value:
                self.values[name], self.evidence[name] = value, evidence

    def fill(self, evidence: Evidence, **values: object) -> None:
        self.put(evidence, **{name: value for name, value in values.items() if name not in self.values})

    def fill_from(self, other: "Variant", *names: str) -> None:
        for name in names or other.values:
            if name in other.values and name not in self.values:
                self.values[name], self.evidence[name] = other.values[name], other.evidence[name]
                self.spot = other.spot if name == "price" else self.spot

    def copy(self) -> "Variant":
        other = Variant()
        other.values, other.high_price = dict(self.values), self.high_price
        return other

    def found_in(self, holder: dict[str, Any], key: str) -> "Variant":
        self.spot = Spot(holder, key, str(holder.get(key)))
        return self

    def drop(self, *names: str) -> None:
        for name in names:
            self.values.pop(name, None)
            self.evidence.pop(name, None)

    def flag(self, flag: Flag) -> None:
        self.values["flags"] = sorted({*self.values.get("flags", ()), flag.value})

    def unflag(self, *flags: Flag) -> None:
        if "flags" in self.values:
            self.values["flags"] = [flag for flag in self.values["flags"] if flag not in flags]

    def withhold_price(self, reason: str) -> None:
        self.drop("price", "regular_price")
        self.values["no_price_reason"] = reason


@dataclass(slots=True)
class Product:
    """As one source describes it."""

    source: str
    name: str | None
    variants: list[Variant]
    link: str | None = None
    is_surely_own: bool = False
    may_be_featured: bool = False  # such data is also on pages that only recommend the product

    @property
    def is_priced(self) -> bool:
        return any(variant["price"] for variant in self.variants)


@dataclass(frozen=True, slots=True)
class BuyForm:
    """What a buyer can select, on a page that describes one variant only."""

    has_button: bool = False
    selected: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()


@dataclass(slots=True)
class Reading:
    """All that was concluded of a page."""

    offers: list[Offer] = field(default_factory=list)
    evidence: list[dict[str, Evidence]] = field(default_factory=list)  # for each offer, by field
    variant_ids: list[str | None] = field(default_factory=list)  # for each offer
    known_as: list[str | None] = field(default_factory=list)  # for each offer
    buy_form: BuyForm = field(default_factory=BuyForm)
    shop_names: list[str] = field(default_factory=list)  # texts that name the shop itself
    rejections: list[Rejection] = field(default_factory=list)
    no_offer_reason: str | None = None
    browser_reason: str | None = None  # why the page seems to need a browser
    interstitial: str | None = None  # why it seems to be sent in place of the real page
    rule_matches: list[str] = field(default_factory=list)
    rule_misses: list[str] = field(default_factory=list)
    listing: str = ""  # for a page of other products' prices: a digest of those and its title
    is_dated: bool = False  # on a later day, the same page may say something else
    card_prices: CardPrices = field(default_factory=CardPrices)
    cuts: list[Cut] = field(default_factory=list)
