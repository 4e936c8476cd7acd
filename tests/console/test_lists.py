"""Searching, sorting, filtering and downloading, and the view that the address keeps."""

import io
import re
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from openpyxl import load_workbook
from playwright.sync_api import expect

from console.browsing import download, downloaded_rows, fill, go, names, press, rows, settled, sign_in, tile
from console.filled import HOSTILE, TOKEN
from support.competitors import Competitor


def test_one_box_searches_all_shops(visit):
    page = visit("shops")
    box = page.get_by_label("Search all shops")
    for words, found in {
        "ket001": HOSTILE,
        "LODZ": "Łódź poster",
        "ガラス": "ガラス",
        "whisk": "Wandering whisk",
    }.items():
        box.fill(words)
        expect(names(page)).to_have_text([found])
        expect(box).to_be_focused()
    expect(rows(page)).to_contain_text("Kitchen & Co")
    box.fill("zzzz")
    expect(page.get_by_text("No offer has “zzzz”")).to_be_visible()
    page.go_back()
    expect(box).to_have_value("")


def test_all_of_a_shop_is_sorted_and_not_only_its_first_rows(filled, visit):
    page = visit(f"shop/{filled.big.site}")
    prices = sorted(filled.big.prices.values(), key=float)
    cells = rows(page, "Offers").locator("strong .price")
    for expected in (prices, prices[::-1]):
        press(page, "Price")
        expect(cells).to_have_text([f"€{price}" for price in expected[:50]])
    for count in (100, 130):
        press(page.get_by_role("region", name="Offers"), "Show more")
        expect(cells).to_have_text([f"€{price}" for price in prices[::-1][:count]])


def test_a_view_and_its_place_survive_back_reload_and_sharing(visit, stranger):
    page = visit("shops")
    fill(page, {"Search all shops": "product"})
    press(page, "Price")
    expect(page.locator("[aria-sort]")).to_have_text("Price")
    press(settled(page), "Show more")
    link = names(page).nth(80)
    link.scroll_into_view_if_needed()
    name, place = link.inner_text(), page.evaluate("scrollY")
    link.click()
    expect(page.get_by_role("heading", level=1)).to_have_text(name)

    def check(page):
        expect(names(page).nth(80)).to_have_text(name)
        expect(page.get_by_label("Search all shops")).to_have_value("product")
        assert settled(page).evaluate("scrollY") == place > 0

    page.go_back()
    check(page)
    page.reload()
    check(page)
    stranger.goto(page.url)
    check(sign_in(stranger, TOKEN))


def test_open_views_get_new_prices_and_keep_the_focus_and_the_place(api, new_shop, page):
    word = f"zebra{len(api.items('seeds'))}x"
    shop = Competitor(new_shop(), **{f"s{n}": (f"{word} {n:02}", f"{10 + n}.00", {}) for n in range(20)})
    api.run(shop.shop)
    link = names(go(page, api, f"search?q={word}&sort=price")).filter(has_text=" 19")
    offer = page.context.new_page()
    offer.goto(api.url + link.get_attribute("href"))
    expect(tile(offer, "Price")).to_have_text("€29.00")
    link.focus()
    place = page.evaluate("scrollY")

    shop.sell("s19", price="27.50")
    api.run(shop.shop)
    expect(rows(page).nth(18)).to_contain_text("€27.50")
    expect(link).to_be_focused()
    assert page.evaluate("scrollY") == place > 0
    expect(tile(offer, "Price")).to_have_text("€27.50")
    expect(rows(offer, "Changes")).to_have_count(2)


def test_changes_by_shop_direction_size_and_date_with_their_markets(filled, visit):
    page = visit("changes?kind=price")
    page.get_by_label("Direction").select_option("rise")
    expect(rows(page).get_by_text("Market")).to_have_count(2)
    assert set(rows(page).get_by_text("Market").all_inner_texts()) == {"Market: germany", "Market: france"}
    page.get_by_label("Size").select_option("10")
    expect(page.get_by_text("No change fits")).to_be_visible()
    page.get_by_label("Direction").select_option("")
    page.get_by_label("Shop", exact=True).fill("kitchen")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile(f"site={filled.kitchen.site}"))
    expect(rows(page)).to_have_text([re.compile("Wasserkocher.*Kitchen & Co.*€45.00 → €36.00▼ 20.0%")])

    day = datetime.fromisoformat(rows(page).locator("time").get_attribute("datetime"))
    day = day.astimezone(ZoneInfo("Europe/Madrid")).date()
    for first, last, count in ((1, 1, 0), (0, 0, 1), (-1, -1, 0)):
        fill(page, {"From": str(day + timedelta(first)), "To": str(day + timedelta(last))})
        expect(rows(settled(page))).to_have_count(count)


def test_each_list_downloads_with_its_filters(filled, visit):
    page = visit(f"shop/{filled.big.site}?sort=-price")
    offers = page.get_by_role("region", name="Offers")
    assert [row["price"] for row in downloaded_rows(page, offers)] == sorted(filled.big.prices.values(), key=float)[
        ::-1
    ]
    assert load_workbook(io.BytesIO(download(page, offers, "xlsx"))).active.max_row == 131
    counts = {
        f"shop/{filled.big.site}/Favourites": 1,
        f"run/{filled.big.site}/{filled.big_run['run_id']}?outcome=not_found": 1,
        "search?q=ラス": 2,
        "shops?tag=competitor": 2,
        "changes?direction=rise": 2,
        "compare?standing=undercut": 2,
        "product/K1": 2,
        "catalogue?q=aria": 2,
        "review": 1,
        "notifications": 1,
        filled.offer("wasserkocher"): 6,
    }
    for route, count in counts.items():
        assert len(downloaded_rows(page, go(page, filled.api, route).locator(".joined").first)) == count, route
