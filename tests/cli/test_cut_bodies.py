"""A body that ends early is a failure, and is requested again."""

import gzip
import random
import zlib

import brotli
import zstandard

from support.command import prices
from support.shop import Reply, in_turn, page, product_page, sitemap

NOISE = random.Random(1).randbytes(3000).hex()
PACKERS = {"gzip": gzip.compress, "deflate": zlib.compress, "br": brotli.compress, "zstd": zstandard.compress}


def coded(body, coding="gzip"):
    return Reply(body, headers={"Content-Encoding": coding})


def late_product(sku):
    return f"<!doctype html><!-- {NOISE} -->{product_page(sku, '5.00')}".encode()


def half(body):
    return body[: len(body) // 2]


def looking_whole(body):
    """A gzip that is cut where its last bytes could be its size, so that the fetcher passes it on as it is."""
    packer = zlib.compressobj(0, wbits=31)
    return (packer.compress(half(body) + len(body).to_bytes(4, "little")) + packer.flush(zlib.Z_SYNC_FLUSH))[:-5]


def test_cut_pages_sitemaps_and_robots_files_are_requested_again(mode, new_shop):
    first = {name: coded(half(pack(late_product(name))), name) for name, pack in PACKERS.items()}
    first |= {"kept": coded(looking_whole(late_product("kept")))}
    shop = new_shop({f"/{sku}": in_turn(reply, late_product(sku)) for sku, reply in first.items()})
    shop.routes["/no-trailer"] = coded(gzip.compress(late_product("no-trailer"))[:-8])
    shop.routes["/"] = page(*shop.routes, "/private")
    shop.routes |= {"/listed": product_page("listed", "5.00"), "/private": product_page("private", "5.00")}
    listed = gzip.compress(f"<!-- {NOISE} -->{sitemap(shop.url + 'listed')}".encode())
    shop.routes["/sitemap.xml"] = in_turn(half(listed), listed[:-8])
    robots = gzip.compress(f"# {NOISE}\nUser-agent: *\nDisallow: /private\n".encode())
    shop.routes["/robots.txt"] = in_turn(coded(half(robots)), coded(robots))
    (run,) = mode.crawl(shop)

    assert prices(mode.export(shop)) == dict.fromkeys([*first, "no-trailer", "listed"], "5.00")
    assert (run["state"], sorted(shop.fetched_twice)) == ("complete", sorted(f"/{sku}" for sku in first))


def test_a_page_that_stays_cut_is_reported_and_delists_nothing(machine, new_shop):
    whole = gzip.compress(late_product("A"))
    shop = new_shop({"/": product_page("B", "5.00", "/a"), "/a": in_turn(coded(whole), coded(half(whole)))})
    machine.crawl(shop)
    machine("crawl", shop.url, "--rate", 200, "--max-seconds", 1, status=None)
    run = max(machine.runs(), key=lambda run: run["started_at"])

    assert run["state"] == "partial" and "sent only a part of it (its gzip ends early)" in run["reason"]
    assert [offer["delisted_at"] for offer in machine.export(shop)] == [None, None]
