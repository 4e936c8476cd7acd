"""A shop that gives no products is explained in plain words, with what to do."""

import re
import socket
import ssl

import pytest
import trustme

from evercrawl_core.causes.advice import reason_and_advice
from evercrawl_core.causes.reasons import reason_of
from evercrawl_core.contracts.outcomes import Outcome
from support.shop import Reply, page, redirect


def test_the_commands_say_why_each_seed_gave_no_product(machine, new_shop):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("localhost").configure_cert(context)
    untrusted, elsewhere = new_shop(tls=context), new_shop()
    missing, refusing, moved, empty = (
        new_shop({"/": reply}) for reply in (Reply(status=404), Reply(status=403), redirect(elsewhere.url), page())
    )
    forbidding = new_shop({"/robots.txt": "User-agent: *\nDisallow: /"})
    expected = {
        untrusted: "The certificate is not trusted (unable to get local issuer certificate). Check the address. For",
        missing: f"{missing.site}:{missing.port} has no such page (HTTP 404). Check the address.",
        refusing: f"{refusing.site}:{refusing.port} refused the request (HTTP 403). Try a lower rate, or ask",
        moved: f"The shop has moved: it redirects to {elsewhere.url}, which is another site. Use that address instead.",
        forbidding: "The shop's robots.txt forbids this page, so it was not requested. evercrawl obeys robots.txt.",
        empty: "No page held a product. Start from a page that links to products.",
    }
    machine("seeds", "add", *(shop.url for shop in expected), "--rate", 100)
    crawled = machine("crawl", "--due", status=1, EVERCRAWL_ALLOW_NETWORKS="127.0.0.0/8").stderr

    for said in (crawled, machine("runs").stdout, machine("seeds", "list").stdout):
        for shop, words in expected.items():
            assert re.search(f"{re.escape(shop.url)} .*{re.escape(words)}", said), said


def test_inspect_says_that_nothing_listens(machine):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{unused.getsockname()[1]}"
        said = machine("inspect", f"https://{host}/", status=1).stderr

    assert f"Could not connect to {host}. Check the address, or try http://." in said
    assert "Errno" not in said


@pytest.mark.parametrize(
    ("outcome", "detail", "words"),
    [
        (
            "unreachable",
            "robots.txt: shop.example does not resolve: [Errno -2]",
            "Could not find the host shop.example.",
        ),
        ("unreachable", "cannot connect to other.example:81: ConnectTimeout", "Could not connect to other.example:81."),
        ("unreachable", "cannot connect to a: [SSL: WRONG_VERSION_NUMBER]", "Could not make a secure connection to a."),
        (
            "unreachable",
            "cannot connect through the proxy a:1: [Errno 111]",
            "through the proxy a:1. Check the proxies",
        ),
        ("unreachable", "cannot connect through the proxy a:1: it refuses the user name", "with its user name"),
        ("robots_unavailable", "robots.txt: [Errno 104] reset", "robots.txt of shop.example, and nothing"),
        ("network_error", "ReadError", "The connection to shop.example broke. Try again later."),
        ("blocked", "a challenge page: 'just a moment'", "and asks whether its visitor is a robot"),
        ("dead_letter", "the parser raised KeyError: 1", "It could not be read, and was set aside."),
    ],
)
def test_the_right_host_is_blamed_with_no_jargon(outcome, detail, words):
    said = reason_and_advice("https://shop.example/", outcome, detail)
    assert words in said
    assert not re.search(r"Errno|[a-z]Error|Timeout|_[A-Z]+_", said)


def test_every_final_outcome_has_its_words():
    lacking = {outcome for outcome in Outcome if "later release" in reason_of("https://shop.example/", outcome)}
    assert lacking == {Outcome.UNKNOWN, Outcome.FETCHED, Outcome.NOT_NOW, Outcome.MORE_LINKS}
