"""No page takes the machine, and what a limit leaves out is told and delists nothing."""

import gzip
import os

import pytest

from evercrawl import extract
from support.command import prices
from support.shop import Reply, page, product_page, sitemap, variants_page, with_index

PARSER_KIB = 768 * 2**10
# Each paragraph opens all the earlier b elements again.
BOMB = product_page("bomb", "5") + "".join(f"<p><b id={number}>x" for number in range(4000))
GREEDY_RULE = f"concat({','.join(['string(//u)'] * 80)})"  # makes 80 copies of a text


def peak_kib(machine, *arguments):
    """Of the command's largest process."""
    with machine.start(*arguments) as command:
        return os.wait4(command.pid, 0)[2].ru_maxrss


def test_a_page_that_bloats_its_parser_is_too_large_and_the_next_is_read(mode, new_shop):
    shop = new_shop(with_index({"/a": product_page("a", "5"), "/bomb": BOMB, "/c": product_page("c", "6")}))
    (run,) = mode.crawl(shop)

    assert (run["state"], run["counts"]["too_large"]) == ("partial", 1)
    assert f"{shop.url}bomb failed: it is too large to read (reading it takes over 768 MiB of memory)" in run["reason"]
    assert prices(mode.export(shop)) == {"a": "5", "c": "6"}


def test_a_page_that_bloats_only_the_product_extractor_keeps_its_links_and_its_offer(mode, new_shop):
    shop = new_shop(with_index({"/a": product_page("a", "5")}) | {"/b": product_page("b", "6")})
    rules = {"brand": GREEDY_RULE}
    mode.run_seed(shop, rules=rules)
    shop.routes["/a"] = product_page("a", "5", "/b") + "<u>" + "x" * 9_000_000
    run = mode.run_seed(shop, rules=rules)

    assert (run["state"], run["counts"]["too_large"]) == ("partial", 1)
    assert prices(mode.export(shop)) == {"a": "5", "b": "6"}


def test_inspect_explain_and_extract_are_bounded_too(machine, new_shop):
    shop = new_shop({"/": BOMB})
    assert peak_kib(machine, "crawl", shop.url) < PARSER_KIB
    assert "too_large" in machine("explain", shop.url).stdout
    assert "too_large" in machine("inspect", shop.url, status=1).stderr
    assert "too_large" in machine("inspect", "-", "--url", shop.url, input=BOMB).stdout
    with pytest.warns(RuntimeWarning, match="too_large"):
        assert extract(BOMB, shop.url) == []
    assert len(extract(product_page("a", "5"), shop.url)) == 1


def test_reextract_withdraws_no_offer_of_a_page_that_it_cannot_read(machine, new_shop):
    shop = new_shop({"/": product_page("a", "5") + "<u>" + "x" * 9_000_000})
    machine.crawl(shop)
    result = machine("reextract", "--site", shop.site, "--rule", f"brand={GREEDY_RULE}", status=1)

    assert "1 pages were too large" in result.stderr
    assert prices(machine.export(shop)) == {"a": "5"}


@pytest.mark.slow
def test_an_honest_page_of_the_largest_size_gives_its_price(machine, new_shop):
    top = "<html><h1>Mug</h1><p>8,50 €</p><button>Comprar</button>"
    review = '<div class="review"><b>Ann 😀</b> <p>Very good, would buy again.</p><a href="#a">more</a></div>\n'
    shop = new_shop({"/": top + review * ((16 * 2**20 - 100) // len(review.encode()))})

    assert peak_kib(machine, "crawl", shop.url, "--rule", "name=h1") < PARSER_KIB
    assert [(offer["price"], offer["flags"]) for offer in machine.export()] == [("8.50", ["page_cut"])]
    assert "1 pages were read only in part" in machine.runs()[0]["reason"]


def test_a_cut_is_told_and_delists_nothing(machine, new_shop):
    def sizes(*first):
        return variants_page("Tee", dict.fromkeys([*first, "last"], "5"))

    steady = {f"/{number}": product_page(f"steady-{number}", "5") for number in range(3)}
    shop = new_shop(with_index(steady | {"/tee": sizes("first"), "/mug": product_page("mug", "5")}))
    machine.crawl(shop)
    shop.routes["/tee"] = sizes("first", *(f"s{number}" for number in range(2600)))
    shop.routes["/mug"] = product_page("mug", "5").replace("{", '{notes: "' + "x" * 2**20 + '",', 1)
    _, run = (machine.crawl(shop)[0] for _ in range(2))

    assert (run["state"], run["causes"], run["counts"]["too_large"]) == ("partial", ["errors", "cut"], 1)
    assert f"1 pages had more variants than are read (variants_cut), such as {shop.url}tee" in run["reason"]
    flags = {offer["sku"]: offer["flags"] for offer in machine.export(shop)}
    assert (len(flags), flags["first"], flags["last"], flags["mug"]) == (2505, ["variants_cut"], [], [])


def test_what_is_cut_from_robots_txt_and_from_nested_sitemaps_is_told(machine, new_shop):
    rule = "\nDisallow: /p"
    start = "User-agent: *\n#".ljust(512 * 2**10 - len(rule), "-")
    long = new_shop({"/robots.txt": f"{start}{rule}rivate"}).stock(1)
    many = new_shop({"/robots.txt": "Sitemap: /sitemap.xml\n" * 1002}).stock(1)
    deep = new_shop(otherwise=lambda hit: sitemap(f"{deep.url}{hit.path[1:]}x", index=True)).stock(1)
    runs = machine.crawl(long, many, deep)

    assert [(run["state"], run["counts"]["product"], run["reason"]) for run in runs] == [
        ("complete", 1, "only the first 512 KiB of robots.txt were read"),
        ("partial", 1, "2 links were cut from pages or sitemaps that had too many"),
        ("partial", 1, "1 links were cut from pages or sitemaps that had too many"),
    ]


def test_a_small_budget_keeps_a_huge_sitemap_or_listing_a_small_job(machine, new_shop):
    paths = [f"p/{number}" for number in range(20_000)]
    listed, linked = (new_shop({"/": page()}, otherwise=lambda hit: product_page(hit.path, "1")) for _ in range(2))
    listed.routes["/sitemap.xml"] = Reply(gzip.compress(sitemap(*(listed.url + path for path in paths)).encode()))
    linked.routes |= {"/": page(*paths), "/sitemap.xml": Reply(status=404)}
    runs = machine.crawl(listed, linked, max_pages=20)

    assert [(run["counts"]["product"], run["counts"]["skipped"]) for run in runs] == [(18, 19_982), (19, 19_981)]
    assert (machine.folder / "evercrawl.db").stat().st_size < 6 * 2**20
