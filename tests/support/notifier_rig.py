"""A notifier over a store in memory, with a clock that the test moves, and no network."""

import asyncio
import itertools
import json
from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

from evercrawl_core.contracts.records.price_changes import Change, ChangeKind, OfferState
from evercrawl_core.notify.validation import parse_rule
from evercrawl_core.runtime.settings import Settings
from evercrawl_core.runtime.stage import Ownership
from evercrawl_notifier.change_reader import ChangeReader
from evercrawl_notifier.dependencies import Dependencies
from evercrawl_notifier.notifier import Notifier
from evercrawl_notifier.rules.sealing import Sealer
from evercrawl_store.sqlite import SqliteBackend
from evercrawl_store.store import Store

START = datetime(2027, 3, 1, tzinfo=UTC)
RUN = "20270301T000000Z-00000000000000"
HOOK, OTHER_HOOK, MAIL = "https://one.example/", "https://two.example/", "mailto://mail.example"
_numbers = itertools.count()


def change(kind="price", old="50.00", new="45.00", currency=("EUR", "EUR"), stock=(None, None), **fields):
    states = [
        OfferState(price and Decimal(price), None, *rest)
        for price, *rest in zip((old, new), currency, stock, strict=True)
    ]
    is_comparable = kind == "price" and old and new and currency[0] == currency[1]
    number = next(_numbers)
    made = Change(
        *(f"{number:024x}", ChangeKind(kind), START, "shop.example", None, f"offer-{number}", RUN),
        *(f"https://shop.example/p/{number}", f"Product {number}", None, {}),
        old=None if kind == "new" else states[0],
        new=None if kind == "delisted" else states[1],
        percent=round(float(new) / float(old) * 100 - 100, 1) if is_comparable else None,
    )
    return replace(made, **fields)


class Rig:
    """It is its notifier's sender too. `failures` has the error, or an event to hang on, by URL."""

    def __init__(self, keyring=None):
        self.backend = SqliteBackend(Path(":memory:"), create=True)
        self.store, self.now, self._keyring = Store(self.backend, Settings()), START.timestamp(), keyring
        self.tries, self.failures = [], {}
        self.notifier = self._new_notifier()

    async def restart(self):
        await self.notifier.close()
        self.notifier = self._new_notifier()

    async def add(self, *urls, name="a", **given):
        record = parse_rule(name, str(next(_numbers)), {"to": list(urls), "secret": "key"} | given)
        await self.notifier.handle(record := replace(record, head=self.store.changes.head()))
        return record

    async def put(self, *changes):
        await self.store.changes.put(list(changes))
        return [one.id for one in changes]

    async def run(self, seconds, step=1):
        for _ in range(0, seconds, step):
            self.now += step
            await self.notifier.tend(False)
            while len(asyncio.all_tasks()) > 1 + self._hanging:
                await asyncio.sleep(0)

    def sent(self, url):
        return [(at, message) for at, to, message, is_taken in self.tries if to == url and is_taken]

    def ids(self, url):
        return [one["id"] for _, message in self.sent(url) for one in json.loads(message.bodies[0])["changes"]]

    def listed(self):
        return [one for rule in self.store.notify_rules.listed() for one in rule["destinations"]]

    async def objection_to(self, _urls):
        return None

    async def send(self, target, message, _is_retry):
        failure = self.failures.get(target.url)
        self.tries.append((self.now - START.timestamp(), target.url, message, failure is None))
        if isinstance(failure, asyncio.Event):
            self._hanging += 1
            await failure.wait()
        elif failure:
            raise failure

    def _new_notifier(self):
        self._hanging, reader = 0, ChangeReader(self.store)
        return Notifier(
            Dependencies(self.store, reader, self, Sealer(self._keyring), lambda: self.now, False), Ownership(0)
        )
