"""A replica of the scheduler. Its group gives it `seeds`, and the roster gives it partitions of `frontier`."""

import asyncio
import sqlite3
import threading
import time

from evercrawl_core.contracts.topics import Topic
from evercrawl_core.errors import FatalError
from evercrawl_core.runtime.kafka.old_release import outlast_format_1
from evercrawl_core.runtime.logs import warn_rarely
from evercrawl_core.runtime.private_files import make_database_private
from evercrawl_core.runtime.replica import Replica
from evercrawl_core.seeds.encryption import Keyring
from evercrawl_scheduler.partition.changelog import changelog_topic_id
from evercrawl_scheduler.partition.file import PartitionFile
from evercrawl_scheduler.partition.intake import Intake
from evercrawl_scheduler.partition.membership import Membership
from evercrawl_scheduler.partition.owners import Owners
from evercrawl_scheduler.partition.standby import Standby

HANDOVER_SECONDS = 12  # how long a replica that stops serves on, while its successors still lack their copies


async def serve(replica: Replica) -> None:
    try:
        await _serve(replica)
    except (sqlite3.DatabaseError, OSError) as error:
        raise FatalError(
            f"The scheduler cannot use its files: {error}. Check EVERCRAWL_STATE_DIR, and whether its disk is full."
        ) from None


async def _serve(replica: Replica) -> None:
    files, keyring = _open_files(replica), Keyring(replica.settings.key_file)
    membership: Membership = Membership(replica, lambda: standby.copies, lambda: owners.troubled)
    standby = Standby(replica.kafka, files, lambda: membership.standing, replica.stop)
    owners: Owners = Owners(replica, files, keyring, lambda: membership.standing)
    membership.start()
    has_arrived = threading.Event()  # it is in its group, or waits only for the old version to leave that

    def stand_by(reason: str) -> None:
        warn_rarely(reason)
        has_arrived.set()

    async def declare_ready() -> None:
        while not (has_arrived.is_set() and membership.standing.share.is_equipped):
            await asyncio.sleep(0.05)
        replica.declare_ready()

    readiness = asyncio.create_task(declare_ready())
    try:
        await outlast_format_1(replica.kafka, lambda: replica.is_stopping, stand_by)
        if not replica.is_stopping:
            owners.start()
        intake = replica.running(lambda _assignment: Intake(replica.outbox, replica.decoder, keyring).stage())
        await replica.consume({Topic.SEEDS: intake}, outsiders=lambda: owners.by_place, on_join=has_arrived.set)
        deadline = time.monotonic() + HANDOVER_SECONDS
        while membership.standing.share.awaits_a_successor and time.monotonic() < deadline:
            await asyncio.sleep(0.05)
    finally:
        readiness.cancel()
        await asyncio.to_thread(owners.stop)
        await asyncio.to_thread(membership.stop)
        standby.stop()


def _open_files(replica: Replica) -> list[PartitionFile]:
    folder = replica.identity.folder
    for earlier in folder.parent.glob("scheduler-*/*.db"):  # no replica may ever come back for some
        make_database_private(earlier)
    topic_id = changelog_topic_id(replica.kafka)
    return [PartitionFile(folder, partition, topic_id, replica.decoder) for partition in range(replica.partitions)]
