"""Feeds as platforms and people really write them."""

import json
from datetime import UTC, datetime
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evercrawl_core.contracts.records.frontier import ShownOffer
from evercrawl_core.feeds.agreement import disagreement, prices_digest
from evercrawl_core.feeds.items import offers_of, pack_items, unpack_items
from evercrawl_core.web.html_page import HtmlPage
from evercrawl_extraction.feeds.feed_page import FeedError
from evercrawl_extraction.feeds.platforms import feed_of, read_feed
from evercrawl_rereading.source.feed_span import span_in_feed

NOW = datetime(2027, 3, 10, 12, tzinfo=UTC)
SHOP = "https://shop.example"
WOO, SHOPIFY = f"{SHOP}/wp-json/wc/store/v1/products?per_page=100&page=1", f"{SHOP}/products.json?limit=250&page=1"
VTEX = f"{SHOP}/api/catalog_system/pub/products/search?_from=0&_to=49"
G = 'xmlns:g="http://base.google.com/ns/1.0"'


def offers(text, url=f"{SHOP}/feed"):
    return [found for item in read_feed(text, url, NOW).items for found in item.offers]


@pytest.mark.parametrize(
    ("url", "markup", "feed"),
    [
        ("/", '<link rel="https://api.w.org/" href="/wp-json/"><body class="woocommerce-no-js">', WOO),
        ("/", '<link rel="https://api.w.org/" href="/wp-json/"><body class="blog">', None),
        (
            "/",
            '<link rel="https://api.w.org/" href="/index.php?rest_route=/"><body class="woocommerce-page">',
            f"{SHOP}/index.php?rest_route=/wc/store/v1/products&per_page=100&page=1",
        ),
        ("/", '<link rel="https://api.w.org/" href="//other.example/wp-json/"><body class="woocommerce-page">', WOO),
        ("/", '<script>Shopify.shop = "a"; Shopify.routes.root = "/";</script>', SHOPIFY),
        (
            "/",
            '<script>Shopify.shop = "a"; Shopify.routes.root = "/de-ch/";</script>',
            SHOPIFY.replace("/pr", "/de-ch/pr"),
        ),
        ("/fr/collections/all", '<img src="/cdn/shop/a.jpg">', SHOPIFY.replace("/pr", "/fr/pr")),
        ("/?sc=2", '<img src="https://a.vtexassets.com/a.jpg">', f"{VTEX}&sc=2"),
        ("/", "<p>We moved from Shopify and WooCommerce.</p>", None),
    ],
)
def test_a_platform_is_recognised_by_its_page(url, markup, feed):
    assert feed_of(HtmlPage(f"<html>{markup}</html>"), SHOP + url) == feed


def test_real_answers(outside_data):
    folder = outside_data("feeds")
    for name in ("shopify-1.json", "shopify-2.json"):
        text = (folder / name).read_text()
        written = [variant["price"] for one in json.loads(text)["products"] for variant in one["variants"]]
        found = offers(text, SHOPIFY)
        assert [one.offer.price for one in found] == [Decimal(price) for price in written if Decimal(price)]
        assert all(Decimal(text[slice(*span_in_feed(text, one.price_evidence))]) == one.offer.price for one in found)
    page = read_feed((folder / "woocommerce.json").read_text(), WOO, NOW)
    assert page.next_urls == [f"{WOO}&type=variation"]
    assert page.items and not any(offers_of([item]) for item in page.items if item.variants > 1)
    assert unpack_items(pack_items(page.items)) == page.items


@pytest.mark.parametrize(("places", "price"), [(2, "19.90"), (0, "1990"), (3, "1.990")])
def test_woocommerce_has_minor_units_entities_and_a_regular_price_of_zero(places, price):
    prices = {"price": "1990", "regular_price": "0", "currency_code": "KWD", "currency_minor_unit": places}
    (found,) = offers(json.dumps([{"permalink": "/p", "name": "Tom &amp; Jo&#8217;s", "prices": prices}]), WOO)
    assert (found.offer.price, found.offer.regular_price, found.offer.name) == (Decimal(price), None, "Tom & Jo’s")


def test_each_platforms_end_is_told_from_a_cut():
    full = json.dumps({"products": [{"handle": f"p{number}"} for number in range(250)]})
    last = SHOPIFY.replace("page=1", "page=100")
    assert read_feed(full, last, NOW).next_urls  # whose HTTP 400 shows the cut
    assert not read_feed('{"products": [{"handle": "p"}]}', last, NOW).next_urls
    assert not read_feed(json.dumps([{"linkText": "p"}] * 50), VTEX, NOW, 50).next_urls
    with pytest.raises(FeedError, match="only the first 2550"):
        read_feed(json.dumps([{"linkText": "p"}] * 50), VTEX, NOW, 2551)


