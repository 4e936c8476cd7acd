"""A recrawl spends little on pages that have never led to a product."""

from support.command import prices
from support.shop import Reply, page, product_page


def with_a_blog(shop):
    posts = [f"/blog/2026/post-{number}" for number in range(40)]
    shop.routes |= {post: page("/", "/blog/all") for post in posts} | {"/blog/all": page(*posts), "/c/empty": page("/")}
    shop.routes |= {"/c/20?page=2": page("/"), "/clearance.html": page("/")}
    shop.routes["/"] = page("/c/0", "/c/20", "/c/empty", "/c/20?page=2", "/clearance.html", "/blog/all")
    return shop


def paths_of_a_run(mode, shop, **options):
    first = len(shop.hits)
    run = mode.run_seed(shop, **options)
    return run, [hit.path for hit in shop.hits[first:]]


def test_a_recrawl_leaves_them_out_and_finds_each_new_product_at_once(mode, new_shop):
    shop = with_a_blog(new_shop().stock(30))
    assert sum("/blog" in path for path in paths_of_a_run(mode, shop)[1]) == 41
    for number, listing in enumerate(["/c/20", "/c/empty", "/c/20?page=2", "/clearance.html", "/new/this/week"], 30):
        shop.set_price(number, "5.00")
        shop.routes[listing] = shop.routes.get(listing, page()).replace(
            "<body>", f'<body><a href="/p/{number}">new</a>'
        )
    shop.routes["/"] = shop.routes["/"].replace("<body>", '<body><a href="/new/this/week">new</a>')

    run, paths = paths_of_a_run(mode, shop)
    assert (run["state"], run["causes"], run["dropped_links"]) == ("complete", [], {"barren": 1})
    assert not [path for path in paths if "/blog" in path]
    assert prices(mode.export(shop)) == shop.prices
    mode.await_the_writer()
    assert "it has never led to a product" in mode("explain", f"{shop.url}blog/all").stdout


def test_they_are_read_again_when_the_settings_change_and_a_failed_page_behind_them_is_retried(machine, new_shop):
    shop = with_a_blog(new_shop().stock(30))
    shop.routes |= {"/blog/2026/post-7": page("/gift/for/you"), "/gift/for/you": Reply(status=403)}
    assert machine.run_seed(shop)["state"] == "partial"
    shop.routes["/gift/for/you"] = product_page("GIFT", "1.00")
    assert machine.run_seed(shop)["counts"]["product"] == 31
    assert sum("/blog" in path for path in paths_of_a_run(machine, shop, currency="EUR")[1]) == 41


def test_a_page_is_not_taken_for_barren_by_a_run_that_stopped_before_what_it_links(machine, new_shop):
    shop = new_shop().stock(1)
    shop.routes["/"] = page("/p/0", "/hall/one/a")
    shop.routes |= {"/hall/one/a": page("/room/b"), "/room/b": page("/gift/for/you/c")}
    shop.routes["/gift/for/you/c"] = product_page("GIFT", "1.00")
    assert machine.run_seed(shop, max_pages=3, sitemaps=False)["counts"]["no_product"] == 2
    assert machine.run_seed(shop, sitemaps=False)["counts"]["product"] == 2
