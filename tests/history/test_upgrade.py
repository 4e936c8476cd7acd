"""What the code of format 1 wrote opens whole, and its next runs report only real changes."""

import csv
import io
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from evercrawl_core.contracts.codec import Decoder
from evercrawl_core.contracts.records.offers import OfferUpdate
from evercrawl_core.contracts.service_names import RING
from support.command import eventually, json_lines
from support.modes import Cluster
from support.recorded_shops import NAMES, Recording
from support.shop import Reply, with_index
from support.two_days import CASES, FILLER, by_path, expected, first_day, in_words, item, second_day
from support.upgrade_steps import upgrading

# Format 1 kept nothing that would tell which of two offers its id stands for.
MIXED_UP = (
    "two currencies on one page",
    "a translation gets a price of its own",
    "another region gets a price of its own",
    "a variant's own URL gets a price of its own",
    "the form has another default variant",
    "another swatch is chosen",
    "PrestaShop has another default combination",
)
NEW_FIELDS = {"image": None, "quantity": None}


class Installation:
    """Runs a mode on the code of format 1, and then on today's, by the steps of the changelog."""

    def __init__(self, mode, release_1):
        self.mode, self._release_1 = mode, release_1
        if isinstance(mode, Cluster):
            mode("init", "--partitions", 2, **release_1)
            mode.services.start(*RING, **release_1)

    def crawl_with_1(self, *shops, options=()):
        if not isinstance(self.mode, Cluster):
            self.mode("crawl", *(shop.url for shop in shops), "--rate", 200, *options, **self._release_1)
            return
        before = self._ended()
        self.mode.send_seeds(*({"url": shop.url, "rate": 200, "cron": "@yearly"} for shop in shops))
        self.mode.send_seeds(*({"action": "run", "url": shop.url} for shop in shops if shop.hits and before))
        eventually(lambda: self._ended() == before + len(shops), 240, pause=1)

    def rows_with_1(self, *command):
        return json_lines(self.mode(*command, **self._release_1).stdout)

    def upgrade(self):
        if isinstance(self.mode, Cluster):
            with upgrading(self.mode, *RING):
                pass

    def crawl(self, *shops):
        if not isinstance(self.mode, Cluster):
            return self.mode.crawl(*shops)
        before = [run["run_id"] for run in self.mode.peek_runs()]
        self.mode.send_seeds(*({"action": "run", "url": shop.url} for shop in shops))
        return self.mode.ended_runs(*shops, but=before)

    def _ended(self):
        return sum(run["state"] != "running" for run in self.rows_with_1("runs", "--json"))


@pytest.fixture(params=["machine", pytest.param("own_cluster", marks=pytest.mark.servers)])
def releases(request, release_1):
    return Installation(request.getfixturevalue(request.param), release_1)


def of_site(rows, shop):
    return [row for row in rows if row["site"] == shop.site]


def by_id(rows):
    return sorted(rows, key=lambda row: (row.get("id") or "", row["offer_id"], row["run_id"]))


@pytest.mark.slow
def test_shops_that_change_across_the_upgrade_or_have_changed_before_it(releases, new_shop):
    cases = {name: case for name, case in CASES.items() if name not in MIXED_UP}
    later, earlier = ({name: new_shop(first_day(case)) for name, case in cases.items()} for _ in range(2))
    shops, mode = [*later.values(), *earlier.values()], releases.mode
    releases.crawl_with_1(*shops)
    for name, shop in earlier.items():  # with a forbidden page, so that format 1 delists nothing
        shop.routes = second_day(cases[name])
        shop.routes |= {"/": shop.routes["/"] + '<a href="/no">No</a>', "/no": Reply(status=403)}
    releases.crawl_with_1(*earlier.values())
    listings = (("export",), ("export", "--history"), ("changes", "--json"))
    latest, history, told = (releases.rows_with_1(*command) for command in listings)

    releases.upgrade()
    assert (by_id(mode.export(None, "--delisted")), by_id(mode.export(None, "--history"))) == (
        by_id(row | NEW_FIELDS for row in latest),
        by_id(row | NEW_FIELDS for row in history),
    )
    listed = mode.changes()
    assert [{name: one[name] for name in told[0]} for one in listed] == told
    for name, shop in later.items():
        shop.routes = second_day(cases[name])
    for _ in range(2):
        releases.crawl(*shops)

    news, rows = mode.changes(None, "--after", listed[-1]["cursor"]), mode.export()
    found = {name: (in_words(of_site(news, shop)), by_path(of_site(rows, shop))) for name, shop in later.items()}
    assert found == {name: expected(case) for name, case in cases.items()}
    assert {name: by_path(of_site(rows, shop)) for name, shop in earlier.items()} == {
        name: expected(case)[1] for name, case in cases.items()
    }
    true = {name: Counter(one for one in case.changes if "delisted" in one) for name, case in cases.items()}
    false = {name: Counter(in_words(of_site(news, shop))) - true[name] for name, shop in earlier.items()}
    assert {name: told for name, told in false.items() if told} == {}
    stored = mode.export(None, "--delisted")
    assert {row["offer_id"] for row in latest} <= {row["offer_id"] for row in stored}
    table = csv.DictReader(io.StringIO(mode("export", "--delisted", "--format", "csv").stdout))
    merged = {row["offer_id"]: row["merged_into"] for row in table if row["merged_into"]}
    assert merged == {row["offer_id"]: row["merged_into"] for row in stored if "merged" in row["flags"]} != {}
    kept = mode.export(None, "--history")
    assert all(row | NEW_FIELDS in kept for row in history)
    if isinstance(mode, Cluster):
        published = {Decoder().decode(one.value(), OfferUpdate).offer_id for one in mode.read("offers")}
        assert published == {row["offer_id"] for row in stored}


