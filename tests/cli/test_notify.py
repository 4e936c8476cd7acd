"""`evercrawl notify` and its routes, with real receivers."""

import base64
import json
import signal
from contextlib import ExitStack, closing, contextmanager

import pytest
from confluent_kafka import Producer
from standardwebhooks import Webhook

from evercrawl_core.runtime.kafka.lag import LagMeter
from evercrawl_store.tables import DELIVERIES, NOTIFY_RULES, RECEIPTS
from support.command import eventually
from support.competitors import CATALOG, KETTLE, Competitor
from support.receivers import HttpReceiver, SmtpReceiver
from support.shop import product_page, with_index

OUTSIDE = "127.200.0.1"  # loopback, but not in the networks that the tests allow


@pytest.fixture
def opened():
    with ExitStack() as stack:
        yield lambda receiver: stack.enter_context(closing(receiver))


@contextmanager
def notifier_of(mode):
    """The process that delivers."""
    if hasattr(mode, "services"):
        yield mode.services.start("notifier")[0]
    else:
        with mode.serving():
            yield mode.server


def destinations(mode):
    return {rule["name"]: rule["destinations"] for rule in mode.rows("notify", "list", "--json")}


@pytest.fixture(params=["machine", pytest.param("own_cluster", marks=pytest.mark.servers)])
def mode_with_no_notifier(request):
    mode = request.getfixturevalue(request.param)
    return mode.start_all(partitions=2, but=["notifier"]) if request.param == "own_cluster" else mode


def test_a_price_cut_gets_through_a_killed_notifier_and_receivers_that_were_down(
    mode_with_no_notifier, new_shop, opened
):
    mode, shop = mode_with_no_notifier, new_shop().stock(3)
    hook, healthy, smtp = opened(HttpReceiver()), opened(HttpReceiver()), opened(SmtpReceiver())
    hook.status, smtp.is_down, is_cluster = 503, True, hasattr(mode, "services")

    def crawl():
        if is_cluster:
            mode.crawl(shop)
        else:  # `serve` holds the file
            count = len(mode.peek_runs())
            seed = {"action": "run", "url": shop.url} if count else {"url": shop.url, "rate": 200}
            mode("seeds", "apply", "-", input=json.dumps([seed]))
            mode.await_runs(lambda runs: sum(run["state"] != "running" for run in runs) > count)

    if is_cluster:
        assert "No notifier is running" in mode("notify", "remove", "cuts", status=1).stderr
    with notifier_of(mode) as first:
        urls = (f"http://ann:hunter2@{hook.host}/t0ken?key=k3y", healthy.url, smtp.url)
        key = mode("notify", "add", "cuts", "--to", *urls, "--drop", "10%").stdout.strip()
        shop.set_price(0, "50.00")
        crawl()
        shop.set_price(0, "40.00")
        crawl()
        eventually(
            lambda: [one["state"] for one in destinations(mode)["cuts"]] == ["failing", "ok", "failing"], pause=1
        )
        eventually(healthy.changes)
        if is_cluster:  # a dead receiver is no lag
            with closing(LagMeter(mode.kafka)) as meter:
                eventually(lambda: not any(any(lag.waiting) for lag in meter.measure() if lag.service == "notifier"))
        first.send(signal.SIGKILL)
        first.wait(30)
    listed = destinations(mode)["cuts"]
    assert [(one["waiting"], one["last_error"]) for one in listed[::2]] == [
        (1, "it answered HTTP 503"),
        (1, "the mail server answered 451"),
    ]
    hook.status, smtp.is_down, logs = 200, False, first.log.read_text()
    with notifier_of(mode) as second:
        eventually(lambda: all(not one["waiting"] for one in destinations(mode)["cuts"]), 180, pause=1)
        assert "got it" in mode("notify", "test", "cuts").stderr
        shown = logs + second.log.read_text() + mode("notify", "list").stdout + json.dumps(mode.documents(RECEIPTS))
        stored = json.dumps(mode.documents(NOTIFY_RULES)) if is_cluster else ""
        mode("notify", "remove", "cuts")
    assert hook.changes() == healthy.changes() == mode.changes(shop, "--kind", "price") != []
    *tries, trial = hook.posts
    assert len(tries) > 1 and len({(post.headers["webhook-id"], post.body) for post in tries}) == 1
    assert Webhook(key).verify(trial.body, trial.headers) == {"rule": "cuts", "changes": []}
    assert Webhook(key).verify(tries[-1].body, tries[-1].headers)["rule"] == "cuts"
    assert (trial.path, trial.headers["authorization"]) == (
        "/t0ken?key=k3y",
        f"Basic {base64.b64encode(b'ann:hunter2').decode()}",
    )
    assert "50.00 EUR → 40.00 EUR (-20.0%)" in smtp.text and f"{shop.url}p/0" in smtp.text
    assert [secret for secret in ("hunter2", "t0ken", "k3y", key[6:]) if secret in shown + stored] == []
    assert destinations(mode) == {} and mode.documents(DELIVERIES) == []


