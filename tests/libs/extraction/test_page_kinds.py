import pytest

from evercrawl import extract
from support.markup import BUY, URL, cards, ld, prices_of, product, shop_page

PRICES = ("4,00 €", "5,00 €", "6,00 €", "7,00 €")
PROSE = "<p>We tested twelve mugs for a month, and the one that we liked best costs 8,50 € in most shops today.</p>"
NOT_PRODUCTS = {
    "cards": shop_page(cards(*PRICES), name="Mugs", buy=""),
    "one card": shop_page(cards("4,00 €"), name="Mugs", buy=""),
    "cards with buttons": shop_page(cards(*(price + BUY for price in PRICES)), name="Mugs", buy=""),
    "a shelf with no links": shop_page(
        "".join(f"<div><h3>Mug</h3><p>{price}</p>{BUY}</div>" for price in PRICES), name="Mugs", buy=""
    ),
    "a price list": shop_page(
        "<ul>" + "".join(f'<li>Mug <span class="price">{p}</span>' for p in PRICES) + "</ul>", name="Mugs", buy=""
    ),
    "a filter": shop_page("<p>4 € - 7 €</p>" + cards(*PRICES), name="Mugs", buy=""),
    "marked-up cards": "<h1>Mugs</h1>" + ld([product(name=f"Mug {n}", url=f"/p/{n}") for n in range(3)]),
    "marked-up cards with no links": ld([product(name=name) for name in ("Mug", "Cup", "Bowl")]),
    "one marked-up card": shop_page(cards("8,50 €"), ld(product(url="/p/0")), name="Gifts", buy=""),
    "a category marked up as a product": shop_page(
        cards(*PRICES), ld(product(name="Mugs") | {"offers": {"lowPrice": 4, "highPrice": 7}}), name="Mugs", buy=""
    ),
    "an article": shop_page(PROSE * 3, name="The best mugs", buy=""),
    "a review": shop_page(PROSE, ld([{"@type": "NewsArticle"}, product()]), name="Stoneware mug review", buy=""),
    "a post with a price tag": shop_page("<p><b>8,50 €</b></p>", '<meta property="og:type" content="article">', buy=""),
    "delivery terms": shop_page("<p>Standard delivery: 4,95 €</p><p>Free above 50 €</p>", name="Delivery", buy=""),
    "plans": shop_page("<p>Basic $10/month</p><p>Pro $20/month</p>", name="Pricing", buy=""),
    "a home page": "<title>Kiln</title><h1>Welcome</h1><p>Frete grátis acima de R$ 199</p>",
    **{
        title: f'<title>{title} | Loja</title><p class="price">R$ 199</p><p>Frete grátis acima de R$ 199</p>{BUY}'
        for title in (
            "Página não encontrada",
            "404 Not Found",
            "Seite nicht gefunden",
            "Page introuvable",
            "页面不存在",
        )
    },
    "an error with stale markup": ld(product()) + "<h1>Lo sentimos, producto no encontrado</h1>",
    "a challenge": "<title>Just a moment...</title><p>Enable JavaScript and cookies to continue</p>",
    "a challenge in the shop's theme": shop_page("<p>8,50 €</p>", name="Please verify you are human"),
}


@pytest.mark.parametrize("kind", NOT_PRODUCTS)
def test_no_offer(kind):
    assert extract(NOT_PRODUCTS[kind], URL) == []


@pytest.mark.parametrize(
    "html",
    [
        shop_page("<p>8,50 €</p>", below=cards(*PRICES * 5)),
        shop_page("<p>8,50 €</p>", below=cards(*(price + BUY for price in PRICES))),
        shop_page("<p>8,50 €</p>", '<meta property="og:type" content="article">'),
        shop_page("<p>8,50 €</p>", ld(product(name="Page Not Found")), name="Page Not Found"),
        shop_page("<p>8,50 €</p>", name="Just a Moment"),
        shop_page("<p>8,50 €</p>", name="Peugeot 404 model car"),
        shop_page("<p>8,50 €</p>", below="<form><textarea></textarea><p>Verify you are human</p></form>"),
    ],
)
def test_a_product_that_resembles_them(html):
    assert prices_of(html) == ["8.50"]
