from contextlib import closing

from evercrawl_core.replica import Replica
from evercrawl_core.stores.cassandra import CassandraStore
from evercrawl_core.topics import Topic
from evercrawl_writer.writer import writer_stage


async def serve(replica: Replica) -> None:
    with closing(CassandraStore(replica.settings)) as store:
        workers = replica.running(writer_stage(store))
        await replica.consume(dict.fromkeys((Topic.PRODUCTS, Topic.STATUS, Topic.PAGES), workers))
