"""Floods, retries, digests and edits, by a clock that the tests move."""

import asyncio
import functools
import itertools
import json
from collections import defaultdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from prometheus_client import REGISTRY

from evercrawl_core.contracts.records.notify_rules import NotifyRemoval
from evercrawl_core.errors import UnavailableError
from evercrawl_core.seeds.encryption import Keyring, new_key
from evercrawl_notifier.change_reader import ChangeReader
from evercrawl_notifier.delivery import messages
from evercrawl_notifier.sending.message import SendError
from evercrawl_store.cells import Cell
from evercrawl_store.matches import Answers
from evercrawl_store.tables import DELIVERIES, RUNS, SEEDS
from support import notifier_rig
from support.notifier_rig import HOOK, MAIL, OTHER_HOOK, RUN, Rig, change

HOUR = 3600


def in_a_loop(test):
    return functools.wraps(test)(lambda *arguments, **named: asyncio.run(test(*arguments, **named)))


@in_a_loop
async def test_a_sale_that_is_found_over_hours_is_no_flood():
    rig, ids = Rig(), []
    await rig.add(HOOK, MAIL)
    for turn in range(667):
        ids += await rig.put(*(change(new="5.00" if (turn, number) == (500, 3) else "45.00") for number in range(15)))
        await rig.run(15, step=15 if turn else 1)
    await rig.run(HOUR, step=60)
    assert rig.ids(HOOK) == ids and len(rig.sent(HOOK)) < 25
    assert max(len(message.bodies[0]) for _, message in rig.sent(HOOK)) <= messages.MAX_POST_BYTES
    mails = [message for _, message in rig.sent(MAIL)]
    assert len(mails) <= 6 and sum(mail.count for mail in mails) == len(ids) > 10_000
    assert rig.sent(HOOK)[0][0] <= 5 and rig.sent(MAIL)[0][0] <= 5
    last = mails[-1]
    assert "(-90.0%)" in last.bodies[0].splitlines()[0] and f"And {last.count - 20:,} more" in last.bodies[0]
    assert len(last.bodies[-1]) < 60

    await rig.put(change())
    await rig.run(5)
    assert len(rig.sent(MAIL)) == len(mails) + 1


@in_a_loop
async def test_a_dead_receiver_is_retried_ever_more_slowly_and_holds_up_no_other():
    rig, failing_before = Rig(), REGISTRY.get_sample_value("evercrawl_failing_destinations")
    rig.failures = {HOOK: SendError("down"), MAIL: asyncio.Event()}
    await rig.add(HOOK, MAIL, OTHER_HOOK)
    ids = await rig.put(change())
    await rig.run(600)
    ids += await rig.put(change(), change())
    await rig.restart()
    await rig.run(600)
    tries = [(at, message) for at, url, message, _ in rig.tries if url == HOOK]
    assert [b[0] - a[0] for a, b in itertools.pairwise(tries)] == [1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300]
    assert all(message == tries[0][1] for _, message in tries) and rig.ids(OTHER_HOOK) == ids
    assert REGISTRY.get_sample_value("evercrawl_failing_destinations") == failing_before + 1
    listed = rig.listed()[0]
    assert (listed["state"], listed["waiting"], listed["last_error"]) == ("failing", 3, "down")
    assert listed["failing_since"] == "2027-03-01T00:00:02.000Z"

    rig.failures[HOOK] = SendError("busy", retry_after=10**9)
    await rig.run(300, step=10)
    del rig.failures[HOOK]
    await rig.run(HOUR - 300, step=10)
    assert not rig.ids(HOOK)
    await rig.run(320, step=10)
    assert rig.ids(HOOK) == ids and (rig.listed()[0]["state"], rig.listed()[0]["waiting"]) == ("ok", 0)
    await rig.notifier.close()
    assert REGISTRY.get_sample_value("evercrawl_failing_destinations") == failing_before


@in_a_loop
async def test_posts_are_bounded_and_shrink_for_a_receiver_that_finds_them_too_large(monkeypatch):
    monkeypatch.setattr(messages, "MAX_POST_BYTES", 5000)
    rig = Rig()
    await rig.add(HOOK, OTHER_HOOK)
    rig.failures[HOOK] = SendError("too large", is_too_large=True)
    ids = await rig.put(*(change() for _ in range(30)))
    await rig.run(2)
    rig.failures.clear()
    await rig.notifier.tend(True)
    assert rig.ids(HOOK) == rig.ids(OTHER_HOOK) == ids
    assert all(len(message.bodies[0]) <= 5000 for _, message in rig.sent(OTHER_HOOK))
    assert rig.sent(HOOK)[0][1].count == rig.sent(OTHER_HOOK)[0][1].count // 2


