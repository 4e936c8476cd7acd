"""A page is skipped for a new token, or for another product's price, and never for a change that a reading sees."""

import json
import lzma
import random
import re
from datetime import UTC, date, datetime

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from evercrawl.embedded.one_parse import read_and_observe
from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.packing import pack
from evercrawl_core.contracts.records.frontier import Report
from evercrawl_core.contracts.records.requests import Hints, StoredCopy
from evercrawl_core.contracts.records.responses import Response
from evercrawl_core.contracts.records.ticket import Ticket
from evercrawl_core.web import page_outline
from evercrawl_core.web.html_page import HtmlPage
from evercrawl_extraction.extraction import read_page
from evercrawl_extraction.responses import essence
from evercrawl_extraction.responses.reading import read_response
from support.markup import URL, cards, ld, product, shop_page
from training.real_pages import labelled_pages

NOW = datetime(2026, 6, 15, tzinfo=UTC)
PRICE = '<span class="price">8,50 €</span>'


def response(html, url=URL, **more):
    stored = StoredCopy(url, None, None, "", "", 0)
    report = Report(Ticket("shop.example", "run", "key", 1), Outcome.FETCHED, stored=stored)
    return Response(report, url, [], NOW, "text/html; charset=utf-8", pack(html.encode()), **more)


class Known:
    """A page that a run has read in full."""

    def __init__(self, html, url=URL, **more):
        self._url, self._more = url, more
        report, canonical, observed = read_and_observe(response(html, url, **more))
        self.found, verdict = observed or (None, None)
        self.essence = report.stored.essence if verdict and verdict.reading else ""
        self.said = (self.found, canonical, report.links, report.next_page)

    def skips(self, html):
        """Where it does, a full reading must say what the last one did."""
        report, _ = read_response(response(html, self._url, known_essence=self.essence, **self._more))
        assert not report.is_unchanged or Known(html, self._url, **self._more).said == self.said
        return report.is_unchanged


TOKENS = [
    '<meta name="csrf-token" content="§">',
    "<META content='§' name=created>",
    '<input type="hidden" name="csrfmiddlewaretoken" value="§">',
    '<form><input value="§" name="form_key" type="hidden"></form>',
    '<input type="hidden" name="__VIEWSTATE" value="§">',
    '<label for="quantity_§">Quantity</label><input id="quantity_§" name="quantity" value="1">',
    "<div data-request-id=\"§\" data-wishlist-nonce='§'></div>",
    '<div data-settings="{&quot;nonce&quot;:&quot;§&quot;}"></div>',
    '<style nonce="§">p {color: red}</style><link rel="stylesheet" href="/a.css?v=§">',
    '<script src="/a.js?§" data-ray="§"></script><script>track("§")</script>',
    '<script nonce="§">var shop = {"currency": "EUR", "ajax_nonce":"§"}; window.csrfToken = \'§\';</script>',
    r'<script>self.__next_f.push([1,"{\"requestId\":\"§\"}"])</script>',
    "<!-- It's cached, at § -->",
]


@pytest.mark.parametrize("token", TOKENS)
def test_a_new_token_is_no_change_and_hides_none(token):
    before, after = (shop_page(PRICE, below=token.replace("§", value)) for value in ("6b33f1d55a81c", "70aa2e9c04d17"))

    assert Known(before).skips(after)
    assert not Known(before).skips(after.replace("8,50", "8,60"))


