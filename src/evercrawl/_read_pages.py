from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class FetchedPage:
    url: str  # after redirects
    site: str
    run_id: str
    fetched_at: datetime
    body: bytes
    html: str


def read_pages(group: str) -> Iterator[FetchedPage]:
    """Every page that the cluster of EVERCRAWL_KAFKA fetches, without end, for an extractor of your own.

    Processes that name the same group share the pages. A page counts as done when you ask for the next, so
    after a crash the last few come again.
    """
    from confluent_kafka import Consumer

    from evercrawl._whole_bodies import WholeBodies
    from evercrawl_core.contracts.codec import Decoder
    from evercrawl_core.contracts.packing import html_text
    from evercrawl_core.contracts.records.pages import Page
    from evercrawl_core.contracts.topics import Topic
    from evercrawl_core.errors import BadRecordError
    from evercrawl_core.runtime.kafka.clients import Kafka
    from evercrawl_core.runtime.kafka.installation import PublishedSchemas, check_installation
    from evercrawl_core.runtime.settings import load_settings

    kafka = Kafka.of(settings := load_settings())
    check_installation(kafka)
    decoder = Decoder(PublishedSchemas(kafka))
    # The prefix keeps a group that is named like a service from taking that service's pages.
    config = kafka.consumer_config(f"user.{group}") | {"enable.auto.commit": True}
    with closing(Consumer(config)) as consumer, closing(WholeBodies(settings, decoder)) as bodies:
        consumer.subscribe([kafka.name(Topic.PAGES)])
        while True:
            message = consumer.poll(0.5)
            if message is None or message.error():
                continue
            try:
                page = decoder.decode(message.value(), Page)
            except BadRecordError:
                continue  # the product-extractor sets it aside
            if not page.is_feed and (body := bodies.of(page)) is not None:
                html = html_text(body, page.content_type)
                yield FetchedPage(page.url, page.site, page.ticket.run_id, page.fetched_at, body, html)
            consumer.store_offsets(message)
