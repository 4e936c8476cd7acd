import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from console.browsing import PHONE, WIDE, follow, go, names, rows, tile
from console.filled import HOSTILE

# Those that take two lines, or that their card cuts off.
BROKEN_PRICES = """[...document.querySelectorAll(".price, .tile > strong")].filter((price) => {
  const [box, card] = [price, price.closest(".card")].map((one) => one.getBoundingClientRect());
  const [first, ...others] = price.getClientRects();
  return others.some((part) => part.top > first.top + first.height / 2) || box.right > card.right;
}).map((price) => price.textContent)"""


def faults_of(page, axe):
    """In the light on a wide screen, and in the dark on a phone."""
    faults = []
    for scheme, size in (("light", WIDE), ("dark", PHONE)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size(size)
        if not page.evaluate("'axe' in window"):
            page.evaluate(axe.axe_script)
        found = page.evaluate("axe.run({resultTypes: ['violations']}).then((results) => results.violations)")
        faults += [
            (scheme, one["id"], [node["html"][:150] for node in one["nodes"][:2]])
            for one in found
            if one["impact"] in ("serious", "critical")
        ]
    if page.evaluate("document.documentElement.scrollWidth") > PHONE["width"]:
        faults.append("it is wider than a phone")
    return faults + page.evaluate(BROKEN_PRICES)


def test_each_page_is_accessible_and_fits_a_phone(filled, visit, stranger):
    axe, run = Axe(), filled.api.items("runs", site=filled.rival.site)[0]
    routes = [
        *("compare", "product/K1", "review", "review?status=matched", "catalogue", "catalogue?from=shop"),
        *("notifications?add=1", "shops", "add", "add?as=watch", "edit/Favourites", "search?q=ラス", "nowhere"),
        f"shop/{filled.rival.site}",
        f"run/{run['site']}/{run['run_id']}",
        f"changes?site={filled.kitchen.site}",
        filled.offer("カラス") + "?source=1",
        filled.offer("towel").replace("offer", "fix") + "?rule=.price",
    ]
    faults = {route: faults_of(visit(route), axe) for route in routes}
    faults["sign in"] = faults_of(go(stranger, filled.api, "shops"), axe)
    assert {route: found for route, found in faults.items() if found} == {}


def test_a_shops_text_stays_text(filled, visit):
    page = visit("search?q=ket001")
    follow(page, HOSTILE)
    page.get_by_role("button", name="Show its source").click()
    expect(page.locator("pre")).to_have_text(filled.rival.shop.routes["/p/KET-001"])
    assert (page.locator("main img").count(), page.title()) == (0, f"{HOSTILE} · evercrawl")


def test_bookmarked_addresses_still_work(filled, visit):
    page = visit("shops/healthy")
    expect(rows(page, "Healthy").first).to_contain_text("Healthy")
    go(page, filled.api, f"changes/price/{filled.abroad.site}")
    expect(rows(page)).to_have_count(2)
    go(page, filled.api, f"offer/{filled.abroad.site}/none")
    expect(page.get_by_role("heading", name="Not found")).to_be_visible()


@pytest.mark.slow
def test_the_demo_opens_on_who_is_cheaper(machine, page):
    with machine.serving("demo", "--serve") as api:
        page.goto(api.url)
        expect(rows(page).first).to_contain_text(re.compile(r"Espresso blend.*€21.90.*€19.90.*\+10.1%.*Bean Barn"))
        expect(tile(page, "All products")).to_have_text("8")
        names(page).first.click()
        expect(page.locator(".legend li")).to_contain_text(["You", "Bean Barn", "Kitchen Corner"])
        follow(page, "Shops")
        expect(rows(page).locator(".badge")).to_have_text(["Failing", "Degraded", "Healthy"])
    assert machine.server.exit_status == 0
