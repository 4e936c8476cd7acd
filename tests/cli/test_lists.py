"""The API's lists: searched, sorted, filtered and downloaded."""

import csv
import io
import random

import openpyxl

from support.command import eventually
from support.competitors import CATALOG, GRINDER, KETTLE, TOASTER, Competitor
from support.modes import Cluster


def downloaded(api, path, **query):
    """The rows of the CSV file, which the workbook must have too."""
    text, book = (api.get(path, params=query | {"format": one}).raise_for_status() for one in ("csv", "xlsx"))
    assert book.headers["content-disposition"].endswith('.xlsx"')
    rows = list(csv.DictReader(io.StringIO(text.content.decode("utf-8-sig"))))
    assert openpyxl.load_workbook(io.BytesIO(book.content)).active.max_row == len(rows) + 1
    return rows


def column(rows, name):
    return [row[name] for row in rows]


def test_offers_of_all_shops_are_searched_and_sorted_as_they_change(mode, new_shop):
    numbers = random.Random(0).sample(range(1, 13), 12)
    one = Competitor(new_shop(), **{f"m{n}": (f"Zorblat mug {n}", str(20 - n), {}) for n in numbers})
    other = Competitor(new_shop(), **{"KET-0017": ("Zorblat Łódź", "5", {}), "g": ("=Zorblatガラス", "6", {})})
    with mode.serving() as api:
        api.run(one.shop), api.run(other.shop)

        def names(**query):
            return column(api.items("offers", limit=5, **query), "name")

        mugs = [f"Zorblat mug {n}" for n in range(1, 13)]
        assert names(site=one.site, sort="name") == names(site=one.site, sort="-price") == mugs
        assert names(q="ZORBLAT") == ["=Zorblatガラス", "Zorblat Łódź", *mugs]
        assert names(q="ket0017") == names(q="lodz zorb") == ["Zorblat Łódź"]
        assert (names(q="zorblat ガラス"), names(q="zorblat カラス")) == (["=Zorblatガラス"], [])
        assert column(downloaded(api, "offers", q="zorblat", sort="price"), "name")[:2] == [
            "Zorblat Łódź",
            "'=Zorblatガラス",
        ]
        assert len(downloaded(api, "offers", site=one.site, limit=2)) == 12

        one.sell("m1", name="Zorblat mug 1 Quux", price="1")
        one.sell("m2", price="19")
        api.run(one.shop)
        assert names(q="quux zorblat") == names(site=one.site, sort="price")[:1] == ["Zorblat mug 1 Quux"]

        def changed(**query):
            return sorted(column(api.items("changes", site=one.site, **query), "sku"))

        assert [changed(direction="drop"), changed(direction="rise")] == [["m1"], ["m2"]]
        assert [changed(min_percent=5), changed(min_percent=6)] == [["m1", "m2"], ["m1"]]
        assert column(downloaded(api, "changes", site=one.site, direction="rise"), "new_price") == ["19"]


def test_a_watch_list_has_its_own_offers_and_a_chart_has_a_gap_where_one_was_gone(mode, new_shop):
    shop = Competitor(new_shop(), a=("Mug", "5", {}), b=("Jug", "7", {}), c=("Pot", "9", {}))
    with mode.serving() as api:
        api.run(shop.shop)
        (jug,) = api.items("offers", site=shop.site, q="jug")
        shop.drop("b")
        api.run(shop.shop), api.run(shop.shop)
        gone = eventually(lambda: api.items("offers", site=shop.site, delisted=True))
        assert column(gone, "name") == ["Jug"]
        shop.sell("b", name="Jug", price="8")
        api.run(shop.shop)
        points = api.read(f"offers/{shop.site}/{jug['offer_id']}/prices")["points"]
        assert [(one["price"], one["availability"]) for one in points] == [
            ("7", "in_stock"),
            (None, "delisted"),
            ("8", "in_stock"),
        ]
        assert column(downloaded(api, f"offers/{shop.site}/{jug['offer_id']}/history"), "price") == ["8", "7"]

        seed_id = f"watch {shop.site}"
        api.post("seeds", json={"id": seed_id, "watch": [f"{shop.shop.url}p/a"], "rate": 200}).raise_for_status()
        eventually(lambda: len(api.items("seeds", site=shop.site)) == 2)
        assert column(api.items("offers", site=shop.site, seed=seed_id), "name") == ["Mug"]


def test_an_uploaded_catalogue_is_compared_in_order_with_totals_that_add_up(own_mode, new_shop):
    if isinstance(own_mode, Cluster):
        own_mode.services.start("matcher")
    one = Competitor(new_shop(), a=("Kettle", "36", {"gtin13": KETTLE}), b=("Toaster", "15", {"gtin13": TOASTER}))
    other = Competitor(new_shop(), a=("Kettle", "44", {"gtin13": KETTLE}), e=("Grinder", "60", {"gtin13": GRINDER}))
    with own_mode.serving() as api:
        api.run(one.shop), api.run(other.shop)

        def ids(**query):
            return column(api.items("compare", limit=2, **query), "id")

        assert (api.read("compare")["has_catalog"], ids(), ids(q="toaster")) == (False, [KETTLE], [])
        assert api.post("catalog/file", content=b"\0\1").status_code == 400
        typed = ("Our prices\n" + CATALOG + "X1,Mug,,,,cheap,EUR\n").replace(",", ";").encode("utf-16")
        tried = api.post("catalog/file?dry_run=true", content=typed)
        assert (tried.status_code, tried.json()["added"], api.items("catalog")) == (422, 5, [])
        assert api.post("catalog/file", content=typed).json()["faults"][0].startswith("line 8: price")
        eventually(lambda: ids() == ["T1", "K1", "G1", "H1", "C1"])
        assert api.read("compare")["totals"] == dict(products=5, undercut=2, cheapest=1, uncompared=2, in_review=0)
        assert ids(sort="price") == ["C1", "T1", "K1", "G1", "H1"]
        assert [ids(site=other.site), ids(site=other.site, standing="undercut")] == [["K1", "G1"], []]
        assert (ids(standing="cheapest"), ids(q="aria kettle")) == (["G1"], ["K1"])
        assert column(downloaded(api, "compare", standing="undercut"), "lowest_price") == ["15", "36"]
        assert column(downloaded(api, "catalog", q="aria"), "id") == ["K1", "T1"]
        assert column(downloaded(api, "matches", site=one.site), "id") == ["K1", "T1"]

        api.post("catalog/file?replace=true&currency=eur", content=f"id,name,ean,price\nK1,Kettle,{KETTLE},30")
        assert (ids(standing="undercut"), ids(standing="cheapest")) == ([], ["K1"])
        assert column(api.read("catalog/prices", id="K1")["points"], "price") == ["40.00", "30.00"]


def test_the_read_only_token_changes_nothing(machine):
    assert "needs another token" in machine("serve", "--port", 0, status=1, EVERCRAWL_API_READ_TOKEN="look").stderr
    with machine.serving(EVERCRAWL_API_TOKEN="all", EVERCRAWL_API_READ_TOKEN="look") as api:
        assert api.get("session").status_code == 401
        api.headers["authorization"] = "Bearer all"
        assert api.read("session") == {"has_token": True, "may_write": True}
        api.headers["authorization"] = "Bearer look"
        assert (api.read("session")["may_write"], api.items("offers", q="mug")) == (False, [])
        for path, operations in api.read(f"{api.url}openapi.json")["paths"].items():
            for method in operations.keys() - {"get"}:
                assert api.request(method, api.url + path[1:]).status_code == 403
