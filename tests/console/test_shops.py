import re
import threading
from datetime import datetime, timedelta

from playwright.sync_api import expect

from console.browsing import PHONE, badges, fill, follow, go, names, press, rows, tile
from support.command import eventually


def test_a_shop_is_added_and_its_price_change_shows(api, new_shop, page):
    shop, hold = new_shop().stock(3), threading.Event()
    last = shop.routes["/p/2"]
    shop.routes["/p/2"] = lambda: (hold.wait(25), last)[1]
    follow(go(page, api, "shops"), "Add a shop")
    fill(
        page, {"Address": shop.url, "Name": "Corner shop", "Tags": "Local, small fry", "Schedule": "every day at 25:00"}
    )
    expect(page.locator(".next-runs")).to_contain_text("has no time")
    for schedule, shown in (("weekly on monday", "^Mon .*00:00$"), ("every day 02:30", "02:30$")):
        fill(page, {"Schedule": schedule})
        expect(page.locator(".next-runs li")).to_have_text([re.compile(shown)] * 3)
    page.get_by_text("More settings").click()
    fill(page, {"Requests a second": "fast"})
    press(page, "Add and run now")
    expect(page.get_by_role("alert")).to_contain_text('Requests a second: "fast" must be a number')
    expect(page.get_by_label("Requests a second")).to_be_focused()
    fill(page, {"Requests a second": "50"})
    press(page, "Add and run now")

    names(page, "Runs").click()
    expect(page.get_by_text("URLs found so far")).to_be_visible()
    hold.set()
    expect(badges(page)).to_have_text("Complete")
    press(page, "Product 3")
    expect(names(page)).to_have_text([f"{shop.url}p/{number}" for number in range(3)])

    shop.set_price(0, "0.75")
    page.go_back()
    expect(page.locator(".heading")).to_contain_text(
        re.compile("Corner shop.*localsmall fry.*02:30 every day, Europe/")
    )
    press(page, "Run now")
    expect(rows(page, "Offers").first).to_contain_text("€0.75")
    follow(page.locator("main"), "Changes")
    page.get_by_label("Kind").select_option("price")
    expect(rows(page)).to_have_text([re.compile("Corner shop.*€1.00 → €0.75▼ 25.0%")])


def test_a_double_click_starts_one_run_and_a_shop_is_removed(served, new_shop, page):
    shop, sent = new_shop().stock(1), []
    served.run(shop, name="Twice")
    go(page, served, f"shop/{shop.site}").route("**/api/seeds?*", lambda route: sent.append(route.continue_()))
    page.get_by_role("button", name="Run now").dblclick(delay=60)
    expect(rows(page, "Runs").locator(".badge")).to_have_text(["Complete"] * 2)
    assert len(sent) == 1

    press(page, "Remove")
    press(page.get_by_role("dialog", name="Remove Twice?"), "Remove")
    expect(page.get_by_role("heading", level=1)).to_have_text("Shops")
    eventually(lambda: not served.items("seeds", site=shop.site))


def test_pausing_or_cancelling_one_of_two_seeds_in_a_run_leaves_the_other(served, new_shop, page):
    api = served
    shop = new_shop().stock(400, per_page=200)
    seeds = [{"url": f"{shop.url}c/{start}", "id": f"{shop.site}-{start}", "rate": 2} for start in (0, 200)]
    api.post("seeds", json=seeds).raise_for_status()
    one, other = (f"shop/{shop.site}/{seed['id']}" for seed in seeds)
    eventually(lambda: [len(run["seeds"]) for run in api.items("runs", site=shop.site)] == [2])

    press(go(page, api, one), "Pause")
    expect(badges(page)).to_have_text(["Paused"])
    expect(badges(go(page, api, other))).to_have_text(["New", "Running"])
    press(page, "Pause")
    expect(rows(page, "Runs").first.locator(".badge")).to_have_text("Paused")
    press(page, "Resume")
    press(go(page, api, one), "Resume")
    press(page, "Cancel the run")
    expect(page.get_by_role("button", name="Run now")).to_be_visible()
    expect(badges(go(page, api, other))).to_have_text(["New", "Running"])
    press(page, "Cancel the run")
    expect(rows(page, "Runs").first.locator(".badge")).to_have_text("Cancelled")