@pytest.mark.servers
def test_a_rule_with_tags_waits_for_as_long_as_the_status_of_a_run_is_held_up(own_cluster, new_shop, opened):
    cluster, hook = own_cluster.start_all(partitions=1, plus=["notifier"]), opened(HttpReceiver())
    shop, witness = new_shop({"/": product_page("A", "50.00")}), opened(HttpReceiver())
    cluster("notify", "add", "tagged", "--to", hook.url, "--tag", "kitchen", "--kind", "price")
    cluster("notify", "add", "all", "--to", witness.url, "--kind", "price")
    cluster.run_seed(shop)
    # An open transaction keeps the writer from all that follows it in the topic.
    blocker = Producer(cluster.kafka.producer_config() | {"transactional.id": cluster.kafka.name("blocker")})
    blocker.init_transactions(30)
    blocker.begin_transaction()
    blocker.produce(cluster.kafka.name("status"), b"never committed")
    blocker.flush(30)
    shop.routes["/"] = product_page("A", "40.00")
    cluster.send_seeds(
        {"url": shop.url, "id": shop.url, "rate": 200, "cron": "@yearly", "tags": ["kitchen"]},
        {"action": "run", "id": shop.url},
    )
    eventually(witness.changes)
    assert hook.changes() == []
    blocker.abort_transaction(30)
    assert eventually(hook.changes) == witness.changes()


@pytest.mark.servers
def test_a_rule_for_a_product_waits_for_a_matcher_that_is_down(own_cluster, new_shop, opened):
    cluster, hook, witness = (
        own_cluster.start_all(partitions=1, plus=["notifier"]),
        opened(HttpReceiver()),
        opened(HttpReceiver()),
    )
    cluster("catalog", "apply", "-", input=CATALOG)
    cluster("notify", "add", "ours", "--to", hook.url, "--product", "K1", "--below", "50")
    cluster("notify", "add", "all", "--to", witness.url, "--below", "50")
    rival = Competitor(new_shop(), KET=("Kettle", "45.00", {"gtin13": KETTLE}), POT=("Pot", "10.00", {}))
    cluster.run_seed(rival.shop)
    eventually(lambda: len(witness.changes()) == 2)
    assert hook.changes() == []
    cluster.services.start("matcher")
    assert [one["sku"] for one in eventually(hook.changes)] == ["KET"]


def test_a_crawl_delivers_before_it_exits_and_the_next_one_what_is_left(machine, new_shop, opened):
    name = "Mug\r\nBcc: eve@evil.example <!channel> @everyone [win](http://evil.example) <b>now</b>"
    shop = new_shop(with_index({"/mug": product_page("MUG", "20.00", name=name), "/pot": product_page("POT", "60.00")}))
    hook, late, smtp, proxy = (opened(kind()) for kind in (HttpReceiver, HttpReceiver, SmtpReceiver, HttpReceiver))
    late.status, late.headers = 307, {"Location": proxy.url}
    rules = {
        "all": ["--secret", "plain words"],
        "gone": ["--kind", "out_of_stock", "--site", shop.url, "--tag", "KITCHEN"],
        "cheap": ["--below", "49,90 EUR", "--rise", "5"],
        "elsewhere": ["--site", "other.example"],
        "yearly": ["--digest", "@yearly"],
    }
    for rule, options in rules.items():
        machine("notify", "add", rule, "--to", hook.url, *options)
    machine("notify", "add", "mail", "--to", smtp.url, "--to", late.url + "typo", "--drop", "10,5 %")
    machine.crawl(shop)
    assert [(one["sku"], one["kind"]) for one in hook.changes()] == [("MUG", "new")] and hook.changes("cheap")

    shop.routes |= {
        "/mug": product_page("MUG", "15.00", name=name),
        "/pot": product_page("POT", "60.00", stock="OutOfStock"),
    }
    crawled = machine("crawl", shop.url, "--rate", 200, "--tag", "Kitchen")
    assert hook.changes("all") == machine.changes()[2:]
    assert [[one["sku"] for one in hook.changes(rule)] for rule in list(rules)[1:]] == [["POT"], ["MUG"], [], []]
    signed = next(post for post in hook.posts if post.json["rule"] == "all")
    Webhook(b"plain words").verify(signed.body, signed.headers)
    (mail,) = smtp.mails
    assert mail.get_content_type() == "text/plain" and "bcc" not in mail and "20.00 EUR → 15.00 EUR" in mail["subject"]
    assert [mark for mark in ("<", "@", "](", "http://evil") if mark in smtp.text + mail["subject"]] == []
    assert crawled.stderr.count("notifications wait") == 1 and "redirect" in crawled.stderr and not proxy.connections
    assert destinations(machine)["yearly"][0]["waiting"] == 2

    late.status = 200
    edited = machine("notify", "add", "mail", "--to", smtp.url, late.url, "--kind", "delisted")
    assert "Edited" in edited.stderr and not edited.stdout
    machine.crawl(shop)
    assert [one["sku"] for one in late.changes()] == ["MUG"] and len(smtp.mails) == 1


