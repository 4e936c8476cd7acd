"""What extraction means for a crawl: offers, their ids, a shop's rules and challenge pages."""

import json

import pytest

from evercrawl import extract
from evercrawl_core.contracts.plain import to_plain
from support.markup import cards, ld, product, shop_page
from support.shop import Reply, page, product_page, redirect, with_index

CHALLENGE = "<title>Just a moment...</title><h2>Verify you are human</h2>"


def test_a_crawl_stores_what_extract_gives(machine, new_shop):
    sizes = [product(price, sku="T", size=size) for size, price in (("S", "10"), ("L", "14"))]
    parts = "<p>De R$ 1.499,00 por R$ 1.299,00</p><p>10x de R$ 129,90</p><p>R$ 1.169,10 no Pix</p><p>R$ 79,60/kg</p>"
    routes = {
        "/visible": shop_page(parts, below="<table><tr><th>Peso<td>16 kg</table>"),
        "/variants": ld({"@type": "ProductGroup", "name": "Tee", "hasVariant": sizes}),
        "/tax": shop_page("<p>61,50 € c/ IVA</p>", ld(product("50.00", sku="V"))),
        "/ask": shop_page("<p>Preço sob consulta</p>", ld(product("0.00", sku="Q"))),
        "/listing": shop_page(cards("4 €", "5 €", "6 €"), name="Mugs", buy=""),
        "/gone": "<title>Página não encontrada</title><p>Frete grátis acima de R$ 199</p>",
    }
    shop = new_shop(with_index(routes))
    (run,) = machine.crawl(shop)

    expected = [to_plain(offer) for path, html in routes.items() for offer in extract(html, shop.url + path[1:])]
    stored = [{key: row[key] for key in expected[0]} for row in machine.export(shop)]
    assert sorted(stored, key=json.dumps) == sorted(expected, key=json.dumps)
    assert sorted(str(row["price"]) for row in stored) == ["10", "1299.00", "14", "61.50", "None"]
    assert (run["state"], run["counts"]["product"], run["counts"]["no_product"]) == ("complete", 4, 3)
    machine("export", "--site", shop.site, "-o", "nested.parquet")
    assert '""kind"": ""pix""' in machine("export", "--site", shop.site, "--format", "csv").stdout


def test_history_follows_the_product_and_not_its_url(machine, new_shop):
    careless = {f"/{name}": product_page("1", price, name=name) for name, price in (("cup", "3"), ("bowl", "4"))}
    shop = new_shop(with_index({"/old": product_page("M", "10"), "/model-1": product_page("K1", "20"), **careless}))
    machine.crawl(shop)
    moved = {"/new": product_page("M", "12"), "/model-1": redirect("/model-2"), "/model-2": product_page("K2", "30")}
    shop.routes = with_index(moved | careless)
    machine.crawl(shop)

    histories = {}
    for row in sorted(machine.export(shop, "--history"), key=lambda row: row["fetched_at"]):
        histories.setdefault(row["offer_id"], []).append(row["price"])
    assert sorted(histories.values()) == [["10", "12"], ["20"], ["3", "3"], ["30"], ["4", "4"]]


def test_a_seeds_rules_win_and_one_that_stops_matching_is_counted(machine, new_shop):
    def odd(code, box):
        return shop_page(f'<p>9,00 €</p>{box}<i data-code="{code}"></i>', ld(product("9.00")))

    routes = {"/a": odd("A", '<b id="pay">7,<sup>50</sup></b>'), "/b": odd("B", ""), "/c": '<b id="pay">1.200</b>'}
    shop = new_shop(with_index(routes))
    machine(
        "seeds",
        "add",
        shop.url,
        "--rate",
        100,
        "--rule",
        "price=#pay",
        "--rule",
        "sku=//i/@data-code",
        "--currency",
        "usd",
    )
    (run,) = machine.run_due_seeds(shop)

    found = {
        row["url"][-1]: (row["sku"], row["price"], row["price_source"], row["flags"]) for row in machine.export(shop)
    }
    assert found == {
        "a": ("A", "7.50", "rule", ["unexpected_currency"]),
        "b": ("B", "9.00", "json-ld", ["rule_missed", "unexpected_currency"]),
        "c": (None, "1200", "rule", ["rule_missed"]),
    }
    assert run["rules"] == {"price": {"matched": 2, "missed": 1}, "sku": {"matched": 2, "missed": 1}}
    assert "The rule for price found nothing on 1 of 3 product pages" in machine("runs", "--site", shop.site).stdout


def test_a_bad_selector_rejects_the_seed_and_is_named(mode, tmp_path):
    file = tmp_path / "seeds.csv"
    file.write_text("URL;Rules.Price\nhttp://127.0.0.1:9/;div[[\n")
    assert 'line 2: rules.price: "div[[" is not a valid CSS selector' in mode("seeds", "apply", file, status=1).stderr
    assert "rules.sku" in mode("seeds", "add", "http://127.0.0.1:9/", "--rule", "sku=//b[", status=2).stderr


@pytest.mark.parametrize(
    ("mode", "status"),
    [
        *(("machine", status) for status in (200, 403, 404, 503)),
        pytest.param("cluster", 200, marks=pytest.mark.servers),
    ],
    indirect=["mode"],
)
def test_a_challenge_is_a_block_that_keeps_the_last_price_and_slows_the_host(mode, new_shop, status):
    shop = new_shop().stock(1)
    review = '<form><textarea></textarea><div class="g-recaptcha"></div>Verify you are human</form>'
    shop.routes["/c/0"] += review
    (first,) = mode.crawl(shop, rate=5)
    shop.routes |= {"/p/0": Reply(CHALLENGE, status), "/c/0": page("/p/0", "/next"), "/next": page("/a", "/b", "/c")}
    (second,) = mode.crawl(shop, rate=5)

    assert (first["state"], second["state"], second["counts"]["blocked"]) == ("complete", "partial", 1)
    assert "a challenge page: 'verify you are human'" in second["reason"]
    assert [(row["price"], row["run_id"]) for row in mode.export(shop)] == [("1.00", first["run_id"])]
    assert shop.hits[-1].time - shop.hits[-2].time > 0.3


def test_a_page_that_nests_too_deeply_gets_an_outcome(machine, new_shop):
    (run,) = machine.crawl(new_shop(with_index({"/deep": "<div>" * 500_000})))
    assert (run["counts"]["too_large"], "more than 5000 deep" in run["reason"]) == (1, True)
