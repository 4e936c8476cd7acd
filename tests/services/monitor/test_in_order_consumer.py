"""Faust's own code commits here, through a client that checks offsets as aiokafka does and has no broker."""

import asyncio

import faust
from aiokafka.util import commit_structure_validate
from faust.types import TP, Message

from evercrawl_monitor.in_order_consumer import InOrderTransport


class Client:
    def __init__(self):
        self.partitions, self.commits = set(), []

    def assignment(self):
        return {TP("status", partition) for partition in self.partitions}

    async def commit(self, offsets):
        self.commits.append({tp.partition: at.offset for tp, at in commit_structure_validate(offsets).items()})


def test_a_rebalance_that_takes_some_or_all_of_the_handled_partitions_crashes_nothing(tmp_path):
    client, crashes = Client(), []

    async def note_crash(error):
        crashes.append(error)

    async def scenario():
        app = faust.App("monitor", broker="kafka://127.0.0.1:1", datadir=tmp_path, web_enabled=False)
        app.transport = InOrderTransport(app.conf.broker_consumer, app)
        consumer, thread = app.consumer, app.consumer._thread
        thread._consumer, thread.crash, thread.call_thread = client, note_crash, lambda call, offsets: call(offsets)
        for client.partitions in ({0, 1}, {1}, {2}):
            for partition in (0, 1):
                consumer.mark_handled(Message("status", partition, 6, 0, 0, None, None, None, None))
            await consumer.force_commit()

    asyncio.run(scenario())
    assert (client.commits, crashes) == ([{0: 7, 1: 7}, {1: 7}], [])
