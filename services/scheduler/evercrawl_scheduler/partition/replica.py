"""A replica of the scheduler: it catches up with the changelog, and then takes its partitions."""

import asyncio

from evercrawl_core.contracts.topics import Topic
from evercrawl_core.runtime.replica import Replica
from evercrawl_core.seeds.encryption import Keyring
from evercrawl_scheduler.partition.changelog import changelog_topic_id
from evercrawl_scheduler.partition.file import PartitionFile, claim_folder
from evercrawl_scheduler.partition.intake import Intake
from evercrawl_scheduler.partition.owner import PartitionOwner
from evercrawl_scheduler.partition.standby import Standby


async def serve(replica: Replica) -> None:
    folder = claim_folder(replica.settings.state_dir / replica.settings.namespace)
    topic_id = changelog_topic_id(replica.kafka)
    files = [PartitionFile(folder, partition, topic_id, replica.decoder) for partition in range(replica.partitions)]
    keyring = Keyring(replica.settings.key_file)
    standby = Standby(replica.kafka, files, replica.stop)
    try:
        # Joining sooner would take partitions from a replica that can serve them now.
        while not standby.has_caught_up and not replica.is_stopping:
            await asyncio.sleep(0.05)
        await replica.consume(
            {
                Topic.SEEDS: replica.running(
                    lambda _assignment: Intake(replica.outbox, replica.decoder, keyring).stage()
                ),
                Topic.FRONTIER: lambda assignment: PartitionOwner(
                    replica, assignment, files[assignment.partition], keyring
                ),
            }
        )
    finally:
        standby.stop()
