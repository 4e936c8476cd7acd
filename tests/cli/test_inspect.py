import json

from support.markup import cards, ld, product, shop_page
from support.shop import Reply, redirect

PAGE = shop_page(
    '<p class="pay">61,50 € c/ IVA</p><p>Portes: 3,90 €</p><p>Ref. \x1b[31mM-1</p><i id="code">M-1</i>',
    ld(product("50.00")) + ld(product("4.00", name="Spoon", url="/p/spoon")),
    below=cards("4,00 €", "5,00 €"),
)


def test_it_shows_each_value_with_its_source_and_what_was_rejected(machine, new_shop):
    shop = new_shop({"/old": redirect("/p/mug"), "/p/mug": PAGE})
    lines = [" ".join(line.split()) for line in machine("inspect", shop.url + "old").stdout.splitlines()]

    assert "price 61.50 page, '61,50 €' in p.pay" in lines
    assert "name Stoneware mug json-ld" in lines
    assert "50.00 markup the buy box shows 61,50 €" in lines
    assert "3,90 € page it is a cost of shipping" in lines
    assert "4,00 € page it belongs to another product's card" in lines
    assert "the product 'Spoon' json-ld it is not this page's own" in lines
    assert lines[-1] == "Nothing suggests that the page needs a browser."


def test_it_tries_rules_on_a_file(machine):
    (machine.folder / "mug.html").write_text(PAGE)
    (machine.folder / "seed.json").write_text(json.dumps({"url": "shop.example", "rules": {"sku": {"css": "#code"}}}))
    report = json.loads(machine("inspect", "mug.html", "--seed", "seed.json", "--rule", "price=.was", "--json").stdout)

    (offer,) = report["offers"]
    assert (offer["sku"], offer["sources"]["sku"]["source"], offer["price"]) == ("M-1", "rule", "61.50")
    assert report["rules"] == {"matched": ["sku"], "missed": ["price"]}
    assert {"what": "price: .was", "source": "rule", "reason": "it matches nothing"} in report["rejected"]


def test_it_says_why_there_is_no_offer_and_when_a_browser_may_help(machine):
    shown = machine("inspect", "-", input='<div id="root"></div><script src="/app.js"></script>').stdout
    assert "No offer: it declares no product" in shown
    assert "seems to need a browser" in shown
    listing = shop_page(cards("4 €", "5 €", "6 €"), name="Mugs", buy="")
    assert "No offer: it is a listing" in machine("inspect", "-", input=listing).stdout


def test_what_it_cannot_read(machine, new_shop):
    shop = new_shop({"/robots.txt": "User-agent: *\nDisallow: /no", "/guard": Reply("<h1>Are you a robot?</h1>", 403)})
    for argument, message in (
        (shop.url + "no", "robots_denied"),
        (shop.url + "guard", "refused the request (a challenge page"),
        (shop.url + "missing", "has no such page (HTTP 404)"),
        ("absent.html", "Cannot read absent.html"),
    ):
        assert message in machine("inspect", argument, status=1).stderr
    assert "FIELD=SELECTOR" in machine("inspect", "absent.html", "--rule", "price", status=2).stderr
