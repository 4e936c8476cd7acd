"""The bytes of a record of `pages`. They may be a delta against a base in Kafka, or after a 304 only in the store."""

import time
import warnings
from contextlib import suppress

from evercrawl_core.contracts.codec import Decoder
from evercrawl_core.contracts.packing import unpack
from evercrawl_core.contracts.records.pages import Page
from evercrawl_core.errors import BadRecordError, UnavailableError
from evercrawl_core.runtime.kafka.base_reader import BaseReader
from evercrawl_core.runtime.kafka.clients import Kafka
from evercrawl_core.runtime.logs import silence_drivers
from evercrawl_core.runtime.settings import Settings
from evercrawl_store.cassandra import cassandra_store
from evercrawl_store.store import Store

WRITER_SECONDS = 60


class WholeBodies:
    def __init__(self, settings: Settings, decoder: Decoder) -> None:
        self._settings = settings
        self._bases = BaseReader(Kafka.of(settings), decoder)
        self._store: Store | None = None

    def of(self, page: Page) -> bytes | None:
        """None, with a warning, where they are lost."""
        try:
            return self._stored(page, page.digest) if page.digest and not page.body else self._sent(page)
        except BadRecordError as error:
            warnings.warn(f"{page.url} is left out: {error}", RuntimeWarning, stacklevel=3)
            return None

    def close(self) -> None:
        self._bases.close()
        if self._store:
            self._store.close()

    def _sent(self, page: Page) -> bytes:
        while True:
            with suppress(UnavailableError):  # it has waited for some seconds
                return unpack(self._bases.with_base(page.body))

    def _stored(self, page: Page, digest: str) -> bytes:
        if self._store is None:
            silence_drivers()
            self._store = cassandra_store(self._settings)
        pages, deadline, is_final = self._store.pages, time.monotonic() + WRITER_SECONDS, False
        while (body := pages.bodies.get(digest)) is None:
            if is_final:
                raise BadRecordError("it answered 304, and its earlier body is not stored")
            # A writer that is behind may not have come to that body yet.
            is_final = bool(pages.get(page.ticket.run_id, page.url)) or time.monotonic() > deadline
            time.sleep(0 if is_final else 0.5)
        return body
