"""What one page says of one offer's identity, and the keys under which that is indexed."""

import re
from dataclasses import dataclass, field

from evercrawl_core.contracts.records.products import FoundOffer, PageOffers
from evercrawl_core.web.barcodes import check_digit
from evercrawl_core.web.page_addresses import Address, address_of, page_key
from evercrawl_core.web.product_names import words_of
from evercrawl_core.web.urls import digest
from evercrawl_store.clue_keys import clue_key
from evercrawl_store.documents import Document
from evercrawl_store.offers import SOURCE, source_url

_OF_THE_OFFER = ("name", "brand", "sku", "gtin", "seller", "condition", "options")
_STOCK_NOTE = re.compile(
    r"\s*(?:[(\[]|\s[-–]\s)[^()\[\]]{0,20}(?:sold out|stock|left\b|availab|back.?order|pre.?order|ausverkauft|nur noch"
    r"|verfügbar|lieferbar|lager|épuisé|disponib|rupture|agotad|esgotad|esaurit|uitverkocht|voorraad|dostępn|наличии"
    r"|tükendi|売り切れ|在庫).*"
)


@dataclass(slots=True)
class Clues:
    url: str
    market: str | None = None
    name: str | None = None
    brand: str | None = None
    sku: str | None = None
    gtin: str | None = None
    seller: str | None = None
    condition: str | None = None
    options: dict[str, str] = field(default_factory=dict)
    variant_id: str | None = None
    choices: list[str] = field(default_factory=list)
    is_sold_by_shop: bool = False
    canonical: str = ""  # its page key, where it names another page
    language: str = ""
    translations: str = ""
    asks_for_text: bool = False
    is_foreign: bool = False  # its URL is for another language or region than its seed's
    has_siblings: bool = False  # on its page
    ignore_params: list[str] = field(default_factory=list)
    known_as: str | None = None  # its code for recognition, where the SKU that a buyer sees is another
    is_from_feed: bool = False  # alone: its page has not been read

    @property
    def address(self) -> Address:
        return address_of(self.url, self.ignore_params)

    @property
    def words(self) -> frozenset[str]:
        return words_of(self.name or "")

    @property
    def code(self) -> str:
        return ((self.sku or "") if self.known_as is None else self.known_as).casefold()

    @property
    def barcode(self) -> str:
        """Equal for each length of a GTIN, and for both forms of an ISBN."""
        digits = self.gtin or ""
        if len(digits) == 10:
            digits = f"978{digits[:9]}"
            return f"{digits}{check_digit(digits)}"
        return digits.lstrip("0")

    @property
    def variant(self) -> frozenset[str]:
        return frozenset(_STOCK_NOTE.sub("", value.casefold()) for value in self.options.values())

    @property
    def rank(self) -> tuple[int, ...]:
        """Of an offer's pages, the lowest is its own."""
        address = self.address
        return (
            address.is_form,
            bool(self.canonical),
            self.is_foreign,
            self.asks_for_text,
            bool(address.locale) + (address.locale[:2] not in ("", "en")),
            len(address.parameters),
            len(address.segments),
            len(self.url),
        )

    def describe_as(self, other: "Clues") -> None:
        for name in (*_OF_THE_OFFER, "known_as"):
            setattr(self, name, getattr(other, name))

    def is_on(self, url: str, market: str | None, ignored: list[str]) -> bool:
        return self.market == market and (self.url == url or page_key(self.url, ignored) == page_key(url, ignored))


def clues_of(found: FoundOffer, page: PageOffers) -> Clues:
    own, start_url = address_of(page.url, page.ignore_params), page.visit.start_url
    canonical = page_key(page.canonical, page.ignore_params) if page.canonical else own.key
    return Clues(
        page.url,
        page.market,
        **{name: getattr(found.offer, name) for name in _OF_THE_OFFER},
        variant_id=found.variant_id,
        known_as=found.known_as,
        choices=found.choices,
        is_sold_by_shop=found.is_sold_by_shop,
        canonical="" if canonical == own.key else canonical,
        language=page.language,
        translations=page.translations,
        asks_for_text=page.asks_for_text,
        is_foreign=own.locale != (address_of(start_url).locale if start_url else ""),
        has_siblings=len(page.offers) > 1,
        ignore_params=page.ignore_params,
        is_from_feed=bool(page.feed_url) and not page.is_filled_in,
    )


def clues_in(row: Document) -> Clues:
    """The few that a stored observation has."""
    url, source = source_url(row), row.get(SOURCE, {})
    described = {name: row[name] for name in _OF_THE_OFFER} | {
        name: source.get(name) for name in ("variant_id", "known_as")
    }
    return Clues(url, row["market"], **described, is_foreign=bool(address_of(url).locale))


def relatives_keys(clues: Clues) -> set[str]:
    """They find the offers on other pages that this one may repeat or continue."""
    address = clues.address
    values = {
        ("kin", address.neutral_key),
        ("kin", address.key),
        ("kin", clues.canonical),
        ("kin", clues.translations),
        ("sku", clues.code),
        ("gtin", clues.barcode),
        ("name", " ".join(sorted(clues.words))),
    }
    return {clue_key(kind, clues.market, value) for kind, value in values if value}


def parents_keys(clues: Clues) -> set[str]:
    """A form lies at most a few steps below its product, under a heading of its own."""
    address = clues.address
    paths = ("/".join(address.segments[:length]) for length in range(len(address.segments), 0, -1)[:4])
    return {clue_key("kin", clues.market, digest(address.host, path)) for path in paths} if address.is_form else set()


def any_market_key(url: str) -> str:
    return clue_key("page in any market", None, page_key(url))
