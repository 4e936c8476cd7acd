from functools import partial

from evercrawl_core.contracts.records.corrections import CountCorrections
from evercrawl_core.contracts.service_names import ServiceName
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.runtime.service import Resources, StageService
from evercrawl_core.runtime.stage import Stage
from evercrawl_store.store import Store


async def _start(resources: Resources[Store]) -> Stage:
    from evercrawl_writer.writer import writer_stage

    return writer_stage(resources.open_store(), resources.outbox)


def dry_run(store: Store) -> CountCorrections:
    """Tells what the writer would change, and changes nothing."""
    from evercrawl_writer.corrections.reextraction import correct_page
    from evercrawl_writer.offer_repository import OfferRepository

    return partial(correct_page, OfferRepository(store, None))


WRITER = StageService(
    name=ServiceName.WRITER,
    reads=(Topic.PRODUCTS, Topic.STATUS, Topic.PAGES, Topic.CATALOG, Topic.MATCHES),
    writes=(Topic.PRICE_CHANGES, Topic.OFFERS, Topic.FRONTIER, Topic.PRODUCTS, Topic.CATALOG),
    start=_start,
    writes_the_store=True,
)
