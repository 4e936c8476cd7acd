"""Runs the queries of docs/queries.md in each database's own client, and compares them with `export`."""

import json
import shutil
import subprocess
from datetime import datetime
from decimal import Decimal

import pytest

from docs.pages import blocks_of
from evercrawl_store.cassandra_session import connect, keyspace_of
from support.modes import Cluster


def assert_the_queries_agree(mode, site, sku):
    """Returns the site's prices by SKU, and those that this SKU has had."""
    latest = sorted(mode.rows("export", "--site", site), key=lambda row: Decimal(row["price"]))
    own = [row for row in mode.rows("export", "--site", site, "--history") if row["sku"] == sku]
    if isinstance(mode, Cluster):
        _assert_cassandra_agrees(mode, site, latest, own)
    elif shutil.which("sqlite3"):
        _assert_sqlite_agrees(mode, site, latest, own)
    else:
        pytest.skip("the sqlite3 shell is not installed")
    return {row["sku"]: row["price"] for row in latest}, [row["price"] for row in own]


def _queries(language, site, sku=""):
    blocks = blocks_of("docs/queries.md")
    return [
        block.code.replace("shop.example", site).replace("KET-1", sku) for block in blocks if block.language == language
    ]


def _assert_sqlite_agrees(mode, site, latest, own):
    def rows(query):
        command = ["sqlite3", "-readonly", "-json", "evercrawl.db", query]
        printed = subprocess.run(command, cwd=mode.folder, capture_output=True, check=True).stdout
        return [tuple(row.values()) for row in json.loads(printed)]

    queries = _queries("sqlite", site, own[0]["sku"])
    of_the_shop, cheap, history, ranges, total = (
        rows(one.replace("'now'", f"'{own[0]['fetched_at']}'")) for one in queries
    )
    everywhere = mode.export()
    assert of_the_shop == [(row["name"], row["price"], row["currency"], row["availability"]) for row in latest]
    assert sorted(cheap) == sorted(
        (row["name"], row["price"], row["url"]) for row in everywhere if Decimal(row["price"]) < 30
    )
    assert history == [(row["fetched_at"], row["price"]) for row in own]
    prices = [float(row["price"]) for row in own]
    assert (own[0]["offer_id"], "EUR", pytest.approx(min(prices)), pytest.approx(max(prices))) in ranges
    assert [(currency, Decimal(text)) for currency, text in total] == [
        ("EUR", sum(Decimal(row["price"]) for row in everywhere))
    ]


def _assert_cassandra_agrees(mode, site, latest, own):
    session = connect(mode.settings, 30)
    with session.cluster:
        session.execute(f"USE {keyspace_of(mode.settings)}")
        of_the_shop, cheap, history = _queries("cql", site)
        months = ", ".join({f"'{row['run_id'][:6]}'" for row in own})
        history = history.replace("fb74202d7dd6456ac352db3f", own[0]["offer_id"]).replace("'202612', '202701'", months)
        of_the_shop, cheap, history = (session.execute(query).all() for query in (of_the_shop, cheap, history))
    assert sorted((*row[:2], str(row[2]), *row[3:]) for row in of_the_shop) == sorted(
        tuple(row[name] for name in ("offer_id", "name", "price", "currency", "availability")) for row in latest
    )
    assert sorted(row for row in cheap if row[0] == site) == sorted(
        (site, row["name"], Decimal(row["price"])) for row in latest if Decimal(row["price"]) < 30
    )
    assert history == [
        (datetime.fromisoformat(row["fetched_at"][:-1]), Decimal(row["price"]), row["currency"], row["availability"])
        for row in own
    ]