def test_a_failed_call_leaves_a_message_in_view(filled, visit):
    page = visit(f"shop/{filled.big.site}/{filled.big_run['seed']}")
    page.set_viewport_size(PHONE)
    page.route("**/api/seeds?*", lambda route: route.fulfill(status=503, json={"message": "Kafka is down"}))
    press(page, "Run now")
    expect(page.get_by_role("alert")).to_have_text("Kafka is down.")
    rows(page).last.scroll_into_view_if_needed()
    for _ in range(2):
        page.wait_for_event("response", lambda response: "/api/shops" in response.url)
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
    press(page, "Dismiss")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_troubles_are_told_in_plain_words_with_what_to_do(visit):
    page = visit("shops")
    told = {
        "Refusing": "Failing.*refused the request.*Try a lower rate",
        "Forbidding": "Failing.*robots.txt.*Ask the shop",
        "Empty": "Failing.*No page held a product.*Start from a page",
        "Gone": "(Failing|Degraded).*Could not connect.*Check the address",
        "Throttling": r"Degraded.*to wait until \d+ \w+ \d{4}, .*lower the shop's rate",
    }
    for name, words in told.items():
        expect(rows(page).filter(has_text=name)).to_contain_text(re.compile(words))
    expect(page.locator("main")).not_to_contain_text(re.compile(r"Errno|[a-z]_[a-z]"))
    follow(page, "Refusing")
    expect(page.locator(".notice")).to_contain_text("Try a lower rate")


def test_the_tiles_add_up_and_filter_as_names_and_tags_do(visit):
    page = visit("shops")
    everything, *parts = map(int, page.locator(".tile > strong").all_inner_texts())
    assert everything == sum(parts) == rows(page).count()
    follow(rows(page).filter(has_text="Rival"), "competitor")
    expect(tile(page, "All shops")).to_have_text("2")
    fill(page, {"Search by name, address or tag": "kitchen"})
    expect(rows(page)).to_have_text([re.compile("^Kitchen & Co")])
    page.get_by_role("button", name="Failing").click()
    expect(page.get_by_text("No shop fits")).to_be_visible()


def test_a_watch_list_has_its_own_runs_and_offers(filled, visit):
    page = visit(f"shop/{filled.big.site}/Favourites")
    expect(names(page, "Offers")).to_have_text([f"Product {filled.big.site}-{number}" for number in (7, 8)])
    expect(rows(page, "Runs")).to_have_count(1)


def test_a_runs_urls_are_listed_by_outcome_with_reasons(filled, visit):
    page = visit(f"run/{filled.big.site}/{filled.big_run['run_id']}")
    expect(tile(page, "Products")).to_have_text("130")
    press(page, "Not found 1")
    expect(rows(page, "URLs")).to_have_text([re.compile("/dead.*Not found.*no such page")])


def test_times_are_not_rounded_into_other_ones(served, new_shop, stranger):
    shop, page = new_shop().stock(1), stranger
    served.run(shop, cron="@yearly")
    listed = eventually(lambda: [one for one in served.items("shops", site=shop.site) if one["last_ended_at"]])[0]
    ended, due = (datetime.fromisoformat(listed[name]) for name in ("last_ended_at", "next_run_at"))
    page.clock.set_fixed_time(ended + timedelta(hours=37, minutes=1))
    expect(tile(go(page, served, f"shop/{shop.site}"), "Last run")).to_have_text("37 hours ago")
    page.clock.set_fixed_time(due - timedelta(seconds=20))
    expect(tile(page, "Next run")).to_have_text("about to start")