@pytest.mark.parametrize(
    "text",
    [
        f'<?xml version="1.0"?><rss {G}><channel><link>{SHOP}</link><item><g:id>A</g:id><title>Mug</title>'
        f"<link>{SHOP}/mug</link><g:shipping><g:price>5 EUR</g:price></g:shipping><g:price>1299.50 EUR</g:price>"
        "</item></channel></rss>",
        f"\n<rss {G}><item><g:id><![CDATA[A]]></g:id><g:title><![CDATA[Mug]]></g:title><g:link>{SHOP}/mug?utm_source=g"
        "</g:link><g:price>EUR 1.299,50</g:price><g:sale_price/></item></rss>",
        f'<feed xmlns="http://www.w3.org/2005/Atom" {G}><entry><g:id>A</g:id><title>Mug</title>'
        f'<link href="{SHOP}/mug"/><link rel="edit" href="/x"/><g:price>1,299.50 EUR</g:price></entry></feed>',
        f"id\ttitle\tlink\tprice\n   \nA\tMug\t{SHOP}/mug\t1299.50 EUR\n",
        f'Our products\r\n\r\n"ID"\tTitle\tLink\tPrice\tSale Price\r\n\r\nA\t"Mug"\t{SHOP}/mug\t1299,50 €\r\n\t\t\r\n',
    ],
)
def test_a_merchant_feed_reads_alike_however_it_is_written(text):
    (item,) = read_feed(text, f"{SHOP}/feed", NOW).items
    (offer,) = (found.offer for found in item.offers)
    assert (item.url, offer.name, offer.price, offer.currency) == (f"{SHOP}/mug", "Mug", Decimal("1299.5"), "EUR")
    assert text[slice(*span_in_feed(text, item.offers[0].price_evidence))].endswith("50")


@pytest.mark.parametrize(
    ("period", "price"),
    [
        ("", "8"),
        ("2027-03-01T00:00Z/2027-03-31T23:59Z", "8"),
        ("2027-03-01/2027-03-10", "8"),
        ("2027-03-01T00:00-0800/2027-03-10T03:00-0800", "10"),
        ("2027-03-11T00:00+01:00 / 2027-04-01T00:00+01:00", "10"),
    ],
)
def test_a_sale_holds_between_its_dates(period, price):
    (found,) = offers(f"link\tprice\tsale_price\tsale_price_effective_date\n/mug\t10 USD\t8 USD\t{period}")
    assert (found.offer.price, found.offer.regular_price) == (Decimal(price), 10 if price == "8" else None)


_json = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.sampled_from(["", "1", "variation", "variable", "/p", "1e9", "Size"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(
                "products variants price prices permalink handle type variations items sellers commertialOffer Price "
                "linkText options images currency_minor_unit variation Size".split()
            ),
            inner,
        )
    ),
)


@given(_json, st.sampled_from([WOO, SHOPIFY, VTEX]))
def test_any_json_gives_items_or_a_reason(data, url):
    try:
        items = read_feed(json.dumps(data), url, NOW).items
    except FeedError:
        return
    assert unpack_items(pack_items(items)) == items


@given(st.lists(st.integers(1, 4), min_size=1, max_size=6), st.booleans(), st.randoms())
def test_only_a_differing_price_is_a_disagreement_whatever_the_order(prices, is_named, dice):
    feed = [ShownOffer(Decimal(price), "EUR", variant_id=str(number)) for number, price in enumerate(prices)]
    page = [
        ShownOffer(one.price * Decimal("1.00"), "EUR", variant_id=one.variant_id if is_named else None) for one in feed
    ]
    dice.shuffle(page)
    assert disagreement(feed, page) is None
    assert prices_digest(feed) == prices_digest(page) or not is_named
    assert disagreement(feed, [ShownOffer(Decimal(9), variant_id=page[0].variant_id), *page[1:]])
    assert disagreement(feed, page[1:])


@pytest.mark.parametrize("separator", ",;|")
def test_a_merchant_table_may_have_another_separator(separator):
    (found,) = offers('title\tlink\tprice\n"Mug, red; tall"\t/mug\t"1,50 EUR"'.replace("\t", separator))
    assert (found.offer.name, found.offer.price) == ("Mug, red; tall", Decimal("1.50"))


def test_a_broken_row_is_named_and_a_sale_with_unreadable_dates_is_left_to_its_page():
    rows = ["title\tlink\tprice\tsale_price\tsale_price_effective_date", "Mug\t/a\t9 EUR\t5 EUR\t01/01/2020/01/02/2020"]
    page = read_feed("\n".join([*rows, "Two", "lines\t/b\t3 EUR"]), f"{SHOP}/feed", NOW)
    assert [(item.url, len(item.offers)) for item in page.items] == [(f"{SHOP}/a", 0), (f"{SHOP}/b", 1)]
    assert "line 3 lacks columns" in page.fault


def test_a_feed_tools_parameters_are_dropped_unless_they_may_choose_the_product():
    def links(*written):
        page = read_feed("link\tprice\n" + "".join(f"{one}\t1 EUR\n" for one in written), f"{SHOP}/feed", NOW)
        return [item.url.removeprefix(SHOP) for item in page.items]

    assert links("/a?channable=1&currency=EUR", "/b?gad=2") == ["/a?currency=EUR", "/b"]
    assert links("/show?x=1", "/show?x=2") == ["/show?x=1", "/show?x=2"]
    assert links("/a/show.php?x=1", "/b/show.php?x=2") == ["/a/show.php?x=1", "/b/show.php?x=2"]
