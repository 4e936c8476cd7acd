"""A Google Merchant feed: RSS, Atom or a table with tabs."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, time
from io import StringIO
from xml.etree.ElementTree import Element, ParseError, iterparse

from evercrawl_core.contracts.records.products import FoundOffer
from evercrawl_core.feeds.items import FeedItem
from evercrawl_extraction.feeds.feed_page import FeedError, FeedPage, found_offer
from evercrawl_extraction.feeds.variant_links import without_its_variant
from evercrawl_extraction.money import clean_amount, currency_in
from evercrawl_extraction.values import clean_availability, clean_code, clean_condition, clean_gtin, clean_text

HEAD = 8192
_OPTIONS = ("color", "size", "material", "pattern")
_PRICE_TAG = re.compile(r"<(?:\w+:)?price[\s>]")
Entry = dict[str, str]


def is_one(text: str) -> bool:
    if text.lstrip().startswith("<"):
        return "base.google.com/ns/1.0" in text[:HEAD] and bool(_PRICE_TAG.search(text))
    return _header_at(text) is not None


def read(text: str, at: datetime) -> FeedPage:
    """`at` is the time of the fetch, by which a sale is on or not."""
    try:
        entries = _xml_entries(text) if text.lstrip().startswith("<") else _table_entries(text)
        return FeedPage([_item(entry, at) for entry in entries])
    except (ParseError, csv.Error) as error:
        raise FeedError(f"is cut short or malformed ({error})") from None


def _xml_entries(text: str) -> Iterator[Entry]:
    if "<!ENTITY" in text:
        raise FeedError("declares XML entities")
    for _, element in iterparse(StringIO(text.lstrip())):
        if _name(element.tag) in ("item", "entry"):
            # Its own children only, since `shipping` has a price too. Those with `g:` come last, and win.
            children = sorted(element, key=lambda child: "google" in child.tag)
            yield {_name(child.tag): value for child in children if (value := _value(child))}
            element.clear()


def _value(element: Element) -> str | None:
    return (element.text or "").strip() or (
        element.get("href") if element.get("rel", "alternate") == "alternate" else None
    )


def _table_entries(text: str) -> Iterator[Entry]:
    rows = csv.reader(StringIO(text[_header_at(text) :], newline=""), delimiter="\t")
    names = [_name(cell) for cell in next(rows)]
    for row in filter(any, rows):
        if len(row) <= max(names.index("link"), names.index("price")):
            raise FeedError(f"is cut short or malformed (line {rows.line_num} lacks columns)")
        yield {name: cell.strip() for name, cell in zip(names, row, strict=False)}


def _header_at(text: str) -> int | None:
    lines = re.finditer(r"[^\r\n]+", text[:HEAD])
    return next((line.start() for line in lines if {"link", "price"} <= set(map(_name, line[0].split("\t")))), None)


def _name(written: str) -> str:
    return re.split(r"[}:]", written.strip(' "\ufeff').lower())[-1].replace(" ", "_")


def _item(entry: Entry, at: datetime) -> FeedItem:
    url, variant_id = without_its_variant(entry.get("link", ""))
    offer = _offer(entry, variant_id, at)
    return FeedItem(url, [offer]) if offer.offer.price else FeedItem(url, variants=0)


def _offer(entry: Entry, variant_id: str | None, at: datetime) -> FoundOffer:
    is_on_sale = bool(entry.get("sale_price")) and _is_within(entry.get("sale_price_effective_date", ""), at)
    field = "sale_price" if is_on_sale else "price"
    currency = currency_in(entry.get(field)) or currency_in(entry.get("price"))
    return found_offer(
        variant_id,
        f"{field} of item {clean_text(entry.get('id'))}",
        name=clean_text(entry.get("title")),
        brand=clean_text(entry.get("brand")),
        sku=clean_code(entry.get("id")),
        gtin=clean_gtin(entry.get("gtin")),
        mpn=clean_code(entry.get("mpn")),
        price=clean_amount(entry.get(field), currency),
        regular_price=clean_amount(entry.get("price"), currency),
        currency=currency,
        availability=clean_availability(entry.get("availability")),
        condition=clean_condition(entry.get("condition")),
        options={name: value for name in _OPTIONS if (value := clean_text(entry.get(name)))},
        image=clean_text(entry.get("image_link")),
    )


def _is_within(period: str, at: datetime) -> bool:
    """A sale with no dates, or with dates that cannot be read, is on."""
    start, end = (_moment(*pair) for pair in zip(period.partition("/")[::2], (time.min, time.max), strict=True))
    return (start or at) <= at <= (end or at)


def _moment(written: str, of_the_day: time) -> datetime | None:
    with suppress(ValueError):
        moment = datetime.fromisoformat(written.strip())
        moment = moment if ":" in written else datetime.combine(moment, of_the_day)
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None