@in_a_loop
async def test_a_digest_goes_out_at_its_ticks_only_and_late_if_one_was_missed():
    rig = Rig()
    await rig.add(HOOK, digest="every day at 9am", timezone="Europe/Madrid")
    ids = await rig.put(change(), change())
    await rig.notifier.tend(True)
    await rig.run(48 * HOUR, step=600)
    assert [(at, message.count) for at, message in rig.sent(HOOK)] == [(8 * HOUR + 600, 2)]
    ids += await rig.put(change())
    rig.now += 72 * HOUR
    await rig.restart()
    await rig.notifier.tend(True)
    await rig.put(change())
    await rig.run(HOUR, step=600)
    assert rig.ids(HOOK) == ids and rig.listed()[0]["waiting"] == 1


class Backlog:
    """A topic of one partition."""

    def __init__(self):
        self.sent, self.stored = 1, 0

    async def ends(self):
        return {0: self.sent}

    async def is_done(self, ends):
        return self.stored >= ends[0]


@pytest.fixture
def backlogs(monkeypatch):
    made = defaultdict(Backlog)
    monkeypatch.setattr(notifier_rig, "ChangeReader", lambda store: ChangeReader(store, lambda _, topic: made[topic]))
    return made


@pytest.fixture
def backlog(backlogs):
    return backlogs["status"]


async def put_status(rig, version, **tags_by_seed):
    """Tags of None are those of a seed that is not listed."""
    run = {"run_id": RUN, "seeds": list(tags_by_seed), "counts": {}}
    await rig.backend.put(RUNS, ("shop.example", RUN[:6], RUN), json.dumps(run), version)
    for seed_id, tags in tags_by_seed.items():
        if tags is not None:
            await rig.backend.put(SEEDS, (seed_id, "shop.example"), json.dumps({"tags": tags}), version)


@pytest.mark.parametrize("tags_before", [None, ["garden"]])
@in_a_loop
async def test_a_change_waits_for_its_tags_however_long_the_status_lags(backlog, tags_before):
    rig = Rig()
    await rig.add(HOOK, tags="Kitchen")
    await rig.add(OTHER_HOOK, name="b", tags="garden")
    await rig.add(MAIL, name="c")
    ids = await rig.put(change("new"), change())
    await rig.run(5)
    await put_status(rig, 1, plain=[], tagged=tags_before)
    await rig.run(5)
    assert rig.sent(MAIL)  # a rule with no tags does not wait for them
    await rig.restart()
    await rig.run(48 * HOUR, step=HOUR)
    await put_status(rig, 2, plain=[], tagged=["kitchen"])
    backlog.sent, backlog.stored = 9, 1  # what was sent later does not matter
    await rig.run(5)
    assert (rig.ids(HOOK), rig.ids(OTHER_HOOK)) == (ids[1:], [])


@in_a_loop
async def test_a_lost_run_or_a_removed_seed_holds_nothing_up_and_a_seed_that_joins_brings_its_tags(backlog):
    rig, backlog.stored = Rig(), 1
    await rig.add(HOOK, tags="kitchen")
    await put_status(rig, 1, removed=None, first=["garden"])
    await rig.put(change(run_id=RUN[:-1] + "1"), change())
    await rig.run(5)
    await put_status(rig, 2, removed=None, first=["garden"], joined=["kitchen"])
    ids = await rig.put(change())
    await rig.run(5)
    assert rig.ids(HOOK) == ids


@in_a_loop
async def test_a_digest_with_tags_goes_out_though_the_status_always_lags(backlog):
    rig, ids = Rig(), []
    await rig.add(HOOK, tags="kitchen", digest="every day at 9am")
    await put_status(rig, 1, tagged=["kitchen"])
    for _ in range(14):
        ids += await rig.put(change())
        backlog.sent, backlog.stored = backlog.sent + 1, backlog.sent
        await rig.run(HOUR, step=HOUR)
    assert len(rig.sent(HOOK)) == 1 and rig.ids(HOOK)[:9] == ids[:9]


@in_a_loop
async def test_a_removal_that_was_cut_short_is_finished_and_not_refused(monkeypatch):
    async def fail(*_arguments, **_named):
        raise UnavailableError("down")

    rig = Rig()
    await rig.add(HOOK)
    with monkeypatch.context() as patch, pytest.raises(UnavailableError):
        patch.setattr(rig.store.notify_rules, "delete_deliveries", fail)
        await rig.notifier.handle(NotifyRemoval("a", "removal"))
    await rig.notifier.handle(NotifyRemoval("a", "removal"))
    assert rig.store.receipts.get("removal") == {"name": "a"} and not list(rig.backend.scan(DELIVERIES))
    await rig.notifier.handle(NotifyRemoval("a", "another"))
    assert "There is no rule" in rig.store.receipts.get("another")["refusal"]


