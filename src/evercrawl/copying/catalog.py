"""Adds the file's catalogue to the cluster's. Where both have a product or a rate, the cluster's stays."""

from functools import partial

from evercrawl.copying.ledger import Kind, Ledger
from evercrawl.copying.rows import AT_ONCE, put_all
from evercrawl.copying.source import Source
from evercrawl_core.runtime.concurrency import for_each
from evercrawl_store.catalog import Catalog
from evercrawl_store.cells import Cell
from evercrawl_store.documents import Document
from evercrawl_store.store import Store
from evercrawl_store.tables import CATALOG_STATE, OWN_PRICES, Backend


async def copy_catalog(source: Source, store: Store, target: Backend, ledger: Ledger) -> None:
    theirs, ours = source.store.catalog, store.catalog
    left_out = source.rows(CATALOG_STATE, "shelf = 'left out'")
    await put_all(target, CATALOG_STATE, (row for row in left_out if str(row.key[1]).split()[0] not in source.left_out))
    await ours.left_out_journal.note(theirs.left_out_sites())
    await _copy_rates(theirs, ours, ledger)
    if (site := theirs.own_shop()) and ledger.is_new(Kind.OWN_SHOP, site):
        await ours.put_own_shop(site)
        await ledger.note(Kind.OWN_SHOP, [site])
    if not (new := {one["id"] for one in theirs.products() if ledger.is_new(Kind.PRODUCT, one["id"])}):
        return
    version = None
    while version != (following := await ours.fetch_version() + 1):  # the cluster's writer may take that number
        products = filter(None, (cell.document for product_id, cell in theirs.cells() if product_id in new))
        await for_each(products, partial(_put_product, source, store, target, version, following), AT_ONCE)
        version = following
    await ours.put_version(following)
    await ledger.note(Kind.PRODUCT, new)


async def _copy_rates(theirs: Catalog, ours: Catalog, ledger: Ledger) -> None:
    def currencies(pair: str) -> str:
        """USD/EUR and EUR/USD are one rate."""
        return " ".join(sorted(pair.split("/")))

    new = {pair: rate for pair, rate in theirs.rates().items() if ledger.is_new(Kind.RATE, currencies(pair))}
    taken = set(map(currencies, stored := ours.rates()))
    if added := {pair: rate for pair, rate in new.items() if currencies(pair) not in taken}:
        await ours.put_rates(stored | added)
    await ledger.note(Kind.RATE, map(currencies, new))


async def _put_product(
    source: Source, store: Store, target: Backend, tried: int | None, version: int, product: Document
) -> None:
    """One with a version that was never announced is from an earlier try."""
    stored = await store.catalog.fetch(product["id"]) or Cell(None, 0)
    if stored.document is None or stored.document["version"] in (tried, version):
        await put_all(target, OWN_PRICES, source.rows(OWN_PRICES, "product_id = ?", product["id"]))
        await store.catalog.put(product["id"], Cell(product | {"version": version}, stored.stamp + 1))
