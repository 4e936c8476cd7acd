import pytest

from evercrawl import extract
from support.markup import URL, cards, ld, only_offer, prices_of, product, shop_page, text

PAGE = shop_page(
    '<p>9,00 €</p><div id="pay"><del>R$ 1.499</del> <span>R$</span> 1.299<sup>90</sup></div><em>Esgotado</em>'
    '<meta itemprop="x" content="1299.90"><b data-amount="1299.90">1.299,90</b><script>var pay = "1299.90";</script>',
    ld(product("9.00")),
)


@pytest.mark.parametrize(
    "rule",
    [
        *(
            "#pay",
            "css:div#pay",
            "//div[@id='pay']",
            "xpath://*[@id='pay']",
            "(//b)[1]",
            "b::text",
            "b::attr(data-amount)",
        ),
        *("//b/@data-amount", "meta[itemprop=x]", "normalize-space(//b)", ".absent, b"),
        """substring-before(substring-after(//script[contains(., 'pay')], '"'), '"')""",
    ],
)
def test_a_price_rule(rule):
    offer = only_offer(PAGE, rules={"price": rule})
    assert (text(offer.price), offer.price_source) == ("1299.90", "rule")


def test_the_other_fields():
    offer = only_offer(PAGE, rules={"price": "#pay", "Regular price": "#pay", "availability": "em", "name": "title"})
    assert (text(offer.regular_price), offer.availability, offer.currency) == ("1499", "out_of_stock", "BRL")
    assert offer.name == "Stoneware mug | The Shop"


@pytest.mark.parametrize("prices", [["4 €"], ["4 €", "5 €", "6 €"], ["4 €"] * 3])
def test_a_rule_that_matches_cards_makes_no_product_of_a_listing(prices):
    assert prices_of(shop_page(cards(*prices), name="Mugs", buy=""), rules={"price": "b"}) == []


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"price": "div >"}, 'rules.price: "div >" is not a valid CSS selector'),
        ({"price": "p::first-line"}, "not a valid CSS selector"),
        ({"name": "//h1["}, 'rules.name: "//h1\\[" is not a valid XPath'),
        ({"name": "//h1[lower-case(.)='a']"}, "lower-case\\(\\) is no function"),
        ({"name": "//*[" * 40 + "1" + "]" * 40}, "at most 6 conditions"),
        ({"cost": "b"}, "rules.cost: is not one of"),
        ({"price": 7}, "must be text"),
        ({"price": "b " * 1000}, "at most 1000 characters"),
    ],
)
def test_a_bad_rule_is_named(rules, message):
    with pytest.raises(ValueError, match=message):
        extract(PAGE, URL, rules=rules)
