"""A page whose tokens alone are new repeats its offers, until the user corrects them."""

import secrets

from support.command import prices
from support.markup import cards, shop_page
from support.shop import conditional, page


def test_new_tokens_and_other_products_prices_hide_no_change(mode, new_shop):
    truth = {f"A{number}": f"{11 + number}.50" for number in range(8)}

    def answer(hit):
        if (sku := hit.path.removeprefix("/mug/")) not in truth:
            return page(*(f"/mug/{sku}" for sku in truth)) if hit.path == "/" else None
        box = f'<p>SKU: {sku}</p><b class="price">{truth[sku]} €</b>'
        box += f'<input type="hidden" name="_token" value="{secrets.token_hex()}">'
        return shop_page(box, name=f"Mug {sku}", below=cards(*(f"{truth[other]} €" for other in truth if other != sku)))

    shop = new_shop(otherwise=answer)
    mode.crawl(shop)
    truth["A6"] = "9.50"
    (run,) = mode.crawl(shop)
    latest = mode.export(shop)

    assert (prices(latest), {row["run_id"] for row in latest}) == (truth, {run["run_id"]})
    assert [change["sku"] for change in mode.rows("changes", "--site", shop.site, "--kind", "price", "--json")] == [
        "A6"
    ]


def test_a_304_does_not_bring_back_what_was_corrected(machine, new_shop):
    shop = new_shop().stock(2)
    _, statuses = conditional(shop, "ETag", "if-none-match")

    def crawl():
        (run,) = machine.crawl(shop)
        assert prices(machine.export(shop)) == shop.prices
        return run["run_id"], {statuses["/p/0"], statuses["/p/1"]}

    crawl()
    repeated, before = crawl()
    machine("runs", "drop", repeated)
    (_, after_the_drop), (_, in_between) = crawl(), crawl()
    assert (
        " 0 corrected"
        not in machine("reextract", "--site", shop.site, "--rule", "price=string(string-length(//script/@type))").stdout
    )
    _, after_the_reextraction = crawl()

    assert (before, after_the_drop, in_between, after_the_reextraction) == ({304}, {200}, {304}, {200})
