"""A page is stored against what its shop's pages share, and comes back byte for byte."""

from contextlib import closing

from evercrawl_store.pages import Pages
from evercrawl_store.tables import BASES, HOST_BASES, PAGE_BODIES
from support.command import eventually
from support.shop import conditional
from support.themes import dress

THEME_BYTES = 10_000


def rows_of(mode, table):
    with closing(mode.open_backend()) as backend:
        return list(backend.scan(table))


def got(mode, run, shop, path="/p/0", **variables):
    return mode("pages", "get", run["run_id"], shop.url + path[1:], **variables).stdout


def test_pages_are_small_and_a_304_writes_no_body(mode, new_shop):
    def crawl():
        (run,) = mode.crawl(shop)
        with closing(mode.open_backend()) as backend:
            pages = Pages(backend, 1)
            eventually(lambda: len(list(pages.of_run(run["run_id"]))) == len(routes))
            return run, list(backend.scan(PAGE_BODIES, [(page["digest"],) for page in pages.of_run(run["run_id"])]))

    shop = dress(new_shop().stock(10))
    routes, statuses = conditional(shop, "ETag", "if-none-match")
    (first, bodies), (second, later) = crawl(), crawl()
    assert (len(bodies), sum(len(row.value) for row in bodies) < THEME_BYTES / 2) == (12, True)
    assert (statuses["/p/0"], later) == (304, bodies)
    assert [got(mode, run, shop) for run in (first, second)] == [routes["/p/0"]] * 2
    assert shop.prices[f"{shop.site}-0"] in mode("explain", shop.url + "p/0").stdout


def test_a_304s_body_outlives_a_purge_and_a_later_purge_takes_all(machine, new_shop, clock):
    shop, lake = dress(new_shop().stock(2)), machine.folder / "lake"
    routes, statuses = conditional(shop, "ETag", "if-none-match")
    machine.crawl(shop)
    machine("archive", lake, "--purge")
    (run,) = machine.crawl(shop)
    assert (statuses["/p/0"], got(machine, run, shop)) == (304, routes["/p/0"])

    machine("archive", lake, "--purge")
    machine("archive", lake, "--purge", **clock(10))
    assert [rows_of(machine, table) for table in (PAGE_BODIES, BASES, HOST_BASES)] == [[], [], []]


def test_a_page_is_kept_as_long_as_was_set_for_its_own_run(machine, new_shop, clock):
    shop = dress(new_shop().stock(1))
    routes, statuses = conditional(shop, "ETag", "if-none-match")
    runs = []
    for days in ("1", "90", "2"):
        machine.variables["EVERCRAWL_PAGE_DAYS"] = days
        runs += machine.crawl(shop)
    assert (statuses["/p/0"], got(machine, runs[1], shop, **clock(89))) == (304, routes["/p/0"])
    machine("pages", "get", runs[2]["run_id"], shop.url, status=1, **clock(3))


def test_after_a_304_a_page_whose_body_is_gone_is_fetched_whole(machine, new_shop):
    shop = dress(new_shop().stock(1))
    routes, _ = conditional(shop, "ETag", "if-none-match")
    machine.crawl(shop)
    with closing(machine.open_backend()) as file, file.db:
        file.db.execute(f"DELETE FROM {PAGE_BODIES.name}")
    runs = [*machine.crawl(shop), *machine.crawl(shop)]
    assert got(machine, runs[-1], shop) == routes["/p/0"]
