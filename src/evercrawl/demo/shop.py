"""Serves a small shop on loopback, with a dead link and a robots.txt."""

import json
import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from evercrawl.demo.products import Item, Shop


def _json_ld(product: Item) -> str:
    offer = {"price": product.price, "priceCurrency": "EUR", "availability": f"https://schema.org/{product.stock}"}
    sale = {"priceSpecification": {"priceType": "https://schema.org/ListPrice", "price": product.was}}
    item = {
        "@type": "Product",
        "name": product.name,
        "sku": product.sku,
        "offers": offer | (sale if product.was else {}),
    }
    item |= {name: code for name in ("brand", "gtin", "mpn") if (code := getattr(product, name))}
    return f'<script type="application/ld+json">{json.dumps(item)}</script>'


def _microdata(product: Item) -> str:
    return (
        f'<div itemscope itemtype="https://schema.org/Product"><meta itemprop="sku" content="{product.sku}">'
        f'<meta itemprop="name" content="{escape(product.name)}">'
        f'<div itemprop="offers" itemscope><meta itemprop="price" content="{product.price}">'
        f'<meta itemprop="priceCurrency" content="EUR">'
        f'<link itemprop="availability" href="{product.stock}"></div></div>'
    )


def _open_graph(product: Item) -> str:
    tags = {"og:title": product.name, "product:retailer_item_id": product.sku, "product:price:amount": product.price}
    tags |= {"product:price:currency": "EUR", "product:availability": product.stock}
    return "".join(f'<meta property="{name}" content="{escape(value)}">' for name, value in tags.items())


def _as_it_was(product: Item, days_ago: int) -> Item:
    """Each price moves about once a week, and now and then a product sells out."""
    if not days_ago:
        return product
    dice = random.Random(f"{product.sku} {(days_ago + sum(product.sku.encode())) // 6}")
    price = Decimal(product.price) * dice.choice([92, 96, 100, 100, 105, 110]) / 100
    was = product.was if product.was and Decimal(product.was) > price else None
    return product._replace(price=f"{price:.1f}0", was=was, stock="OutOfStock" if dice.random() < 0.12 else "InStock")


def demo_pages(shop: Shop, days_ago: int = 0) -> dict[str, str]:
    """By path."""

    def page(title: str, body: str, links: list[str]) -> str:
        anchors = "".join(f'<li><a href="{link}">{link}</a>' for link in links)
        return f"<!doctype html><title>{escape(title)}</title><h1>{escape(title)}</h1>{body}<ul>{anchors}</ul>"

    pages = {
        "/robots.txt": "User-agent: *\nDisallow: /account\n",
        "/": page(shop.title, "", [*(f"/{name}" for name in shop.categories), "/account", "/last-summer"]),
    }
    for category, products in shop.categories.items():
        paths = [f"/{category}/{product.sku.lower()}" for product in products]
        pages[f"/{category}"] = page(category.title(), "", ["/", *paths])
        for index, (path, today) in enumerate(zip(paths, products, strict=True)):
            product = _as_it_was(today, days_ago)
            markup = (_json_ld, _microdata, _open_graph)[index] if shop.mixes_markup and not product.was else _json_ld
            pages[path] = page(product.name, f"{markup(product)}<p class=price>€{product.price}</p>", [f"/{category}"])
    return pages


@contextmanager
def demo_shop(shop: Shop, *, is_blocking: bool = False) -> Iterator[str]:
    """Serves the shop, and gives its URL."""
    pages = demo_pages(shop)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            body = pages.get(self.path, "Not found").encode()
            self.send_response(403 if is_blocking else 200 if self.path in pages else 404)
            self.send_header("Content-Type", f"text/{'plain' if self.path.endswith('.txt') else 'html'}; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *arguments: object) -> None:
            """The crawl's own progress is the thing to watch."""

    with ThreadingHTTPServer((shop.address, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://{shop.address}:{server.server_port}/"
        finally:
            server.shutdown()
