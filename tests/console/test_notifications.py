import re
from contextlib import closing

import pytest
from playwright.sync_api import expect
from standardwebhooks import Webhook

from console.browsing import fill, go, press, rows
from support.receivers import HttpReceiver


@pytest.fixture(params=["served", pytest.param("own_cluster", marks=pytest.mark.servers)])
def api(request):
    if request.param == "served":
        yield request.getfixturevalue("served")
    else:
        with request.getfixturevalue("own_cluster").start_all(partitions=1, plus=["notifier"]).serving() as api:
            yield api


def test_a_notification_is_created_tested_and_removed(api, new_shop, page):
    with closing(HttpReceiver()) as receiver:
        shop = new_shop().stock(1)
        api.run(shop, name="Noisy")
        press(go(page, api, "notifications"), "New notification")
        fill(page, {"Name": "Price cuts", "Send to": receiver.url, "A price drops by": "lots", "Shops": "noisy"})
        page.get_by_label("A shop undercuts me").check()
        press(page, "Create the notification")
        expect(page.get_by_role("alert")).to_contain_text("A price drops by: must be a percentage")
        fill(page, {"A price drops by": "10"})
        press(page, "Create the notification")
        key = page.locator(".secret").inner_text()
        expect(rows(page)).to_contain_text(re.compile("undercuts you.*drops by 10% or more.*Only Noisy"))
        page.reload()

        press(page, "Send a test")
        expect(page.get_by_role("status")).to_contain_text("got through")
        expect(page.locator(".secret")).to_have_count(0)
        Webhook(key).verify(receiver.posts[0].body, receiver.posts[0].headers)

        receiver.status = 500
        press(page, "Send a test")
        expect(page.get_by_role("alert")).to_contain_text("500")
        shop.set_price(0, "0.50")
        api.run(shop)
        expect(rows(page)).to_contain_text(re.compile("Failing.*500.*1 change waits"))

        press(page, "Remove")
        press(page.get_by_role("dialog"), "Remove")
        expect(page.get_by_text("There are none yet.")).to_be_visible()
