"""Headers and robots.txt files that browsers and search engines take in their stride."""

import gzip

from support.command import prices
from support.shop import Reply, page, product_page, redirect, with_index


def as_sent(text, encoding):
    """The shop writes each of these escapes as the byte that it stands for."""
    return text.encode(encoding).decode("ascii", "surrogateescape")


def test_a_redirect_keeps_its_bytes_whatever_their_encoding(machine, new_shop):
    targets = {
        "/caf%E9": as_sent("/café", "latin-1"),
        "/caf%E8": as_sent("/cafè", "latin-1"),
        "/%F7%E0%E9?q=%F7": as_sent("/чай?q=ч", "cp1251"),
        "/%B2%E8": as_sent("/茶", "gbk"),
        "/th%C3%A9": "/thé",
    }
    moves = {f"/old/{number}": redirect(location) for number, location in enumerate(targets.values())}
    for reply in moves.values():
        reply.headers["X-Shop"] = as_sent("Café", "latin-1")
    shop = new_shop(with_index(moves) | {path: product_page(path, "5") for path in targets})
    machine.crawl(shop)

    assert {offer["url"] for offer in machine.export(shop)} == {shop.url + path[1:] for path in targets}


def test_a_links_query_is_in_its_pages_encoding_as_in_a_browser(machine, new_shop):
    home = Reply(page("/чай?q=чай").encode("cp1251"), headers={"Content-Type": "text/html; charset=windows-1251"})
    shop = new_shop({"/": home, "/%D1%87%D0%B0%D0%B9?q=%F7%E0%E9": product_page("tea", "5")})
    machine.crawl(shop)

    assert prices(machine.export(shop)) == {"tea": "5"}


def test_a_content_encoding_that_means_nothing_is_passed_over(machine, new_shop):
    plain = ["none", "UTF-8", "binary", "8bit", "text/html; charset=utf-8", "identity;q=1", "", "0"]
    packed = ["none, gzip", "GZIP, utf-8", '"gzip"', "gzip;q=1.0"]
    routes = {}
    for number, name in enumerate(plain + packed):
        body = product_page(f"s{number}", "5").encode()
        routes[f"/{number}"] = Reply(body if name in plain else gzip.compress(body), headers={"Content-Encoding": name})
    shop = new_shop(with_index(routes) | {"/robots.txt": Reply("", headers={"Content-Encoding": "none"})})
    (run,) = machine.crawl(shop)

    assert (run["state"], run["counts"]["product"]) == ("complete", len(routes))


def test_a_group_of_robots_txt_is_ours_by_its_whole_product_token(machine, new_shop):
    ours = ["evercrawl/0.1", "EverCrawl/2 (+https://example.org)", "evercrawl*", "evercrawl 1.0", "bingbot, evercrawl"]
    others = ["ever", "e", "crawl", "evercrawler", "evercrawl-images", "not-evercrawl"]
    routes = with_index({path: product_page(path, "5") for path in ("/named", "/all")})
    robots = "User-agent: *\nDisallow: /all\nUser-agent: {}\nDisallow: /named"
    shops = {agent: new_shop(routes | {"/robots.txt": robots.format(agent)}) for agent in ours + others}
    machine.crawl(*shops.values())

    expected = {agent: ["/", "/all" if agent in ours else "/named"] for agent in shops}
    assert {agent: shop.paths for agent, shop in shops.items()} == expected


def test_robots_txt_keeps_its_bytes_too(machine, new_shop):
    routes = {path: product_page(path, "5") for path in ("/caf%E9", "/caf%E8")}
    shop = new_shop(with_index(routes) | {"/robots.txt": Reply("User-agent: *\nDisallow: /café".encode("latin-1"))})
    machine.crawl(shop)

    assert shop.paths == ["/", "/caf%E8"]
