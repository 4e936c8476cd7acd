"""Puts offers, products and matches into the index, and works out again the comparisons that they concern."""

import json
from collections import defaultdict
from collections.abc import Mapping

from evercrawl_api.index.tables import IN_LIST, Tables, as_list
from evercrawl_api.index.words import grams, searchable, sortable
from evercrawl_core.catalog.comparing import Exchange
from evercrawl_matching.price_comparison import cheaper_sites, comparison_of, standing_of
from evercrawl_matching.side_by_side import group_ids
from evercrawl_store.documents import Document
from evercrawl_store.matches import MatchStatus
from evercrawl_store.offers import indexed_part

COMPARED_AT_ONCE = 100
_TERMS = ("price", "currency", "availability", "condition", "flags", "seller", "market")  # all that counts
_UNCOUNTED: Document = dict.fromkeys(("name", "url", "fetched_at", "delisted_at")) | {"options": {}}


def put_offers(tables: Tables, stored: Mapping[str, Document | None], *, are_new: bool = False) -> None:
    offers = list(filter(None, map(indexed_part, stored.values())))
    rows = [(row, grams(row[-2])) for row in map(_offer_row, offers)]
    codes = [(code, one["offer_id"], one["site"]) for one in offers for code in group_ids(one)]
    with tables.writing() as db:
        if not are_new:
            ids = [as_list(stored)]
            gone = db.execute(f"DELETE FROM offers WHERE id {IN_LIST} RETURNING number, words", ids).fetchall()
            forgotten = [(number, grams(words)) for number, words in sorted(gone)]
            db.executemany("INSERT INTO grams (grams, rowid, text) VALUES ('delete', ?, ?)", forgotten)
            db.execute(f"DELETE FROM codes WHERE offer {IN_LIST}", ids)
            db.execute(f"INSERT OR IGNORE INTO outdated SELECT product FROM pairs WHERE offer {IN_LIST}", ids)
        (first,) = db.execute("SELECT coalesce(max(number), 0) + 1 FROM offers").fetchone()
        numbered = list(enumerate(rows, first))
        db.executemany(f"INSERT INTO offers VALUES (?{', ?' * 8})", [(number, *row) for number, (row, _) in numbered])
        db.executemany("INSERT INTO grams (rowid, text) VALUES (?, ?)", [(at, text) for at, (_, text) in numbered])
        db.executemany("INSERT OR IGNORE INTO codes VALUES (?, ?, ?)", codes)


def _offer_row(offer: Document) -> tuple[str, str, str | None, bool, str | None, float | None, str, str]:
    options = offer["options"].values()
    return (
        offer["offer_id"],
        offer["site"],
        offer["market"],
        bool(offer["delisted_at"]),
        sortable(" ".join([offer["name"], *options])) if offer["name"] else None,
        _number(offer["price"]),
        searchable(*(offer[name] for name in ("name", "brand", "sku", "gtin", "mpn")), *options),
        json.dumps([offer[name] for name in _TERMS]),
    )


def put_products(tables: Tables, stored: Mapping[str, Document | None]) -> None:
    rows = [
        (
            one["id"],
            sortable(" ".join([one["name"], *one["options"].values()])),
            _number(one["price"]),
            searchable(*(one[name] for name in ("id", "name", "brand", "gtin", "mpn")), *one["options"].values()),
            json.dumps({name: one[name] for name in ("id", "site", "price", "currency", "condition")}),
        )
        for one in filter(None, stored.values())
    ]
    with tables.writing() as db:
        db.execute(f"DELETE FROM products WHERE id {IN_LIST}", [as_list(stored)])
        db.executemany("INSERT INTO products (id, name, price, words, document) VALUES (?, ?, ?, ?, ?)", rows)
        db.executemany("INSERT OR IGNORE INTO outdated VALUES (?)", [row[:1] for row in rows])


def put_pairs(tables: Tables, stored: Mapping[tuple[str, str], Document | None]) -> None:
    """By the ids of the product and of the offer."""
    rows = [(*ids, pair["site"], pair["status"]) for ids, pair in stored.items() if pair]
    with tables.writing() as db:
        db.executemany("DELETE FROM pairs WHERE product = ? AND offer = ?", [ids for ids in stored if not stored[ids]])
        db.executemany("INSERT OR REPLACE INTO pairs VALUES (?, ?, ?, ?)", rows)
        db.executemany("INSERT OR IGNORE INTO outdated VALUES (?)", [ids[:1] for ids in stored])


def outdate_all(tables: Tables) -> None:
    with tables.writing() as db:
        db.execute("INSERT OR IGNORE INTO outdated SELECT id FROM products")


def compare_some(tables: Tables, exchange: Exchange) -> bool:
    """Of those that are outdated. Returns whether there were any."""
    ids = [one for (one,) in tables.read("SELECT product FROM outdated LIMIT ?", COMPARED_AT_ONCE)]
    if not ids:
        return False
    offers = defaultdict[tuple[str, str], list[Document]](list)
    query = (
        "SELECT product, status, offer, offers.site, terms FROM pairs JOIN offers ON offers.id = offer "
        f"WHERE product {IN_LIST} AND NOT is_delisted"
    )
    for product_id, status, offer_id, site, terms in tables.read(query, as_list(ids)):
        named = {"offer_id": offer_id, "site": site}
        offers[product_id, status].append(_UNCOUNTED | named | dict(zip(_TERMS, json.loads(terms), strict=True)))
    rows = []
    for (document,) in tables.read(f"SELECT document FROM products WHERE id {IN_LIST}", as_list(ids)):
        product = _UNCOUNTED | json.loads(document)
        matched, doubtful = (
            [one for one in offers[product["id"], status] if one["site"] != product["site"]]
            for status in (MatchStatus.MATCHED, MatchStatus.REVIEW)
        )
        rows.append(_compared_row(comparison_of(product, matched, len(doubtful), exchange)))
    with tables.writing() as db:
        columns = "standing, in_review, lowest, gap, rank, offers, sites, cheaper_sites"
        db.executemany(f"UPDATE products SET ({columns}) = (?{', ?' * 7}) WHERE id = ?", rows)
        db.execute(f"DELETE FROM outdated WHERE product {IN_LIST}", [as_list(ids)])
    return True


def _compared_row(row: Document) -> tuple[object, ...]:
    sites = {one["site"] for one in row["competitors"]}
    return (
        standing_of(row),
        row["in_review"],
        _number((row["lowest"] or {}).get("price")),
        *(row[name] for name in ("gap_percent", "rank", "offers")),
        *(f" {' '.join(some)} " for some in (sites, cheaper_sites(row))),
        row["id"],
    )


def _number(price: str | None) -> float | None:
    return None if price is None else float(price)