# Whatever hides a value from one reader shows it to another.
_OPENS = "<!-- <script> <script/> <style> <svg> <math> <template> <textarea> <title> <noscript> <select> <table> <xmp>"
_CLOSES = "--> --!> </script> </SCRIPT\n> </scripts> </style> </svg> </template> </textarea> </title> <!--> <p> > \" '"
_AROUND = [*_OPENS.split(" "), *_CLOSES.split(" "), '<a title="', "<a title='", '">', "<![CDATA[", "<plaintext>"]
_TELLING = [
    '<span class="price">§,00 €</span>',
    "<p>SKU: A§</p>",
    '<a href="/p/§">More</a>',
    "<a href='/p?token=\"abcdef§\"'>More</a>",
    '<a href="/p?timestamp=17000000§,">More</a>',
    '<table><tr><th>Code</th><td>token="abcdef§"</td></tr><tr><th>Size</th><td>L</td></tr></table>',
    '<meta name="og:image" content="/§.jpg">',
    '<meta name="og:title" content="Mug <!-- § -->">',
    '<meta name="x" itemprop="sku" content="§">',
    '<link rel="next" href="/c/§"><link rel="stylesheet" hreflang="de" href="/§">',
    '<input type="hidden" name="sku_token" value="§">',
    '<select name="size"><option value="§" selected>§ €</option></select>',
    ld(product(name="Mug", sku="§", gtin13="40063813339§")),
    '<script>var skuJson = {"name":"Mug","skus":[{"sku":1,"bestPrice":900,"dimensions":{"token":"abcdef§"}}]}</script>',
    cards("§,00 €", "7,10 €", "7,20 €"),
]


@given(st.lists(st.sampled_from(_AROUND) | st.sampled_from(_TELLING + TOKENS), max_size=7), st.booleans())
@example(['<a title="', "<script>", '">', _TELLING[0], "<script>", "</script>"], False)
@example(['<a title="', "<!--", '">', _TELLING[0], "-->"], False)
@example(["<svg>", "<script>", "<p>", _TELLING[1], "</script>"], True)
@example(["<script>", "<!--", "<script>", "</script>", "<script>", "-->", "</script>", _TELLING[1]], True)
def test_no_markup_hides_a_change(parts, has_a_price):
    page = shop_page(PRICE * has_a_price + "".join(parts))
    Known(page.replace("§", "31")).skips(page.replace("§", "42"))


@pytest.mark.parametrize("part", _TELLING[1:8] + _TELLING[-4:-1], ids=range(10))
def test_what_only_looks_like_a_token_is_read(part):
    page = shop_page(PRICE + part, name="" if "og:title" in part else "Mug")
    assert not Known(page.replace("§", "31")).skips(page.replace("§", "42"))


def test_other_products_prices_may_change_unless_they_become_its_own():
    def page(own, *others):
        return shop_page(f'<span class="price">{own} €</span>', below=cards(*(f"{one} €" for one in others)))

    known = Known(page("8,50", "12,00", "9,10", "8,50"))

    assert known.skips(page("8,50", "112,95", "10,10", "8,50"))
    assert not known.skips(page("8,50", "8,50", "9,10", "8,50"))
    assert not known.skips(page("8,50", "0,00", "9,10", "8,50"))
    assert not known.skips(page("8,60", "12,00", "9,10", "8,50"))
    assert not known.skips(page("8,60", "12,00", "9,10", "8,60"))


def test_a_cards_price_that_markup_makes_an_offer_is_read():
    offer = '<i itemprop="offers" itemscope itemtype="https://schema.org/Offer"><i itemprop="price">{}</i> €</i>'
    sellers = cards(*map(offer.format, ("7.10", "7.20", "7.30")))
    page = shop_page(PRICE, below=sellers).replace("<main>", '<main itemscope itemtype="https://schema.org/Product">')

    assert not Known(page).skips(page.replace("7.20", "6.20"))


def test_a_rule_may_select_anything():
    page = shop_page(PRICE, head='<meta name="code" content="A1">')
    known = Known(page, hints=Hints(rules={"sku": "meta[name=code]::attr(content)"}))

    assert (known.skips(page), known.skips(page.replace("A1", "A2"))) == (True, False)


def test_another_edition_reads_the_page_and_a_check_does_too(monkeypatch):
    page = shop_page(PRICE, below=cards("12,00 €", "9,10 €"))
    known = Known(page)
    checked = response(page.replace("9,10", "9,20"), known_essence=known.essence, is_checked=True)
    report, _, observed = read_and_observe(checked)
    monkeypatch.setattr(essence, "EDITION", b"later")

    assert (report.is_unchanged, report.stored.essence, observed[0]) == (False, known.essence, known.found)
    assert not known.skips(page)


