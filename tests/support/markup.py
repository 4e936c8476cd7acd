"""Small product pages."""

import json

from evercrawl import extract

URL = "https://shop.example/p/mug"
BUY = "<button>Add to cart</button>"


def ld(item):
    return f'<script type="application/ld+json">{json.dumps(item, ensure_ascii=False)}</script>'


def product(price="8.50", currency="EUR", name="Stoneware mug", offer=(), **more):
    offers = {"@type": "Offer", "price": price, "priceCurrency": currency, **dict(offer)}
    return {"@context": "https://schema.org", "@type": "Product", "name": name, "offers": offers, **more}


def cards(*prices, kind="tile"):
    card = (
        '<div class="{0}"><a href="/p/{1}"><img src="/{1}.jpg"></a><a href="/p/{1}">Other thing {1}</a><b>{2}</b></div>'
    )
    return f"<div>{''.join(card.format(kind, number, price) for number, price in enumerate(prices))}</div>"


def shop_page(box, head="", name="Stoneware mug", buy=BUY, above="", below=""):
    """With a menu, a cart and a footer that show amounts of their own."""
    return (
        f"<!doctype html><html><head><title>{name} | The Shop</title>{head}</head><body>"
        '<header><p>Free shipping over 49,00 €</p><a href="/cart">Cart: 3,00 €</a>'
        '<nav><a href="/c/gifts">Gifts under 20 €</a></nav></header>'
        f"<main>{above}<div><h1>{name}</h1>{box}{buy}</div>{below}</main><footer>Returns cost 4,95 €</footer>"
        f"</body></html>"
    )


def only_offer(html, url=URL, **hints):
    (offer,) = extract(html, url, **hints)
    return offer


def text(amount):
    return None if amount is None else f"{amount:f}"


def prices_of(html, url=URL, **hints):
    return [text(offer.price) for offer in extract(html, url, **hints)]
