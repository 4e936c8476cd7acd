"""What a rule may say, and which changes it then wants."""

from dataclasses import fields
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evercrawl_core.contracts.codec import Decoder, encode
from evercrawl_core.contracts.records.notify_rules import NotifyRule
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.notify.destinations import clean_destination, shown_destination
from evercrawl_core.notify.validation import FIELDS, InvalidRuleError, clean_rule, parse_rule
from evercrawl_core.runtime.dead_letters import letter_for
from evercrawl_core.runtime.message import Message
from evercrawl_notifier.delivery.wording import as_text
from evercrawl_notifier.rules.conditions import CORRECTIONS, Conditions, Origin
from evercrawl_store.documents import change_document
from support.notifier_rig import change


def rule(**given):
    return parse_rule("a", "1", {"to": "https://hooks.example/s3cret"} | given)


def wants(given, one, **origin):
    conditions = Conditions(**{field.name: getattr(rule(**given), field.name) for field in fields(Conditions)})
    return bool(conditions.wants(change_document(one), Origin(**origin)))


@pytest.mark.parametrize(
    ("field", "texts", "clean"),
    [
        ("drop", ["10", 10, "10%", " 10 %", "-10%", "%10", "１０％", ["20%", "10"]], Decimal(10)),
        ("rise", ["10,5 %", "+10.5", 10.5], Decimal("10.5")),
        ("drop", ["0.1%", ",1 %"], Decimal("0.1")),
        ("below", ["49.90 EUR", "eur 49,90", "49,90€", "€49.90"], ["49.90 EUR"]),
        ("below", ["1.299,00", "1,299.00", "1 299,00", "1'299.00", "1299.00"], ["1299.00"]),
        ("kinds", ["back_in_stock", "In stock", "back-in-stock"], ["in_stock"]),
        ("sites", ["https://www.shop.example/a", "SHOP.example"], ["shop.example"]),
        ("digest", ["every day at 8am", "0 8 * * *"], "0 8 * * *"),
    ],
)
def test_values_as_people_type_them(field, texts, clean):
    for text in texts:
        assert getattr(parsed := rule(**{field: text}), field) == clean
        assert clean_rule(parsed) == parsed


@pytest.mark.parametrize(
    ("field", "texts"),
    [
        ("drop", ["0.1", 0.25, "+10%", "150%", "ten", "", "nan", True]),
        ("below", ["1.299", "1,299 EUR", "$50", "50 XYZ", "0", "-5", "1.2.3"]),
        ("kinds", ["unknown", "cheaper"]),
        ("timezone", ["Europe/Madrid", "Mars"]),
        ("to", [[], "http://", "syslog://", "json://a json://b", "http://ann:pa/ss@hooks.example", "json://a\nb"]),
    ],
)
def test_what_is_wrong_or_ambiguous_is_refused(field, texts):
    for text in texts:
        with pytest.raises(InvalidRuleError, match=f"^{field}: "):
            rule(**{field: text})


@given(st.dictionaries(st.sampled_from(FIELDS), st.one_of(st.text(), st.floats(), st.lists(st.text()), st.none())))
def test_any_input_is_a_rule_or_a_refusal(given):
    try:
        parsed = rule(**given)
    except InvalidRuleError:
        return
    assert clean_rule(Decoder().decode(encode(parsed), NotifyRule)) == parsed


CUT = change(old="50.00", new="45.00")
SOLD_OUT = change("stock", "50.00", "45.00", stock=("in_stock", "out_of_stock"))


@pytest.mark.parametrize(
    ("given", "wanted", "unwanted"),
    [
        ({"drop": "10"}, [CUT], [change(new="45.01"), change(new="60"), SOLD_OUT, change(currency=("EUR", "USD"))]),
        ({"rise": "10"}, [change(new="55")], [CUT, change(new=None)]),
        ({"drop": "10", "kinds": "stock"}, [CUT, SOLD_OUT], [change("new")]),
        ({"kinds": "out_of_stock"}, [SOLD_OUT], [change("stock", stock=("out_of_stock", "discontinued"))]),
        ({"kinds": "in_stock"}, [change("stock", stock=("backorder", "in_stock"))], [SOLD_OUT]),
        (
            {"below": "50 EUR"},
            [CUT, change("new"), change(old=None), change(old="40", currency=("USD", "EUR"))],
            [change(old="49"), change(old="60", new="50"), change(currency=("USD", "USD")), SOLD_OUT],
        ),
        ({"below": "50"}, [CUT, change(currency=("USD", "USD"))], [change(old="5000", currency=("JPY", "EUR"))]),
        ({"undercut": True}, [change(undercuts=True), change("undercut", undercuts=True)], [CUT]),
        ({"products": ["P1", "o2"]}, [change(product_id="P1"), change(offer_id="o2")], [CUT]),
        ({"sites": "a.example", "drop": "5"}, [change(site="a.example")], [CUT, change(site="a.example", new="49")]),
        ({}, [CUT, SOLD_OUT, change("delisted")], [change(reason=reason) for reason in sorted(CORRECTIONS)]),
    ],
)
def test_conditions_are_alternatives_and_filters_narrow_them(given, wanted, unwanted):
    assert [wants(given, one) for one in wanted + unwanted] == [True] * len(wanted) + [False] * len(unwanted)


def test_a_first_run_is_no_news_unless_its_prices_are():
    rules = [{}, {"kinds": "new"}, {"below": "50"}, {"undercut": True}]
    assert [wants(one, change("new", undercuts=True), is_first_run=True) for one in rules] == [False, False, True, True]


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://ann:s3cret@hooks.example:8443/s3cret?key=s3cret", "https://hooks.example:8443/***"),
        ("mailtos://ann:s3cret@mail.example?to=bob@shop.example", "mailtos://mail.example/***"),
        ("mailto://ann:1234/s3cret@mail.example", "mailto://***"),
        ("SLACK://s3cret/s3cret/s3cret", "slack://***"),
    ],
)
def test_a_destination_is_shown_without_its_secrets(url, shown):
    assert shown_destination(clean_destination(url)) == shown


def test_a_dead_letter_holds_no_secret():
    whole = encode(record := rule(secret="s3cret"))
    for value in (whole, whole[:-3], b'{"to": "https://hooks.example/s3cret"}'):
        assert b"s3cret" not in encode(
            letter_for("notifier", Topic.NOTIFY_RULES, 0, Message(0, b"a", value, {}), "why")
        )
    assert "s3cret" not in repr(record)


@given(
    st.lists(st.one_of(st.characters(), st.sampled_from(["<!here>", "@all", "[a](b)", ":/", "/", "\u202e", "\r\n"])))
)
def test_a_shops_text_stays_one_plain_line(parts):
    text = as_text("".join(parts))
    assert len(text.splitlines()) <= 1 and not any(mark in text for mark in ("<", "@", "[", "://", "\u202e"))
    text.encode()
