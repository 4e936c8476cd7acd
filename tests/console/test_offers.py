"""An offer's chart and source, and fixing its price."""

import re

from playwright.sync_api import expect

from console.browsing import PHONE, fill, follow, go, names, press, rows, stretches, tile
from support.shop import with_index


def test_a_chart_has_a_gap_where_there_was_no_such_price(filled, visit):
    page = visit(filled.offer("whisk"))
    before, after = stretches(page)
    assert after[0] - before[1] > 0.05
    assert len(stretches(go(page, filled.api, filled.offer("wasserkocher")))) == 1

    ((start, end),) = stretches(go(page, filled.api, filled.offer("shy spoon")))
    assert start + 0.02 < end < 0.9
    expect(tile(page, "Price")).to_have_text("No price")
    expect(tile(page, "Lowest")).to_have_text("€3.00")

    (euros,), (crowns,) = (stretches(go(page, filled.api, filled.offer("egg cup")), chart) for chart in (0, 1))
    assert euros[0] < crowns[0] and euros[1] < crowns[1]
    expect(page.locator(".legend")).to_contain_text(["Price in EUR", "Price in SEK"])


def test_prices_are_whole_and_in_their_own_currency(filled, visit):
    page = visit("shops")
    page.set_viewport_size(PHONE)
    shown = {"カラス": "IDR 11,000,000", "lodz": "SEK 45", "ガラス": "JP¥1,200", "towel": "$4.99"}
    for words, price in shown.items():
        page.evaluate("painted.length = 0")
        go(page, filled.api, filled.offer(words))
        expect(tile(page, "Price")).to_have_text(re.compile(re.escape(price).replace(r"\ ", r"\s") + r"(\.00)?$"))
        labels = page.evaluate("painted")
        assert all(label["isWhole"] for label in labels), labels
        assert any(label["text"].replace("\xa0", " ").startswith(price[:2]) for label in labels), labels
    expect(tile(go(page, filled.api, filled.offer("ガラス")), "Price")).to_have_text("JP¥1,200")


def test_the_source_opens_at_the_price(filled, visit):
    page = visit(filled.offer("towel"))
    press(page, "Show its source")
    expect(page.locator("pre mark")).to_have_text(re.compile(r"^\$?4.99$"))
    expect(page.locator("pre mark")).to_be_in_viewport(ratio=1)


def mug_page(price):
    return f"""<!doctype html><title>Mug</title><h1>Stoneware mug</h1><p class="price">€4.00</p>
        <button>Add to cart</button><div id="buy">With its lid <span class="amount">€{price}</span></div>"""


def test_a_wrong_price_is_fixed_and_its_history_corrected(served, new_shop, page):
    api = served
    shop = new_shop()
    for price in ("11.00", "12.50"):
        shop.routes = with_index({"/mug": mug_page(price)})
        api.run(shop, max_pages=20, cron="@yearly")
    names(go(page, api, f"shop/{shop.site}"), "Offers").click()
    expect(tile(page, "Price")).to_have_text("€4.00")
    follow(page, "Fix a wrong price")
    for rule, told in (("p[", "The rule"), (".nothing", re.compile("no|not"))):
        fill(page, {"Rule": rule})
        press(page, "Try the rule")
        expect(page.locator("form .notice")).to_contain_text(told)
        expect(page.get_by_role("button", name="Save the rule")).to_be_disabled()
    press(page, "€12.50")
    expect(rows(page)).to_have_text([re.compile("Stoneware mug.*€12.50")])
    assert api.items("seeds", site=shop.site)[0]["rules"] == {}

    press(page, "Save the rule")
    expect(page.get_by_text("The rule is saved.")).to_be_visible()
    (seed,) = api.items("seeds", site=shop.site)
    assert (seed["rules"], seed["max_pages"]) == ({"price": "span.amount"}, 20)
    press(page, "Correct the history")
    expect(page.get_by_text("The history is corrected.")).to_be_visible()
    follow(page, "Stoneware mug")
    expect(rows(page, "Changes")).to_contain_text(["€12.50", "€11.00"])
    expect(tile(page, "Lowest")).to_have_text("€11.00")
