"""Real connections, all on loopback. A refused address is a receiver of the test's own, which must see nothing."""

import asyncio
import socket
import ssl
from contextlib import closing
from ipaddress import ip_network

import pytest
import trustme

from evercrawl_notifier.sending import sender, webhook
from evercrawl_notifier.sending.message import Message, SendError, Target
from support.receivers import HttpReceiver, SmtpReceiver

ALLOWED, OUTSIDE = [ip_network("127.0.0.1/32")], "127.200.0.1"


def failure_of(url, message=None, *, networks=ALLOWED, is_trusted=False):
    message = message or Message("msg_1", ["{}"], "A title")
    try:
        asyncio.run(sender.Sender(networks).send(Target(url, "key", is_trusted), message, False))
    except SendError as error:
        return error
    return None


@pytest.fixture
def inside():
    with closing(HttpReceiver()) as receiver:
        yield receiver


@pytest.mark.parametrize("scheme", ["http", "json"])
def test_neither_a_redirect_nor_a_proxy_gets_round_the_guard(scheme, inside, monkeypatch):
    with closing(HttpReceiver(OUTSIDE)) as outside, closing(HttpReceiver()) as proxy:
        for name in ("http_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, proxy.url)
        url = f"{scheme}://localhost:{inside.port}/s3cret"
        assert "is not a public address" in str(failure_of(url, networks=[])) and not inside.connections
        inside.status, inside.headers = 307, {"Location": outside.url}
        cause = str(failure_of(url, networks=[], is_trusted=True))
        assert ("redirect" if scheme == "http" else f"{OUTSIDE} is not a public address") in cause
        assert (len(inside.posts), outside.connections, proxy.connections) == (1, 0, 0)


def test_a_webhooks_failures_are_told_in_our_own_words(inside, monkeypatch):
    inside.status, inside.headers = 429, {"Retry-After": "120", "Content-Length": 10**12}
    failure = failure_of(inside.url)
    assert (str(failure), failure.retry_after) == ("it answered HTTP 429", 120)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/"
        assert str(failure_of(url)) == "connection refused"
        silent.listen()
        monkeypatch.setattr(webhook, "POST_SECONDS", 0.1)
        monkeypatch.setattr(sender, "CHILD_SECONDS", 0)
        assert "no answer" in str(failure_of(url)) and "no answer" in str(failure_of(url.replace("http", "json")))


def test_a_webhooks_certificate_is_checked_against_its_name(monkeypatch):
    authority, server, client = (
        trustme.CA(),
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER),
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
    )
    authority.issue_cert("localhost").configure_cert(server)
    authority.configure_trust(client)
    monkeypatch.setattr(webhook, "_tls_context", lambda: client)
    with closing(HttpReceiver(tls=server)) as receiver:
        assert "certificate" in str(failure_of(receiver.url))
        assert failure_of(f"https://localhost:{receiver.port}/") is None


def test_one_refused_recipient_does_not_make_the_others_get_each_retry():
    with closing(SmtpReceiver()) as smtp:
        smtp.unknown.add("bob@shop.example")
        url, message = f"{smtp.url},bob@shop.example", Message("", ["x" * 10**6, "Short enough"], "A title")
        assert str(failure_of(url, message)) == "the mail server answered 550"
        smtp.unknown.clear()
        assert failure_of(url, message) is None
        assert [mail["to"] for mail in smtp.mails] == ["ann@shop.example", "bob@shop.example"]
        assert smtp.text.count("Short enough") == 2


def test_apprise_may_read_no_file_and_no_url(tmp_path, inside):
    (template := tmp_path / "template.json").write_text("{}")
    slack, discord = "slack://T1JJ3T3L2/A1BRTD4JD/TIiajkdnlazkcOXrIdevi7FQ", f"discord://{'1' * 18}/{'a' * 64}"
    fine = [slack, discord, "mailto://ann:pw@mail.example"]
    wrong = [f"{slack}?template={template}", f"{discord}?Template={inside.url}", f"{fine[2]}?pgppub={template}"]
    answers = asyncio.run(sender._ask({"check": fine + wrong}))  # it only parses them
    assert [answer and "not allowed" in answer for answer in answers] == [None] * 3 + [True] * 3
    assert not inside.connections
