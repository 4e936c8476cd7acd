"""The sample that shows whether pages may be skipped for their essence."""

import random
from decimal import Decimal

from evercrawl_extraction.responses.essence import Essence
from support.ring import Ring
from support.shop import page, product_page


def routes_at(price):
    return {"/": page(*(f"/p/{n}" for n in range(40)))} | {f"/p/{n}": product_page(f"S{n}", price) for n in range(40)}


def test_an_essence_that_hides_a_change_is_found_out_and_its_run_reads_every_page_after_all(monkeypatch):
    monkeypatch.setattr(Essence, "_digest", lambda *_: "always")
    ring = Ring(random.Random(1), takeovers=0.2)
    ring.crawl(routes_at("10.00"))
    for price in ("11.00", "12.00"):
        changes = ring.crawl(routes_at(price))
        assert [change["kind"] for change in changes] == ["price"] * 40
        assert {Decimal(row["price"]) for row in ring.export()} == {Decimal(price)}
        assert ring.partition.ended[-1].counts == {"no_product": 1, "product": 40}
    assert len(ring.paths) == 41
