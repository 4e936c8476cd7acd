"""The console, in a real Chromium."""

import re
import threading

import pytest
from playwright.sync_api import expect, sync_playwright

from support.shop import page as html_page
from support.shop import product_page

NAME = "=1+1 <img src=x onerror=\"document.title='run'\"> kettle"
expect.set_options(timeout=90_000)


@pytest.fixture
def page(chromium):
    """It fails on any error of a script, and on any request that leaves loopback."""
    troubles = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--no-proxy-server"])
        page = browser.new_page(locale="en-GB", timezone_id="Europe/Madrid")
        page.set_default_timeout(90_000)
        page.on("pageerror", troubles.append)
        page.on("request", lambda request: request.url.startswith("http://127.") or troubles.append(request.url))
        yield page
        browser.close()
    assert troubles == []


def fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    width = page.evaluate("document.documentElement.scrollWidth")
    page.set_viewport_size({"width": 1200, "height": 800})
    return width <= 360


def test_a_shop_is_added_and_its_price_change_shows(mode, new_shop, page):
    shop, hold = new_shop().stock(3), threading.Event()
    shop.routes["/p/0"] = product_page("K-1", "20.00", name=NAME.replace("<", "&lt;"))
    last = shop.routes["/p/2"]
    shop.routes["/p/2"] = lambda: (hold.wait(25), last)[1]
    with mode.serving(EVERCRAWL_API_TOKEN="sesame") as api:
        page.goto(api.url)
        page.get_by_label("Token").fill("sesame")
        page.get_by_role("button", name="Sign in").click()
        page.get_by_role("link", name="Add a shop").click()
        page.get_by_label("Address").fill(shop.url)
        page.get_by_label("Schedule").fill("every day at 25:00")
        expect(page.locator("#next-runs")).to_contain_text("has no time")
        page.get_by_label("Schedule").fill("every day at 02:30")
        expect(page.locator("#next-runs li")).to_have_text([re.compile("at 02:30$")] * 3)
        page.get_by_text("More options").click()
        page.get_by_label("Requests a second").fill("fast")
        page.get_by_role("button", name="Add and run now").click()
        expect(page.get_by_text('Requests a second: "fast" must be a number')).to_be_visible()
        assert fits_a_phone(page)
        page.get_by_label("Requests a second").fill("50")
        page.get_by_role("button", name="Add and run now").click()

        page.locator("a[href*='#/run/']").click()
        expect(page.get_by_text("URLs found so far")).to_be_visible()
        hold.set()
        expect(page.locator(".badge")).to_have_text("Complete")
        expect(page.locator("tr", has_text="Pages with offers")).to_contain_text("3")
        assert fits_a_phone(page)

        shop.routes["/p/0"] = shop.routes["/p/0"].replace("20.00", "15.00")
        page.go_back()
        expect(page.get_by_text("At 02:30 every day, Europe/Madrid")).to_be_visible()
        page.get_by_role("button", name="Run now").click()
        expect(page.locator("tr", has_text="K-1")).to_contain_text("€15.00")
        page.get_by_role("searchbox").fill("KETTLE")
        expect(page.locator("a[href*='#/offer/']")).to_have_text([NAME])
        assert fits_a_phone(page)
        page.get_by_role("link", name=NAME).click()
        expect(page.locator("svg.chart circle title")).to_have_text([re.compile("^€20.00"), re.compile("^€15.00")])
        expect(page.locator("dd code")).to_have_text("json-ld, at head > script:nth-of-type(1) /offers/price")
        page.get_by_role("button", name="Show its source").click()
        expect(page.locator("pre")).to_have_text(shop.routes["/p/0"])
        assert (fits_a_phone(page), page.locator("main img").count(), page.title()) == (True, 0, f"{NAME} · evercrawl")

        page.goto(f"{api.url}#/changes/price/{shop.site}")
        expect(page.locator("tbody tr")).to_have_text([re.compile("kettle.*€20.00 → €15.00▼ 25.0%")])
        assert fits_a_phone(page)
        page.get_by_role("link", name="Shops", exact=True).click()
        page.get_by_role("searchbox").fill(f"{shop.site}:")
        expect(page.locator("tbody tr")).to_have_text([re.compile("Healthy")])
        assert fits_a_phone(page)


def test_a_page_of_another_origin_cannot_add_a_seed(machine, new_shop, page):
    other = new_shop({"/": html_page()})
    with machine.serving() as api:
        page.goto(other.url)
        script = "([url, body]) => fetch(url, {method: 'POST', mode: 'no-cors', body}).catch(() => {})"
        page.evaluate(script, [f"{api.url}api/seeds", f'{{"url": "{other.url}", "id": "planted"}}'])
        page.goto(api.url)
        page.evaluate(script, [f"{api.url}api/seeds", f'{{"url": "{other.url}", "id": "own"}}'])
        expect(page.locator("tbody a")).to_have_text(["own"])


@pytest.mark.slow
def test_the_demo_has_a_history_to_look_at(machine, page):
    with machine.serving("demo", "--serve") as api:
        page.goto(api.url)
        expect(page.locator("tbody .badge")).to_have_text(["Failing", "Degraded", "Healthy"])
        page.get_by_role("link", name="The demo roastery").click()
        page.get_by_role("link", name="Hand grinder").click()
        expect(page.locator("svg.chart circle")).to_have_count(46)
    assert machine.server.exit_status == 0
