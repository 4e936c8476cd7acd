from contextlib import closing

from evercrawl_core.contracts.topics import Topic
from evercrawl_core.runtime.replica import Replica
from evercrawl_store.cassandra import cassandra_store
from evercrawl_writer.writer import writer_stage

GATHER_SECONDS = 0.2  # records that start together share their calls to Cassandra


async def serve(replica: Replica) -> None:
    with closing(cassandra_store(replica.settings)) as store:
        workers = replica.running(writer_stage(store, replica.outbox))
        await replica.consume(dict.fromkeys((Topic.PRODUCTS, Topic.STATUS, Topic.PAGES), workers), GATHER_SECONDS)
