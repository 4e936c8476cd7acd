"""One small shop for each crawl policy, on two days. None of their results depends on the order of the fetches."""

import gzip
from dataclasses import dataclass, field

from support.markup import ld, product, shop_page
from support.shop import Reply, page, product_page, redirect, sitemap, variants_page, with_index
from support.two_days import canonical, item

THREE = {f"/p/{name}": product_page(name, "5") for name in "ABC"}
GZIP = {"Content-Encoding": "gzip"}
PRIVATE = "http://127.200.0.5:9/"  # on loopback, but outside the tests' allowed network


@dataclass
class Story:
    first: dict
    later: dict = field(default_factory=dict)  # the routes that change; None is a 404
    seed: dict = field(default_factory=dict)


def changes(_url):
    first = {"/a": product_page("A", "10", regular="15"), "/gone": product_page("G", "3"), "/old": item("4", sku="M")}
    first |= THREE | {"/v": variants_page("Shirt", {"S": "5", "L": "6"}), "/soft": product_page("T", "8")}
    later = {"/a": product_page("A", "9.50", stock="OutOfStock"), "/v": variants_page("Shirt", {"S": "5", "XL": "6"})}
    later |= {"/gone": None, "/soft": page(), "/old": redirect("/new", 301), "/new": item("3", sku="M")}
    return Story(with_index(first), later)


def not_modified(_url):
    """For a shop that answers conditional requests."""
    return Story(with_index(THREE), {"/p/B": product_page("B", "9.99")})


def outage(_url):
    return Story(with_index(THREE), dict.fromkeys(["/", *THREE]))


def expired_login(_url):
    return Story(with_index(THREE), dict.fromkeys(THREE, Reply(status=401)), {"cookies": {"session": "one"}})


def stand_in(_url):
    return Story(with_index(THREE), {"/p/A": "<h1>Error establishing a database connection</h1>"})


def repeats(_url):
    own = item("40", head=canonical("/p/kettle"))
    return Story(with_index(dict.fromkeys(["/p/kettle", "/de/p/kettle", "/p/kettle/review"], own)))


def dead_ends(_url):
    links = ("http://127.0.0.1:9/", "/photo.JPG", "http://[your-site/x", "/cart/add?id=1", "/p?utm_source=x", "/p#top")
    routes = {"/p": product_page("A", "8.50", *links), "/gone": Reply(status=410), "/bad": Reply(status=400)}
    routes |= {"/feed": Reply("{}", headers={"Content-Type": "application/json"})}
    return Story(with_index(routes | {"/out": redirect("http://127.0.0.1:9/")}))


def hidden_products(_url):
    routes = {"/forbidden": Reply(status=403), "/loop": redirect("/loop"), "/deep": "<div>" * 500_000}
    return Story(with_index(THREE | routes | {"/corrupt": Reply(b"\x1f\x8b" + bytes(30), headers=GZIP)}))


def robots(_url):
    rules = {"/robots.txt": "User-agent: *\nDisallow: /p/\nAllow: /p/A"}
    return Story(with_index(THREE | {"/old": redirect("/p/D")}) | rules)


def forbidden(_url):
    return Story(with_index(THREE) | {"/robots.txt": "User-agent: evercrawl\nDisallow: /"})


def moved(_url):
    return Story({"/": redirect("http://127.0.0.1:9/")})


def private_sitemap(_url):
    return Story({"/": page(), "/robots.txt": "Sitemap: /s", "/s": redirect(PRIVATE)})


def needs_a_browser(_url):
    return Story({"/": '<div id="app"></div><script src="/app.js"></script>'})


def sitemaps(url):
    maps = {"/sitemap.xml": sitemap(f"{url}a.gz", f"{url}b.txt", index=True), "/b.txt": f"{url}p/C"}
    maps["/a.gz"] = Reply(gzip.compress(sitemap(f"{url}p/A", f"{url}p/B").encode()))
    return Story({"/": page()} | THREE | maps)


def growing_urls(_url):
    paths = ["/help" + "/more" * count for count in range(8)]
    return Story(with_index(THREE | {"/help": ""}) | {path: page(f"{path}/more") for path in paths})


def budget(_url):
    chain = {f"/p/{number}": product_page(f"S{number}", "5", f"/p/{number + 1}") for number in range(9)}
    return Story({"/": page("/p/0")} | chain, seed={"max_pages": 3, "sitemaps": False})


def patterns(_url):
    routes = {"/": page("/c", "/p/A?ref=a", "/secret"), "/c": page("/p/B", "/c/deep"), "/c/deep": page("/p/C")}
    routes["/p/A?ref=a"] = THREE["/p/A"]
    return Story(routes | THREE, seed={"deny": ["secret"], "max_depth": 2, "ignore_params": ["ref"]})


def watch_list(url):
    return Story(with_index(THREE), {"/p/B": None}, {"watch": [f"{url}p/A", f"{url}p/B"]})


def rules(_url):
    def priced(sku, box):
        return shop_page(f"<p>9,00 €</p>{box}", ld(product("9.00", sku=sku)))

    routes = {"/a": priced("A", '<b id="pay">7,50</b>'), "/b": priced("B", "")}
    return Story(with_index(routes), seed={"rules": {"price": "#pay"}, "currency": "USD", "language": "pt-BR"})


def visible_prices(_url):
    parts = "<p>De R$ 1.499,00 por R$ 1.299,00</p><p>10x de R$ 129,90</p><p>R$ 1.169,10 no Pix</p><p>R$ 79,60/kg</p>"
    routes = {"/visible": shop_page(parts, below="<table><tr><th>Peso<td>16 kg</table>")}
    return Story(with_index(routes | {"/ask": shop_page("<p>Preço sob consulta</p>", ld(product("0.00", sku="Q")))}))


def corrected(_url):
    """Its later kettle is in truth another product, and its two pegs are one."""
    first = {"/a": item("40", sku="K-1", head='<meta data-pay="39">'), "/peg": item("9", "Peg")}
    first["/klammer"] = item("8", "Klammer")
    return Story(with_index(first), {"/a": item("55", "Garden hose", sku="K-1", head='<meta data-pay="54">')})


# Each is a function of its shop's URL.
STORIES = (
    *(changes, outage, expired_login, stand_in, repeats, dead_ends, hidden_products, robots, forbidden, moved),
    *(private_sitemap, needs_a_browser, sitemaps, growing_urls, budget, patterns, watch_list, rules),
    *(not_modified, visible_prices, corrected),
)
