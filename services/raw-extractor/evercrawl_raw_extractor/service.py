from contextlib import aclosing

from evercrawl_core.parser_pool import ParserPool
from evercrawl_core.replica import Replica
from evercrawl_core.topics import Topic
from evercrawl_raw_extractor.raw_extractor import RawExtractor


async def serve(replica: Replica) -> None:
    async with aclosing(ParserPool(1)) as parsers:
        await replica.consume({Topic.RESPONSES: replica.running(RawExtractor(replica.outbox, parsers).stage())})
