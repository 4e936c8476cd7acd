from contextlib import aclosing
from functools import partial

from evercrawl_core.contracts.topics import Topic
from evercrawl_core.runtime.parsers.pool import ParserPool
from evercrawl_core.runtime.replica import Replica
from evercrawl_extraction.observations import observe
from evercrawl_product_extractor.product_extractor import ProductExtractor


async def serve(replica: Replica) -> None:
    async with aclosing(ParserPool(1, [observe.__module__])) as parsers:
        await parsers.warm_up()  # before it joins, or its partitions would wait for that
        stage = ProductExtractor(replica.outbox, partial(parsers.run, observe)).stage()
        await replica.consume({Topic.PAGES: replica.running(stage)})
