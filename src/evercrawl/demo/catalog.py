"""Makes the roastery's products the catalogue."""

from decimal import Decimal

from evercrawl.demo.products import ROASTERY
from evercrawl.embedded.database import Database
from evercrawl_core.contracts.records.catalog import CatalogEdit, Product


async def write_catalog(database: Database) -> None:
    products = [
        Product(one.sku, one.name, one.brand, one.gtin, one.mpn, Decimal(one.price), "EUR", ROASTERY.address)
        for items in ROASTERY.categories.values()
        for one in items
    ]
    await database.write(CatalogEdit(products=products))
    await database.commit()
