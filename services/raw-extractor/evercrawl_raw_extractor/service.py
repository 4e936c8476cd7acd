from contextlib import aclosing
from functools import partial

from evercrawl_core.contracts.topics import Topic
from evercrawl_core.runtime.parsers.pool import ParserPool
from evercrawl_core.runtime.replica import Replica
from evercrawl_extraction.responses.reading import read_response
from evercrawl_raw_extractor.raw_extractor import RawExtractor
from evercrawl_raw_extractor.stored_bodies import CassandraBodies


async def serve(replica: Replica) -> None:
    async with aclosing(ParserPool(1, [read_response.__module__])) as parsers:
        await parsers.warm_up()  # before it joins, or its partitions would wait for that
        stage = RawExtractor(
            replica.outbox, partial(parsers.run, read_response), CassandraBodies(replica.settings)
        ).stage()
        await replica.consume({Topic.RESPONSES: replica.running(stage)})
