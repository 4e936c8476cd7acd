"""Each product page's offers as it was last read. An unchanged page repeats them, and a feed fills in from them."""

from evercrawl_core.contracts.codec import Decoder, encode
from evercrawl_core.contracts.packing import pack, unpack
from evercrawl_core.contracts.records.products import PageOffers, SameOffers
from evercrawl_core.errors import BadRecordError
from evercrawl_core.web.urls import digest, url_key
from evercrawl_store.documents import write_stamp
from evercrawl_store.tables import READINGS, Backend, Key

KEPT_SECONDS = 2 * 365 * 86400  # a feed's sample takes many runs to come back to a page
MAX_BYTES = 256 * 2**20


class Readings:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._decoder = Decoder()

    async def put(self, page: PageOffers) -> None:
        stamp = page.visit.sequence or write_stamp(page.fetched_at)
        await self._backend.put(READINGS, _key(page), pack(encode(page)), stamp, KEPT_SECONDS)

    async def fetch(self, page: PageOffers | SameOffers) -> PageOffers | None:
        """The last reading of the same page in the same market."""
        rows = await self._backend.fetch(READINGS, _key(page))
        try:
            return self._decoder.decode(unpack(rows[0].value, MAX_BYTES), PageOffers) if rows else None
        except BadRecordError:  # a later release wrote it
            return None


def _key(page: PageOffers | SameOffers) -> Key:
    return (digest(page.site, page.market or "", url_key(page.url, page.ignore_params)),)
