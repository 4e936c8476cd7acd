import re

from playwright.sync_api import expect

from console.browsing import fill, go, press, rows, sign_in
from console.filled import READ_TOKEN, TOKEN
from support.shop import page as html_page

WRITING = re.compile("Add|Remove|Run now|Pause|Edit|Fix|Wrong|Same|Different|Reject$|New|Send|Set|Choose a")


def test_signing_in_and_out_holds_for_every_tab(filled, stranger):
    page = go(stranger, filled.api, "shops")
    fill(page, {"Token": "wrong"})
    press(page, "Sign in")
    expect(page.get_by_role("alert")).to_have_text("That token is wrong.")
    sign_in(page, TOKEN)
    expect(page.get_by_role("heading", level=1)).to_have_text("Shops")

    other = page.context.new_page()
    other.goto(filled.api.url)
    expect(other.get_by_role("heading", level=1)).to_have_text("Compare")
    press(other, "Sign out")
    for tab in (page, other):
        expect(tab.get_by_role("heading", level=1)).to_have_text("Sign in")
    assert page.evaluate("localStorage.length") == 0


def test_a_read_only_token_is_offered_nothing_that_writes(filled, stranger):
    page = sign_in(go(stranger, filled.api, "compare"), READ_TOKEN)
    expect(page.get_by_text("Read only")).to_be_visible()
    routes = ["product/K1", "review", "review?status=matched", "catalogue", "notifications", "shops"]
    for route in (*routes, f"shop/{filled.rival.site}", filled.offer("towel")):
        expect(rows(go(page, filled.api, route)).first).to_be_visible()
        offered = page.locator("main :is(tbody button, :not(th) > button:not(.tile), .button, [type=file])")
        assert [text for text in offered.all_inner_texts() if WRITING.match(text) or not text] == [], route
    expect(go(page, filled.api, "add").get_by_role("heading", level=1)).to_have_text("Read only")


def test_a_page_of_another_origin_cannot_add_a_seed(served, new_shop, page):
    other = new_shop({"/": html_page()})
    script = "([url, body]) => fetch(url, {method: 'POST', mode: 'no-cors', body}).catch(() => {})"
    for origin, name in ((other.url, "planted"), (f"{served.url}#/shops?q={other.site}:", "own")):
        page.goto(origin)
        page.evaluate(script, [f"{served.url}api/seeds", f'{{"url": "{other.url}", "id": "{name}"}}'])
    expect(page.locator("tbody a")).to_have_text(["own"])