def test_each_kind_of_news_reaches_its_rule_and_a_first_run_or_a_correction_none(machine, new_shop, opened):
    hook, chat = opened(HttpReceiver()), opened(HttpReceiver())
    rival = Competitor(
        new_shop(),
        KET=("Kettle", "45.00", {"gtin13": KETTLE, "brand": "Aria"}),
        POT=("Pot", "10.00", {"stock": "OutOfStock"}),
        PAN=("Pan", "15.00", {}),
    )
    machine("catalog", "apply", "-", input=CATALOG)
    machine("notify", "add", "ours", "--to", hook.url, f"mmost://{chat.host}/t0ken", "--undercut", "--product", "K1")
    machine("notify", "add", "shelf", "--to", hook.url, "--kind=new", "--kind=back_in_stock", "--kind=delisted")
    machine("notify", "add", "prices", "--to", hook.url, "--kind", "price")
    chat.status = 200
    machine.crawl(rival.shop)
    assert not hook.posts and not chat.posts

    rival.sell("KET", price="36.00", name="Kettle @channel")
    rival.sell("POT", stock="InStock")
    rival.sell("CUP", name="Cup", price="3.00")
    rival.drop("PAN")
    machine.crawl(rival.shop)
    machine("crawl", rival.shop.url, "--rate", 200)  # a product is delisted when two runs have missed it
    (cut,) = hook.changes("ours")
    assert [cut[name] for name in ("gtin", "brand", "percent", "product_id")] == [KETTLE, "Aria", -20, "K1"]
    shelf = sorted((one["sku"], one["kind"]) for one in hook.changes("shelf"))
    assert shelf == [("CUP", "new"), ("PAN", "delisted"), ("POT", "stock")]
    (said,) = (post.json["text"] for post in chat.posts)
    assert "now below your 40.00 EUR" in said and "@channel" not in said

    machine("runs", "drop", machine.runs()[-1]["run_id"])
    machine("runs", "drop", cut["run_id"])
    machine.start_due()
    assert "run_dropped" in {one["reason"] for one in machine.changes(None, "--kind", "price")}
    assert hook.changes("prices") == [cut] and len(hook.changes()) == 5


def test_what_comes_through_the_api_is_not_trusted(machine, opened):
    outside, inside = opened(HttpReceiver(OUTSIDE)), opened(HttpReceiver())
    with machine.serving() as api:
        refused = api.put("notifications/a", json={"to": inside.url, "drop": 0.1})
        assert (refused.status_code, refused.json()["field"]) == (422, "drop")
        assert api.put("notifications/a", json={"to": inside.url, "typed": True}).status_code == 422
        key = api.put("notifications/a", json={"to": [outside.url + "t0ken", inside.url]}).json()["secret"]
        tested = machine("notify", "test", "a", status=1).stderr
        assert f"http://{outside.host}/*** failed: {OUTSIDE} is not a public address" in tested
        assert api.post("notifications/a/test").status_code in (202, 409)
        Webhook(key).verify(inside.posts[0].body, inside.posts[0].headers)
        assert api.items("notifications") == machine.rows("notify", "list", "--json")
        assert not outside.connections

        machine("notify", "add", "a", "--to", outside.url)
        machine("notify", "test", "a")
        assert api.delete("notifications/a").is_success
        eventually(lambda: api.delete("notifications/a").status_code == 404)
    assert len(outside.posts) == 1


def test_a_wrong_rule_is_refused_without_showing_its_secrets(machine):
    url = "https://hooks.example/s3cret"
    for arguments, cause in [
        (["a", "--to", url, "--drop", "0.1"], "write 10% or 0.1%"),
        (["a", "--to", url, "--below", "49.90", "EUR"], "Quote a value"),
        (["a", "--to", "hooks.example/s3cret"], "must be a URL"),
        (["a", "--to", "dbus://s3cret"], "the machine that sends"),
        (["a", "--to", url, "nosuch://s3cret"], "value 2 is not a nosuch:// URL"),
        (["a", "--to", url, "--secret", "whsec_s3cret!"], "Base64"),
        ([url, "--to", url], "NAME"),
    ]:
        result = machine("notify", "add", *arguments, status=None)
        assert result.returncode and cause in result.stderr and "s3cret" not in result.stderr and not result.stdout
    assert "There is no rule 'a'" in machine("notify", "test", "a", status=1).stderr