@given(st.lists(st.tuples(*[st.none() | st.integers(10, 20)] * 2), min_size=1, max_size=3))
def test_a_reading_is_dated_just_when_a_later_day_has_other_prices(spans):
    parts = [
        {"price": 10 + number, "referenceQuantity": None}
        | {name: f"2026-06-{day}" for name, day in zip(("validFrom", "validThrough"), span, strict=True) if day}
        for number, span in enumerate(spans)
    ]
    html = shop_page("", head=ld(product(None, offer={"priceSpecification": parts})))
    today, *later = (read_page(HtmlPage(html), URL, today=date(2026, 6, day)) for day in range(15, 22))

    assert today.is_dated or all(one.offers == today.offers for one in later)
    assert not today.is_dated or (len(set(spans)) > 1 and any(day and day >= 15 for span in spans for day in span))


@given(st.lists(st.sampled_from([*_AROUND, "<script>", "</script>", "price", "\r\n", "\r", "\0", "é"]), max_size=9))
@example(["<table>", "<script>", "price", "</script>", "<p>", "<script>", "price", "\r", "\0", "</script>"])
def test_scripts_are_as_the_parser_gives_them(parts):
    html = "".join(parts)
    whole = [node.text() for node in LexborHTMLParser(html).css("script")]
    texts = zip(HtmlPage(html).script_texts, whole, strict=True)

    assert all(ours == theirs or (not ours and "price" not in theirs) for ours, theirs in texts)


def recorded(folder, day):
    with lzma.open(folder / f"{day}.jsonl.xz", "rt", encoding="utf-8") as lines:
        pages = (one for one in map(json.loads, lines) if one["body"].lstrip()[:15].lower() == "<!doctype html>")
        return {f"http://shop.test{one['path']}": one["body"] for one in pages if one["status"] == 200}


@pytest.mark.parametrize(("name", "least"), [("woocommerce", 3), ("oscar", 50)])
def test_real_shops_pages_are_skipped_on_the_next_day(outside_data, name, least):
    first, second = (recorded(outside_data("recorded-shops") / name, day) for day in ("day1", "day2"))
    changed = [url for url in first if second.get(url, first[url]) != first[url]][:60]

    assert sum(Known(first[url], url).skips(second[url]) for url in changed) >= least


def mutations(html, found, chance, count):
    """Each changes one character: of a value that was read, of a short text with a number, or of any."""
    values = [
        str(value) for one in found.offers[:3] for value in (one.offer.price, one.offer.sku, one.offer.name) if value
    ]
    of_values = [one.end() - 1 for value in values for one in re.finditer(re.escape(value), html)]
    of_numbers = [one.end() - 1 for one in re.finditer(r">[^<>\d]{0,5}\d", html)]
    for places in filter(None, (of_values, of_numbers, range(len(html)))):
        for place in chance.choices(places, k=count):
            yield html[:place] + ("7" if html[place] != "7" else "3") + html[place + 1 :]


def test_no_mutation_of_a_real_page_is_hidden(outside_data):
    chance, skipped = random.Random(1), []
    for page in labelled_pages(outside_data("product-pages"))[::6]:
        known = Known(page.html, page.url)
        skipped += map(known.skips, mutations(page.html, known.found, chance, 2))

    assert {True, False} == set(skipped)


def test_real_pages_cards_may_show_any_price(outside_data):
    chance, skipped = random.Random(1), 0
    for page in labelled_pages(outside_data("product-pages"))[::3]:
        numbers = read_page(HtmlPage(page.html), page.url).card_prices.numbers
        html = page.html
        for number in chance.sample(numbers, min(len(numbers), 3)):
            first_digit = rf"(>[^<>\d]*){number[0]}(?={re.escape(number[1:])}[^<>\d]*<)"
            html = re.sub(first_digit, rf"\g<1>{chance.randint(1, 99)}", html)
        skipped += html != page.html and Known(page.html, page.url).skips(html)

    assert skipped >= 3


def test_real_pages_say_the_same_with_all_their_scripts(outside_data, monkeypatch):
    pages = [(page.html, page.url) for page in labelled_pages(outside_data("product-pages"))[1::4]]
    short = [Known(*page).said for page in pages]
    monkeypatch.setattr(page_outline, "_READ_SCRIPT", re.compile(b""))

    assert [Known(*page).said for page in pages] == short
