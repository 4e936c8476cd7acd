import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evercrawl_core.contracts.codec import Decoder, encode
from evercrawl_core.contracts.plain import to_plain
from evercrawl_core.contracts.records.seeds import Seed, SeedCommand
from evercrawl_core.seeds.validation import FIELDS, InvalidSeedError, harmless_excerpt, id_of_rejected, parse_entry
from evercrawl_files.seed_files import parse_seed_file

URL = "https://shop.example/"
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.sampled_from([URL, "* * * * *", "\ud800"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=4,
)


@pytest.mark.parametrize(
    ("entry", "reason"),
    [
        ({"cron": "* * * * *"}, "url: is missing"),
        ({"url": "https://me:secret@shop.example/"}, 'url: "https://***@shop.example/" must not hold a user name'),
        ({"url": URL, "scheduler": "0 3 31 4 *"}, 'scheduler: "0 3 31 4 *" has a bad day-of-month'),
        ({"url": URL, "cron": "0 0 30 2 *"}, "cron: "),
        ({"url": URL, "cron": "0 0 * * * *"}, 'cron: "0 0 * * * *" needs 5 fields'),
        ({"url": URL, "cron": "1 * * * *", "scheduler": "2 * * * *"}, "scheduler: differs from cron"),
        ({"url": URL, "timezone": "../etc/passwd"}, "timezone: "),
        ({"url": URL, "rate": True}, "rate: true must be a number"),
        ({"url": URL, "rate": "1.000"}, 'rate: "1.000" is ambiguous'),
        ({"url": URL, "max_pages": 1.5}, "max_pages: 1.5 must be a whole number"),
        ({"url": URL, "maxpages": 1}, "maxpages: is not a field of a seed; did you mean max_pages?"),
        ({"url": URL, "action": "stop"}, "action: "),
    ],
)
def test_a_rejection_starts_with_the_field(entry, reason):
    with pytest.raises(InvalidSeedError) as rejection:
        parse_entry(entry)
    assert str(rejection.value).startswith(reason)


@given(st.dictionaries(st.sampled_from([*FIELDS, "action", "other"]), values, max_size=2))
def test_any_entry_is_rejected_or_survives_the_trip_through_avro(fields):
    entry = {"url": URL} | fields
    try:
        parsed = parse_entry(entry)
    except InvalidSeedError as error:
        assert str(error).encode().startswith(tuple(name.encode() for name in entry))
        assert id_of_rejected(entry).encode()
    else:
        assert parse_entry(to_plain(Decoder().decode(encode(parsed), Seed, SeedCommand))) == parsed


ENTRIES = [{"url": URL, "cron": "0,30 2 * * *", "rate": 0.5}, {"url": "https://b.example/"}]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(ENTRIES, indent=1).encode("utf-16"),
        "\n\n".join(map(json.dumps, ENTRIES)).encode(),
        f'url,cron,rate\r\n{URL},"0,30 2 * * *",0.5\r\nb.example,,\r\n'.encode("utf-8-sig"),
        f"Our shops;;\n\n Rate;URL;Schedule\n0,5;{URL};0,30 2 * * *\n;;\n;b.example;".encode(),
        f"url\tscheduler\trate\r{URL}\t0,30 2 * * *\t0.5\rb.example".encode(),
    ],
)
def test_files_as_people_save_them(content):
    assert [entry.command for entry in parse_seed_file(content, print)] == list(map(parse_entry, ENTRIES))


def test_a_url_a_line_with_a_mistake_names_its_line():
    entries = parse_seed_file(b"# shops\nshop.example\n\nnot a url\n", print)
    assert [(entry.place, type(entry.command)) for entry in entries] == [("line 2", Seed), ("line 4", InvalidSeedError)]


def test_a_rejection_hides_a_password_that_is_longer_than_its_excerpt():
    entry = {"url": f"https://ann:{'s3cret' * 60}@shop.example/"}
    with pytest.raises(InvalidSeedError, match="user name or password") as rejection:
        parse_entry(entry)
    assert "s3cret" not in str(rejection.value) + harmless_excerpt(entry)


def test_a_rate_may_be_written_as_it_is_listed():
    assert parse_entry({"url": URL, "rate": "0.5/s"}).rate == 0.5


@pytest.mark.parametrize("between", [" ", "\n", "\t", ", ", ",", ";", " | ", "，"])
@pytest.mark.parametrize("address", ["https://a.example/p/{}", "www.a{}.example", "a{}.example", "a{}.example/"])
def test_several_addresses_are_not_one_url(address, between):
    text = between.join(map(address.format, range(3)))
    for entry in ({"url": text}, {"watch": [text.replace(between, " ")]}):
        with pytest.raises(InvalidSeedError, match="watch list"):
            parse_entry(entry)


@pytest.mark.parametrize("path", ["red kettle.html", "k,p12.html", "?q=a b.c", "?to=https://b.example/", "a;b|c"])
def test_one_address_may_hold_a_separator(path):
    assert parse_entry({"url": f"https://a.example/{path}"}).url.startswith("https://a.example/")