@in_a_loop
async def test_an_edit_loses_nothing_and_a_replay_does_nothing():
    rig = Rig()
    await rig.put(change())
    rig.failures[HOOK] = SendError("down")
    first = await rig.add(HOOK, drop="10%")
    cut, _ = await rig.put(change(), change(new="60.00"))
    await rig.run(5)
    await rig.add(OTHER_HOOK, rise="10%")
    _, rise = await rig.put(change(), change(new="60.00"))
    await rig.run(5)
    await rig.notifier.handle(first)
    await rig.run(5)
    assert rig.ids(OTHER_HOOK) == [cut, rise] and len(rig.listed()) == 1
    await rig.notifier.handle(NotifyRemoval("a", "removal"))
    await rig.notifier.handle(first)
    assert rig.listed() == []


@in_a_loop
async def test_a_lost_key_shows_and_adding_the_rule_again_delivers_what_waited(tmp_path):
    rig = Rig(Keyring(key_file := tmp_path / "key"))
    assert "cannot encrypt" in rig.store.receipts.get((await rig.add(HOOK)).id)["refusal"]
    key_file.write_text(new_key())
    await rig.add(HOOK + "s3cret", secret="s3cret")
    assert "s3cret" not in "".join(rig.backend.db.iterdump())
    key_file.write_text(f"{new_key()}\n")
    ids = await rig.put(change())
    await rig.run(3)
    assert "cannot be read" in rig.listed()[0]["last_error"]
    await rig.add(HOOK)
    await rig.run(3)
    assert rig.ids(HOOK) == ids


@settings(max_examples=40)
@given(st.lists(st.sampled_from(["change", "wait", "down", "up", "kill", "edit", "clock back", "exit"]), max_size=25))
@in_a_loop
async def test_whatever_happens_each_change_arrives_in_order_and_an_id_keeps_its_body(events):
    rig, ids = Rig(), []
    await rig.add(HOOK, MAIL)
    for event in events:
        match event:
            case "change":
                ids += await rig.put(change(), change())
            case "down" | "up":
                rig.failures = dict.fromkeys([HOOK, MAIL], SendError("down") if event == "down" else None)
            case "kill":
                await rig.restart()
            case "edit":
                await rig.add(HOOK, MAIL, drop="1%")
            case "clock back":
                rig.now -= 1000 * HOUR
            case "exit":
                await rig.notifier.tend(True)
        await rig.run(1)
    rig.failures.clear()
    await rig.run(HOUR, step=300)
    assert rig.ids(HOOK) == ids and sum(mail.count for _, mail in rig.sent(MAIL)) == len(ids)
    posts = {(message.id, message.bodies[0]) for _, url, message, _ in rig.tries if url == HOOK}
    assert len(posts) == len(rig.sent(HOOK)) and [one["waiting"] for one in rig.listed()] == [0, 0]
    await rig.notifier.close()


@in_a_loop
async def test_a_rule_for_a_product_waits_for_a_new_offers_match_however_long_that_takes(backlogs):
    rig, offers, matches = Rig(), backlogs["offers"], backlogs["matches"]
    await rig.store.catalog.put("K1", Cell({"id": "K1"}, 1))
    other, kettle = change("new"), change("new")
    await rig.add(HOOK, products=["K1"], below=["46"])
    await rig.add(OTHER_HOOK, name="b", products=[kettle.offer_id], below=["46"])
    await rig.put(other, kettle)
    backlogs["status"].stored = matches.stored = 1
    await rig.run(48 * HOUR, step=HOUR)
    assert rig.ids(OTHER_HOOK) == [kettle.id]  # no match could matter to it
    offers.stored, matches.sent = 1, 2
    await rig.run(5)
    await rig.store.matches.replace(kettle.site, kettle.offer_id, Answers(), 0, Answers("K1", is_certain=True))
    offers.sent, matches.stored = 9, 2
    await rig.run(5)
    assert rig.ids(HOOK) == [kettle.id]


@in_a_loop
async def test_a_closed_mailbox_does_not_hold_up_the_other_recipients():
    rig, got = Rig(), []

    async def send(_target, message, _is_retry):
        got.append(message.count)
        message.reached.append("ann")
        raise SendError("the mail server answered 550")

    rig.send = send
    await rig.add(MAIL)
    for _ in range(3):
        await rig.put(change())
        await rig.run(HOUR, step=300)
    assert got == [1, 1, 1]
    assert [(one["state"], one["waiting"]) for one in rig.listed()] == [("failing", 0)]
