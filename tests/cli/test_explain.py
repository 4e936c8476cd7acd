"""`evercrawl explain`, in both modes."""

from support.shop import Reply, page, product_page, redirect


def test_it_says_where_a_price_came_from_or_why_a_page_is_missing(mode, new_shop):
    shop = new_shop(
        {
            "/robots.txt": "User-agent: *\nDisallow: /private",
            "/": page("/old", "/gone", "/about", "/refused", "/private/1", "/outlet/1"),
            "/old": redirect("/mug"),
            "/mug": product_page("MUG", "8.50"),
            "/about": page(),
            "/refused": Reply(status=403),
        }
    )
    mode.run_seed(shop, deny="/outlet/")
    asked = len(shop.hits)

    for path, *wanted in (
        ("old", f"redirected to {shop.url}mug", "with 8.50 EUR, from json-ld", "FIELD"),
        ("about", "fetched it at", "No offer: "),
        ("refused", "refused the request (HTTP 403). Try a lower rate"),
        ("outlet/1", "it matches a deny pattern"),
        ("private/1", "no page or sitemap that it read links it", "the 1 links that robots.txt forbids"),
    ):
        said = mode("explain", shop.url + path).stdout
        assert [words for words in wanted if words not in said] == [], said
    assert "No seed is on the site unknown.example" in mode("explain", "www.unknown.example/p/1").stdout
    assert len(shop.hits) == asked
