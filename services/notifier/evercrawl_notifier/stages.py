"""What the notifier does with each partition of its two topics."""

import asyncio
import time

from evercrawl_core.contracts.records.notify_rules import NOTIFY_KINDS
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.runtime.backlog import BacklogOf
from evercrawl_core.runtime.settings import Settings
from evercrawl_core.runtime.stage import Ownership, Stage, Stages
from evercrawl_core.seeds.encryption import Keyring
from evercrawl_notifier.change_reader import ChangeReader
from evercrawl_notifier.dependencies import Dependencies
from evercrawl_notifier.notifier import Notifier
from evercrawl_notifier.rules.sealing import Sealer
from evercrawl_notifier.sending.sender import Sender
from evercrawl_store.store import Store

GATHER_SECONDS = 0.1  # changes that arrive together share one look at the log
CHANGES_AT_ONCE = 500


def notifier_stages(store: Store, settings: Settings, backlog_of: BacklogOf) -> Stages:
    sender, reader = Sender(settings.allow_networks), ChangeReader(store, backlog_of)

    async def await_a_pass(_change: object) -> None:
        """Changes are delivered from the store's log. The topic is read so that a notifier that is stuck has a lag."""
        await asyncio.sleep(GATHER_SECONDS)
        await reader.refresh()

    def stage_of(ownership: Ownership) -> Stage:
        if ownership.topic == Topic.PRICE_CHANGES:
            return Stage(await_a_pass, (), CHANGES_AT_ONCE)
        is_one_machine = ownership.topic is None
        sealer = Sealer(None if is_one_machine else Keyring(settings.key_file))
        notifier = Notifier(Dependencies(store, reader, sender, sealer, time.time, is_one_machine), ownership)
        return Stage(notifier.handle, NOTIFY_KINDS, 1, close=notifier.close, tend=notifier.tend)

    return stage_of
