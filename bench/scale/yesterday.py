"""The changelog that yesterday's runs would have left of each product, made without crawling them all."""

from collections.abc import Iterator
from dataclasses import replace

from evercrawl_core.contracts.codec import encode
from evercrawl_core.contracts.packing import pack_links
from evercrawl_core.web.urls import digest, url_key
from evercrawl_scheduler.seeds.orders import order_for
from evercrawl_scheduler.state.rows import UrlRow
from scale.shops import Shop, copy_of
from support.partition import Partition

_BLANKS = (b"links", b"url", b"key", b"product", b"digest", b"etag", b"essence")


def crawled_rows(shop: Shop) -> list[UrlRow]:
    """Of the shop's products, after a real first run."""
    partition = Partition()
    partition.receive(order_for(shop.seed, 1))
    while not partition.ended:
        for request in partition.turn(1):
            for record in shop.answer(request, partition.now):
                partition.receive(record)
    tables = partition.scheduler.state.tables
    return [tables.url(1, url_key(shop.product_url(number))) for number in range(shop.products)]


def changelog_of(shops: list[Shop], model: UrlRow) -> Iterator[tuple[bytes, bytes]]:
    """Compacted: one record for each row. Encoding each would take as long as the rebuild, so most fill in a form."""
    for seed_number, shop in enumerate(shops, 1):
        forms: dict[tuple[int, int], bytes] = {}
        for number in range(shop.products):
            url, links = shop.product_url(number), pack_links(shop.related(number))
            copy, key, product = copy_of(url, model.fetched_at), url_key(url), digest(url, "product")
            texts = (url, key, product, copy.digest, copy.etag, copy.essence)
            blanks = dict(zip(_BLANKS, (links, *map(str.encode, texts)), strict=True))
            if (lengths := (len(url), len(links))) not in forms:
                row = replace(model, seed_number=seed_number, url_key=key, url=url, host=shop.site, stored=copy)
                row.product, row.reading, row.kept_reading, row.links = product, product, copy.essence, links
                row.links_note = model.links_note.replace(model.url_key, key)
                forms[lengths] = _form_of(encode(row), blanks)
            yield f"url/{seed_number}/{key}".encode(), forms[lengths] % blanks


def _form_of(record: bytes, blanks: dict[bytes, bytes]) -> bytes:
    form = record.replace(b"%", b"%%")
    for name, value in blanks.items():
        form = form.replace(value.replace(b"%", b"%%"), b"%(" + name + b")b") if value else form
    return form
