"""The catalogue, the comparison, and the review of matches."""

import re

import pytest
from playwright.sync_api import expect

from console.browsing import as_file, fill, follow, go, names, press, rows, settled, stretches, tile
from support.command import eventually
from support.competitors import CATALOG, KETTLE, TOASTER, Competitor
from support.modes import Cluster


@pytest.fixture
def own_api(own_mode):
    """The catalogue is one for the whole store."""
    if isinstance(own_mode, Cluster):
        own_mode.services.start("matcher")
    with own_mode.serving() as api:
        yield api


def test_compare_is_the_first_page_and_sorts_and_filters(visit):
    page = visit("")
    expect(page.locator(".tile > strong")).to_have_text(["5", "2", "1", "2"])
    expect(rows(page).first).to_contain_text(re.compile(r"toaster.*€30.00€24.00\+25.0%Rival"))
    press(page, "Your price")
    expect(names(page)).to_contain_text(["headphones", "grinder", "kettle", "toaster", "beans"])
    page.get_by_role("button", name="Undercut").click()
    expect(names(page)).to_have_text([re.compile("kettle"), re.compile("toaster")])
    fill(page, {"Undercut by shop": "Kitchen & Co"})
    page.keyboard.press("Enter")
    expect(names(page)).to_have_text([re.compile("kettle")])
    fill(page, {"Search products": "toaster"})
    expect(page.get_by_text("No product fits")).to_be_visible()


def test_a_product_charts_each_shop_beside_mine_and_says_what_is_left_out(filled, visit):
    page = visit("product/K1")
    expect(page.locator(".legend li")).to_have_text(["You€40.00", "Kitchen & Co€36.00", "Rival€38.00"])
    assert all(stretches(page, colour=colour) for colour in ("--text", "--series-0", "--series-1"))
    expect(rows(page).locator("time")).to_have_count(2)
    expect(rows(go(page, filled.api, "product/G1"))).to_contain_text("It is sold out")


def upload(page, api):
    follow(go(page, api, "compare"), "Upload a catalogue")
    page.get_by_label("Choose a product file").set_input_files(as_file("mine.csv", CATALOG + "X1,Bad,,,,cheap,EUR\n"))
    expect(page.locator(".figures dd")).to_have_text(["5", "0", "0", "0"])
    expect(page.get_by_role("list", name="Bad rows")).to_contain_text(re.compile("7.*cheap"))
    assert api.items("catalog") == []
    press(page, "Apply the file")
    expect(rows(page)).to_have_count(5)


def review(page, api):
    def statuses():
        return {row["offer_name"]: row["status"] for row in api.items("matches", id="K1") if " l" in row["offer_name"]}

    follow(go(page, api, "compare"), "Review matches")
    expect(page.get_by_text("1 of 2")).to_be_visible()
    offered = page.locator(".pair tbody tr:first-child td:last-child")
    first = offered.inner_text()
    expect(page.locator(".pair tbody tr:first-child mark")).to_have_text(["1.7", first.split()[-2]])
    page.keyboard.press("ArrowRight")
    expect(offered).not_to_have_text(first)
    second = offered.inner_text()
    page.keyboard.press("y")
    expect(offered).to_have_text(first)
    eventually(lambda: statuses() == {first: "review", second: "matched"})
    page.keyboard.press("u")
    expect(offered).to_have_text(second)
    eventually(lambda: statuses() == {first: "review", second: "review"})
    page.keyboard.press("n")
    expect(offered).to_have_text(first)
    page.keyboard.press("y")
    expect(page.get_by_text("No match waits for you.")).to_be_visible()
    eventually(lambda: statuses() == {first: "matched"})


def test_from_no_catalogue_to_who_is_cheaper(own_api, new_shop, page):
    api = own_api
    one = Competitor(
        new_shop(), a=("Aria kettle", "36.00", {"gtin13": KETTLE}), b=("Aria toaster", "25.00", {"gtin13": TOASTER})
    )
    other = Competitor(
        new_shop(),
        a=("Aria toaster", "20.00", {"gtin13": TOASTER, "currency": "USD"}),
        b=("Aria steel kettle 1.2 l", "50.00", {"gtin13": KETTLE}),
        c=("Aria steel kettle 2.5 l", "60.00", {"gtin13": KETTLE}),
    )
    api.run(one.shop, name="One")
    api.run(other.shop, name="Other")
    expect(rows(go(page, api, "compare")).filter(has_text="toaster")).to_contain_text(re.compile("One€25.00"))
    upload(page, api)
    review(page, api)

    fill(go(page, api, "catalogue"), {"One": "usd", "Is worth": "0.9", "In": "EUR"})
    press(page, "Set")
    expect(page.get_by_text("1 USD = 0.9 EUR")).to_be_visible()
    expect(tile(go(page, api, "product/T1"), "Lowest")).to_have_text("€18.00")
    press(rows(page).filter(has_text="Other"), "Wrong match")
    press(page, "Reject the match")
    expect(tile(page, "Lowest")).to_have_text("€25.00")

    press(rows(go(page, api, "catalogue")).filter(has_text="grinder"), "Remove")
    press(page.get_by_role("dialog"), "Remove")
    expect(rows(page)).to_have_count(4)
    press(page, "From my shop")
    fill(page, {"Your shop": "one"})
    press(page, "Use it as my catalogue")
    press(page, "Replace it")
    expect(names(page)).to_have_text(["Aria kettle", "Aria toaster"])
    press(page, "Stop following it")
    press(page, "Remove all products")
    press(page, "Remove all")
    expect(settled(page).get_by_text("There are no products yet.")).to_be_visible()