@pytest.mark.parametrize("releases", ["machine"], indirect=True)
def test_a_page_that_format_1_took_for_a_repeat_is_not_new(releases, new_shop):
    shop, machine = new_shop(first_day(CASES["one code and price, other brands"])), releases.mode
    releases.crawl_with_1(shop)
    (stored,) = (row for row in releases.rows_with_1("export") if row["sku"] == "K-1")
    with closing(sqlite3.connect(machine.folder / "evercrawl.db")) as db, db:  # as when its verdict came second
        db.execute("UPDATE scheduler_urls SET is_product = (url = ?) WHERE url LIKE '%/p/o%'", [stored["url"]])
    told = machine.changes()
    releases.crawl(shop)
    assert (machine.changes(), sum(row["sku"] == "K-1" for row in machine.export())) == (told, 2)


@pytest.mark.slow
@pytest.mark.parametrize("releases", ["machine"], indirect=True)
def test_the_recorded_shops(releases, new_shop, outside_data):
    """Each twice: upgraded after day 1, and after format 1 has made a muddle of day 2."""
    later, earlier = ([Recording(outside_data("recorded-shops") / name, new_shop) for name in NAMES] for _ in range(2))
    shops, mode = [one.shop for one in later + earlier], releases.mode
    releases.crawl_with_1(*shops)
    for recording in earlier:
        recording.show("day2")
    releases.crawl_with_1(*(one.shop for one in earlier))
    old_ids = {row["offer_id"] for row in releases.rows_with_1("export")}

    releases.upgrade()
    cursor = mode.changes(None, "--last", 1)[0]["cursor"]
    for recording in later:
        recording.show("day2")
    for _ in range(2):
        releases.crawl(*shops)

    for recording in later + earlier:
        ids, news = recording.assert_true(mode.export(recording.shop)), mode.changes(recording.shop, "--after", cursor)
        # Format 1 did not see some pages that the truth leaves open, such as a sold-out product with no price.
        found_now = {
            ids.pop(one["key"])
            for one in recording.truth["day2"]
            if one.get("optional") and ids.get(one["key"]) not in (None, *old_ids)
        }
        news = [change for change in news if (change["kind"], change["offer_id"] in found_now) != ("new", True)]
        true = [kind for _, kind in recording.true_changes() if recording in later or kind == "delisted"]
        assert sorted(change["kind"] for change in news) == sorted(true)
        assert len(set(ids.values()) - old_ids) == true.count("new")


@pytest.mark.parametrize("releases", ["machine"], indirect=True)
def test_a_login_that_was_renewed_before_the_upgrade_or_after_it(releases, new_shop):
    shop, machine = new_shop(with_index({"/a": item("40")} | FILLER)), releases.mode
    for session in ("one", "two"):
        releases.crawl_with_1(shop, options=["--cookie", f"session={session}"])
    assert len(machine.export(shop)) == 6
    assert machine("pages", "get", machine.runs(shop)[0]["run_id"], shop.url + "a").stdout == item("40")
    machine("crawl", shop.url, "--rate", 200, "--cookie", "session=three")
    assert (len(machine.export(shop)), len(machine.changes(shop))) == (3, 6)
