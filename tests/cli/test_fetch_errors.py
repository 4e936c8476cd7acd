"""A URL that gives no page is explained in a sentence."""

import socket
import ssl

import trustme

from evercrawl.cli.fetch_errors import in_plain_words
from support.shop import Reply, redirect


def test_crawl_says_why_each_seed_gave_no_page(machine, new_shop):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("localhost").configure_cert(context)
    untrusted, elsewhere = new_shop(tls=context), new_shop()
    missing, refusing, moved = (
        new_shop({"/": reply}) for reply in (Reply(status=404), Reply(status=403), redirect(elsewhere.url))
    )
    urls = [shop.url for shop in (untrusted, missing, refusing, moved)]
    lines = machine("crawl", *urls, "--rate", 100, status=1).stderr.splitlines()

    assert {
        f"{untrusted.url} failed: The certificate is not trusted (unable to get local issuer certificate). "
        "For an authority of your own, set SSL_CERT_FILE.",
        f"{missing.url} failed: {missing.site}:{missing.port} has no such page (HTTP 404). Check the address.",
        f"{refusing.url} blocked: {refusing.site}:{refusing.port} refused the request (HTTP 403).",
        f"{moved.url} failed: It redirects to {elsewhere.url}, which is another site. Use that address instead.",
    } <= set(lines)


def test_inspect_says_that_nothing_listens(machine):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{unused.getsockname()[1]}"
        said = machine("inspect", f"https://{host}/", status=1).stderr

    assert f"Could not connect to {host}. Check the address, or try http://." in said
    assert "Errno" not in said


def test_a_shop_is_not_blamed_for_its_proxy():
    url = "https://shop.example/"
    unknown = "robots.txt: shop.example does not resolve: [Errno -2]"
    assert in_plain_words(url, "unreachable", unknown) == "Could not find the host shop.example. Check the address."
    assert in_plain_words(url, "unreachable", "robots.txt: cannot connect through the proxy a:1: refused") is None
