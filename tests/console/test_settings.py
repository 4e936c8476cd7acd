"""Adding many shops, and editing one."""

import dataclasses
import re

from playwright.sync_api import expect

from console.browsing import as_file, fill, follow, go, names, press, rows, settled
from evercrawl_core.contracts.records.seeds import Seed
from support.command import eventually

SETTINGS = [field.name for field in dataclasses.fields(Seed)]


def settings_of(api, shop):
    (seed,) = api.items("seeds", site=shop.site)
    return {name: seed[name] for name in SETTINGS}


def test_an_address_that_is_there_opens_its_form_and_an_edit_keeps_the_rest(served, new_shop, page):
    api = served
    shop, proxy = new_shop().stock(1), new_shop()
    proxy.otherwise = shop.as_by_proxy
    secrets = {"cookies": {"login": "c00kie", "cart": "b4sket"}, "headers": {"X-Key": "h34der"}}
    secrets["proxies"] = [proxy.url.replace("//", "//ann:passw0rd@")]
    api.run(shop, max_pages=50, currency="EUR", deny=[r"/blog/\d{1,3}"], rules={"sku": "b"}, cron="@yearly", **secrets)
    before = settings_of(api, shop)

    fill(go(page, api, "add"), {"Address": shop.url})
    press(page, "Add and run now")
    expect(page.get_by_text("You already watch this address")).to_be_visible()
    shown = {"Most pages in a run": "50", "Currency": "EUR", "Never request": r"/blog/\d{1,3}", "SKU rule": "b"}
    for label, value in (shown | {"Name of cookie login": "login", "Value of cookie login": ""}).items():
        expect(page.get_by_label(label, exact=True)).to_have_value(value)
    held = page.locator("form").evaluate("(form) => [...form.elements].map((one) => [one.name, one.value])")
    assert not re.search("c00kie|h34der|passw0rd", str(held))
    assert set(SETTINGS) - {name.partition(".")[0] for name, _ in held} == {"id"}
    press(page, "Save")
    expect(page.get_by_role("status")).to_have_text("Nothing was changed.")
    assert settings_of(api, shop) == before

    follow(page, "Edit")
    fill(page, {"Name": "Renamed", "Most pages in a run": "", "Value of cookie cart": "retyped"})
    press(page, "Save")
    expect(page.get_by_role("heading", level=1)).to_have_text("Renamed")
    assert settings_of(api, shop) == before | {"name": "Renamed", "max_pages": None, "id": settings_of(api, shop)["id"]}
    authorization = proxy.hits[-1].headers["proxy-authorization"]
    api.post("seeds", json={"action": "run", "url": shop.url}).raise_for_status()
    hit = eventually(lambda: next((one for one in proxy.hits if "retyped" in one.headers.get("cookie", "")), None))
    assert "login=c00kie" in hit.headers["cookie"]
    assert (hit.headers["x-key"], hit.headers["proxy-authorization"]) == ("h34der", authorization)


def test_a_name_or_an_id_that_is_taken_replaces_no_shop(served, new_shop, page):
    first, second = new_shop().stock(1), new_shop().stock(1)
    served.run(first, id="taken", name="Twin")
    fill(go(page, served, "add"), {"Address": second.url, "Name": "Twin"})
    page.get_by_text("More settings").click()
    fill(page, {"Id": "taken"})
    press(page, "Add and run now")
    expect(page.get_by_label("Id", exact=True)).to_have_attribute("aria-invalid", "true")
    fill(page, {"Id": ""})
    press(page, "Add and run now")
    expect(page.get_by_role("heading", level=1)).to_have_text("Twin")
    expect(names(go(page, served, "shops?q=twin"))).to_have_text(["Twin"] * 2)


def test_three_pasted_addresses_become_a_watch_list(served, new_shop, page):
    shop = new_shop().stock(5)
    urls = [f"{shop.url}p/{number}" for number in range(3)]
    go(page, served, "add").get_by_label("Address").focus()
    page.keyboard.insert_text("\n".join(urls))
    press(page, "Add and run now")
    expect(page.get_by_role("alert")).to_contain_text("takes only one")
    press(page, "Watch only these pages")
    press(page, "Check them")
    press(page, "Add 1 watch list")
    expect(names(page, "Offers")).to_have_count(3)
    assert settings_of(served, shop)["watch"] == urls


def test_many_shops_are_pasted_or_uploaded_after_a_check(served, new_shop, page):
    old, pasted, uploaded = (new_shop().stock(1) for _ in range(3))
    served.run(old, max_pages=9)
    fill(go(page, served, "add?as=shops"), {"Addresses": f"{old.url}\n{pasted.url}\n12.50", "Tags": "in bulk, x"})
    press(page, "Check them")
    expect(rows(page).locator(".badge")).to_have_text(["Invalid", "Already there", "Ready"])
    assert served.items("seeds", site=pasted.site) == []
    press(page, "Add 1 shop")
    expect(page.locator(".heading .tag")).to_have_text(["in bulk", "x"])
    assert settings_of(served, old)["max_pages"] == 9

    go(page, served, "add?as=shops")
    page.get_by_label("Or choose a file").set_input_files(as_file("shops.csv", f"url;name\n{uploaded.url};Café Ole\n"))
    expect(page.get_by_text("shops.csv")).to_be_visible()
    press(page, "Check them")
    press(page, "Add 1 shop")
    expect(settled(page).get_by_role("heading", level=1)).to_have_text("Café Ole")
