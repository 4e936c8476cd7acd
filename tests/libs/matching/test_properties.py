"""What holds for any products and offers."""

from dataclasses import replace
from decimal import Decimal

from hypothesis import given, settings
from hypothesis import strategies as st

from evercrawl_core.web.barcodes import check_digit
from evercrawl_matching.catalog import Catalog
from evercrawl_matching.decision import CERTAIN, decide
from evercrawl_matching.items import Item

QUICK = settings(max_examples=40)
# So few words that most items are rivals.
WORDS = "Acme Bosch steel kettle lid Pro black red KX-200 KX-300 2 for case used 1l 500ml 6x330ml".split()
NAMES = st.lists(st.sampled_from(WORDS), min_size=1, max_size=5).map(" ".join)
GTINS = st.integers(0, 3).map(lambda number: (digits := f"40063813339{number}") + check_digit(digits))
PRICES = st.none() | st.integers(0, 50).map(Decimal)
ITEM = st.builds(Item, st.just(""), NAMES, st.sampled_from([None, "Acme"]), st.none() | GTINS, price=PRICES)
SPELLINGS = [
    [("g", 1), ("gr", 1), ("Gramm", 1), ("г", 1), ("kg", 1000), ("Kilo", 1000)],
    [("ml", 1), ("cl", 10), ("l", 1000), ("Litre", 1000), ("л", 1000)],
    [("GB", 1), ("Go", 1), ("TB", 1000)],
    [("mm", 1), ("cm", 10), ("m", 1000)],
]
PACKS = ["{count} x {size}", "{count}×{size}", "{size} x {count}", "{size}, pack of {count}", "{size} ({count}-pack)"]


def items(of=ITEM):
    numbered = st.lists(of, min_size=1, max_size=10)
    return numbered.map(lambda ones: [replace(one, id=str(at)) for at, one in enumerate(ones)])


def shortlists(products, offers):
    return dict(zip([one.id for one in offers], Catalog(products).shortlists(offers), strict=True))


def is_matched(ours, theirs):
    match = decide(shortlists([Item("ours", ours)], [Item("theirs", theirs)])).get("theirs")
    return bool(match and match.is_certain)


@st.composite
def spelt(draw, amount, units):
    unit, factor = draw(st.sampled_from(units))
    number = f"{amount / factor:g}".replace(".", draw(st.sampled_from(".,")))
    return number + draw(st.sampled_from(["", " "])) + unit


@QUICK
@given(items(), items(), st.randoms(use_true_random=False))
def test_the_order_of_products_and_offers_changes_nothing(products, offers, random):
    shuffled = [random.sample(ones, len(ones)) for ones in (products, offers)]
    assert decide(shortlists(*shuffled)) == decide(shortlists(products, offers))


@QUICK
@given(items(), items())
def test_an_offer_is_swayed_only_by_offers_that_list_its_products(products, offers):
    lists = shortlists(products, offers)
    assert shortlists(products, offers[:1]) == {"0": lists["0"]}
    own = {one.product_id for one in lists["0"]}
    rivals = {offer: ones for offer, ones in lists.items() if any(one.product_id in own for one in ones)}
    assert decide(rivals).get("0") == decide(lists).get("0")


@QUICK
@given(items(), items())
def test_screening_keeps_every_offer_that_lists_a_product(products, offers):
    catalog = Catalog(products)
    for may, shortlist in zip(catalog.may_concern({"0"}, offers), catalog.shortlists(offers), strict=True):
        assert may or all(one.product_id != "0" for one in shortlist)


@QUICK
@given(items(), items())
def test_conflicting_gtins_never_match(products, offers):
    twins = [replace(one, id=f"twin {one.id}", gtin="036000291452") for one in products]
    gtins = {one.id: one.gtin for one in [*offers, *twins]}
    for offer, match in decide(shortlists(products, [*offers, *twins])).items():
        ours, theirs = products[int(match.product_id)].gtin, gtins[offer]
        assert ours == theirs or not (ours and theirs)


@QUICK
@given(ITEM, items())
def test_no_offer_is_certainly_one_of_two_equal_products(product, offers):
    matches = decide(shortlists([replace(product, id="a"), replace(product, id="b")], offers))
    assert not any(match.is_certain for match in matches.values())


@given(st.data(), st.sampled_from(SPELLINGS), st.lists(st.sampled_from([250, 330, 500, 1500]), min_size=2, max_size=2))
def test_sizes_match_by_their_amount_in_any_unit(data, units, amounts):
    ours, theirs = (f"Acme Quantum {data.draw(spelt(amount, units))}" for amount in amounts)
    assert is_matched(ours, theirs) == (amounts[0] == amounts[1])


@given(st.data(), st.lists(st.sampled_from([1, 4, 6, 24]), min_size=2, max_size=2))
def test_packs_match_by_their_count_in_any_spelling(data, counts):
    def name(count):
        pattern = data.draw(st.sampled_from(PACKS if count > 1 else ["{size}"]))
        return "Acme Cola " + pattern.format(count=count, size=data.draw(spelt(330, SPELLINGS[1])))

    assert is_matched(*map(name, counts)) == (counts[0] == counts[1])


TEXTS = st.text(max_size=20) | st.text("0123456789 .,x/-+\"'gml", max_size=20) | NAMES


@QUICK
@given(items(st.builds(Item, st.just(""), TEXTS, TEXTS, TEXTS, TEXTS, st.decimals(), quantity=TEXTS)))
def test_any_text_gives_scores_that_agree_with_the_status(ones):
    for match in decide(shortlists(ones, ones)).values():
        assert 0 <= match.score <= 1 and match.reasons
        assert match.is_certain == (match.score >= CERTAIN)
