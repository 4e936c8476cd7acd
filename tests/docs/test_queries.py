from docs.queries import assert_the_queries_agree
from support.shop import product_page, with_index

# As text, these would sort in another order. The last has more digits than a float.
PRICES = {"KET-1": "39.90", "MUG": "9.50", "CUP": "0.125", "POT": "100.00", "SAFE": "123456789012.123456"}
GONE = {"SOLD": "1.00", "TWIN": "2.00"}


def shop_of(prices):
    return with_index({f"/{sku}": product_page(sku, price) for sku, price in prices.items()})


def test_they_leave_out_what_is_delisted_merged_or_withdrawn(mode, new_shop):
    shop = new_shop(shop_of(PRICES | GONE))
    mode.crawl(shop)
    shop.routes = shop_of(PRICES | {"KET-1": "34.90", "TWIN": "2.00"})
    for _ in range(2):
        mode.crawl(shop)
    shop.routes = shop_of(PRICES | {"KET-1": "0.01", "TWIN": "2.00", "WRONG": "3.00"})
    (run,) = mode.crawl(shop)
    mode("runs", "drop", run["run_id"])
    ids = {row["sku"]: row["offer_id"] for row in mode.export(shop)}
    mode("offers", "merge", ids["MUG"], ids["TWIN"])
    found = assert_the_queries_agree(mode, shop.site, "KET-1")
    assert found == (PRICES | {"KET-1": "34.90"}, ["39.90", "34.90", "34.90"])
