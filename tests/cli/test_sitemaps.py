import gzip
import re

import pytest

from support.command import prices
from support.shop import Reply, page, product_page, redirect, sitemap

XML = {"Content-Type": "application/xml"}


def unlinked(new_shop, count=3):
    shop = new_shop().stock(count)
    shop.routes["/"] = page()
    for number in range(count):
        shop.routes[f"/p/{number}"] = product_page(f"{shop.site}-{number}", shop.prices[f"{shop.site}-{number}"])
    return shop, [f"{shop.url}p/{number}" for number in range(count)]


def packed(text):
    return gzip.compress(text.encode())


SPELLINGS = {
    "/twice.xml.gz": lambda urls: Reply(gzip.compress(packed(sitemap(*urls))), headers={"Content-Encoding": "gzip"}),
    "/once.xml.gz": lambda urls: Reply(packed(sitemap(*urls)), headers={"Content-Type": "application/x-gzip"}),
    "/plain.xml.gz": lambda urls: Reply(sitemap(*urls), headers={"Content-Type": "application/gzip"}),
    "/map": lambda urls: sitemap(*urls),
    "/wide.xml": lambda urls: Reply(sitemap(*urls).encode("utf-16"), headers=XML),
    "/careless.xml": lambda urls: (
        "\n\n" + sitemap(*urls).replace("<loc>", "<loc> <![CDATA[").replace("</loc>", "]]></loc>&")
    ),
    "/list.txt": lambda urls: Reply("\ufeff" + "\r\n".join(urls), headers={"Content-Type": "text/plain"}),
    "/feed": lambda urls: (
        "<rss><channel><link>/no</link>" + "".join(f"<item><link>{url}</link></item>" for url in urls)
    ),
}


def test_every_spelling_of_a_sitemap_gives_the_same_urls(machine, new_shop):
    shops = []
    for path, reply in SPELLINGS.items():
        shop, urls = unlinked(new_shop)
        shop.routes |= {"/robots.txt": f"sitemap: {shop.url}{path[1:]}", path: reply(urls)}
        shops.append(shop)

    for shop, run in zip(shops, machine.crawl(*shops), strict=True):
        assert (run["state"], run["counts"]) == ("complete", {"no_product": 1, "sitemap": 1, "product": 3}), shop.paths


def test_the_usual_place_an_index_another_site_and_a_sitemap_as_the_seed(machine, new_shop):
    (usual, urls), (hosted, hosted_urls), (seeded, seeded_urls) = (unlinked(new_shop) for _ in range(3))
    usual.routes |= {
        "/sitemap.xml": redirect("/i"),
        "/i": sitemap(usual.url + "a", usual.url + "b", usual.url + "i", index=True),
    }
    usual.routes |= {"/a": sitemap(*urls[:2]), "/b": sitemap(*urls[1:], hosted_urls[0], usual.url + "cart/add?id=1")}
    storage = new_shop()
    storage.routes |= {
        "/i": sitemap(storage.url + "s", index=True),
        "/s": sitemap(*hosted_urls, storage.url + "private"),
    }
    hosted.routes["/robots.txt"] = f"Sitemap: {storage.url}i\nSitemap: /gone.xml"
    seeded.routes["/s.gz"] = Reply(packed(sitemap(*seeded_urls)))
    seeded.url += "s.gz"

    assert [run["state"] for run in machine.run_seeds((usual, {}), (hosted, {}), (seeded, {}))] == ["complete"] * 3
    for shop in (usual, hosted, seeded):
        assert prices(machine.export(shop)) == shop.prices
    assert (storage.paths, hosted.fetched_twice) == (["/i", "/s"], [])
    assert not any("cart" in path for path in usual.paths)


def test_a_usual_place_with_no_sitemap_is_no_news_and_sitemaps_can_be_turned_off(machine, new_shop):
    shops = [new_shop({"/sitemap.xml": reply}).stock(1) for reply in (Reply(status=403), page("/x"), redirect("/"))]
    off = new_shop().stock(1)
    for run in machine.run_seeds(*((shop, {}) for shop in shops), (off, {"sitemaps": False})):
        assert (run["state"], run["counts"]) == ("complete", {"no_product": 2, "product": 1})
    assert "/sitemap.xml" not in [hit.path for hit in off.hits]


def test_each_file_of_crawler_commons_gives_its_urls(machine, new_shop, outside_data):
    counts = {"atom.xml": 2, "sitemap-images.xml": 1, "sitemap-links.xml": 3, "sitemap-mobile.xml": 3}
    counts |= {"sitemap-with-bom.txt": 2, "sitemap.badns.xml": 2, "sitemap.ns.xml": 2, "sitemap.txt": 2}
    counts |= {"sitemap.txt.gz": 5, "xmlSitemap.gz": 5, "sitemap-videos.xml": 3, "sitemap.index.xml": 15}
    shops = {}
    for file in outside_data("conformance/sitemaps").iterdir():
        shop, is_packed = new_shop({"/start": page(), "/robots.txt": "Sitemap: /the-map"}), file.suffix == ".gz"
        text = gzip.decompress(file.read_bytes()) if is_packed else file.read_bytes()
        here = re.sub(rb"https?://(www\.)?(example|domain)\.(com|org)/", shop.url.encode(), text)
        shop.routes["/the-map"] = Reply(gzip.compress(here) if is_packed else here)
        shop.url += "start"
        shops[file.name] = shop
    machine.crawl(*shops.values())

    assert {name: len(shop.paths) - 2 for name, shop in shops.items()} == counts
    assert "/catalog?item=12&desc=vacation_hawaii" in shops["xmlSitemap.gz"].paths


@pytest.mark.slow
def test_a_sitemap_of_50000_urls_is_taken_whole_and_its_urls_go_before_links(mode, new_shop):
    shop = new_shop({"/": page()}, otherwise=lambda hit: product_page(hit.path, "1"))
    shop.routes["/sitemap.xml"] = Reply(packed(sitemap(*(f"{shop.url}p/{'x' * 200}-{n}" for n in range(50_000)))))
    (run,) = mode.crawl(shop, max_pages=102)

    assert run["counts"] == {"no_product": 1, "sitemap": 1, "product": 100, "skipped": 49_900}
    assert run["causes"] == ["budget_spent"]
