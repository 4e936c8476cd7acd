"""A Google Merchant feed: RSS, Atom or a table."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, time
from io import StringIO
from xml.etree.ElementTree import Element, ParseError, iterparse

from evercrawl_core.contracts.records.products import FoundOffer
from evercrawl_core.feeds.items import FeedItem
from evercrawl_extraction.feeds.feed_page import FeedError, FeedPage, found_offer
from evercrawl_extraction.feeds.variant_links import without_its_variant, without_tracking
from evercrawl_extraction.money import clean_amount, currency_in
from evercrawl_extraction.values import clean_availability, clean_code, clean_condition, clean_gtin, clean_text

HEAD = 8192
_OPTIONS = ("color", "size", "material", "pattern")
_PRICE_TAG = re.compile(r"<(?:\w+:)?price[\s>]")
_BROKEN = "\nline"  # no column has this name
Entry = dict[str, str]


def is_one(text: str) -> bool:
    if text.lstrip().startswith("<"):
        return "base.google.com/ns/1.0" in text[:HEAD] and bool(_PRICE_TAG.search(text))
    return header_in(text) is not None


def read(text: str, at: datetime) -> FeedPage:
    """`at` is the time of the fetch, by which a sale is on or not."""
    try:
        entries = _xml_entries(text) if text.lstrip().startswith("<") else _table_entries(text)
        items, broken = [], None
        for entry in entries:
            items.append(_item(entry, at))
            broken = broken or entry.get(_BROKEN)
    except (ParseError, csv.Error) as error:
        raise FeedError(f"is cut short or malformed ({error})") from None
    links = without_tracking([item.url for item in items])
    items = [replace(item, url=link) for item, link in zip(items, links, strict=True)]
    return FeedPage(items, fault=broken and f"is cut short or malformed (line {broken} lacks columns)")


def _xml_entries(text: str) -> Iterator[Entry]:
    if "<!ENTITY" in text:
        raise FeedError("declares XML entities")
    for _, element in iterparse(StringIO(text.lstrip())):
        if field_name(element.tag) in ("item", "entry"):
            # Its own children only, since `shipping` has a price too. Those with `g:` come last, and win.
            children = sorted(element, key=lambda child: "google" in child.tag)
            yield {field_name(child.tag): value for child in children if (value := _value(child))}
            element.clear()


def _value(element: Element) -> str | None:
    return (element.text or "").strip() or (
        element.get("href") if element.get("rel", "alternate") == "alternate" else None
    )


def _table_entries(text: str) -> Iterator[Entry]:
    """A row that lacks columns, as after a line break in a title, has only a `line`."""
    start, separator = header_in(text) or (0, "\t")
    rows = csv.reader(StringIO(text[start:], newline=""), delimiter=separator)
    names, above = [field_name(cell) for cell in next(rows)], text.count("\n", 0, start)
    for row in (row for row in rows if "".join(row).strip()):
        is_whole = len(row) > max(names.index("link"), names.index("price"))
        yield dict(zip(names, map(str.strip, row), strict=False)) if is_whole else {_BROKEN: str(above + rows.line_num)}


def header_in(text: str) -> tuple[int, str] | None:
    """Where it starts, and its separator."""
    tries = ((line, separator) for line in re.finditer(r"[^\r\n]+", text[:HEAD]) for separator in "\t,;|")
    return next(
        ((line.start(), one) for line, one in tries if {"link", "price"} <= {*map(field_name, line[0].split(one))}),
        None,
    )


def field_name(written: str) -> str:
    return re.split(r"[}:]", written.strip(' "\ufeff').lower())[-1].replace(" ", "_")


def _item(entry: Entry, at: datetime) -> FeedItem:
    url, variant_id = without_its_variant(entry.get("link", ""))
    with suppress(ValueError):
        if (found := _offer(entry, variant_id, at)).offer.price:
            # Its `id` is often not the page's SKU, so it counts only where nothing else tells variants apart.
            needs_its_id = "item_group_id" in entry and not (variant_id or found.offer.options)
            return FeedItem(url, [found if needs_its_id else replace(found, known_as="")])
    return FeedItem(url, variants=0)  # so that its page is read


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
    """A sale with no dates is on. Raises ValueError for dates that are not ISO 8601."""
    start, end = period.split("/") if period else ("", "")
    return (_moment(start, time.min) or at) <= at <= (_moment(end, time.max) or at)


def _moment(written: str, of_the_day: time) -> datetime | None:
    if not written.strip():
        return None
    moment = datetime.fromisoformat(written.strip())
    moment = moment if ":" in written else datetime.combine(moment, of_the_day)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
