"""What the demo's shops sell: your roastery, and two competitors that have other words for the same things."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

_GRINDER = "9521234500018"  # GS1 keeps the prefix 952 for examples


class Item(NamedTuple):
    sku: str
    name: str
    price: str
    brand: str | None = None
    gtin: str | None = None
    mpn: str | None = None
    was: str | None = None
    stock: str = "InStock"


class Shop(NamedTuple):
    title: str
    address: str  # a site is known by its host
    categories: Mapping[str, Sequence[Item]]
    mixes_markup: bool = False


ROASTERY = Shop(
    "The demo roastery",
    "127.0.0.1",
    {
        "coffee": [
            Item("COF-101", "Espresso blend, 1 kg", "21.90", "Brava"),
            Item("COF-102", "Huila single origin, 250 g", "9.50", "Brava", was="11.50"),
            Item("COF-103", "Decaf, 250 g", "7.80", "Brava", stock="OutOfStock"),
        ],
        "brewing": [
            Item("BRW-201", "Hand grinder", "64.00", "Molino", gtin=_GRINDER, was="79.00"),
            Item("BRW-202", "Gooseneck kettle", "48.50", "Aria", mpn="GK-900"),
            Item("BRW-203", "Lever espresso machine", "1299.00", "Leva", stock="PreOrder"),
        ],
        "cups": [
            Item("CUP-301", "Stoneware mug", "8.50", "Terra"),
            Item("CUP-302", "Double-walled glass", "12.00", "Terra"),
        ],
    },
    mixes_markup=True,
)
BEAN_BARN = Shop(
    "Bean Barn",
    "127.0.0.2",
    {
        "all": [
            Item("1001", "Brava Espresso Blend 1000g", "19.90", "Brava"),
            Item("1002", "Brava Huila Single Origin 250g", "10.40", "Brava"),
            Item("1003", "Brava Decaf 6 x 250g", "39.00", "Brava"),  # a multipack is another product
            Item("1004", "Manual coffee mill, steel burrs", "59.00", gtin=_GRINDER),
            Item("1005", "Terra Stoneware Mug", "6.90", "Terra", stock="OutOfStock"),  # cheaper, and does not count
            Item("1006", "Leva Lever Espresso Machine", "1349.00", "Leva"),
        ]
    },
)
KITCHEN_CORNER = Shop(
    "Kitchen Corner",
    "127.0.0.3",
    {
        "all": [
            Item("KC-1", "Pour-over water boiler", "44.95", "ARIA", mpn="gk900"),
            Item("KC-2", "Cover for Leva lever espresso machine", "29.00", "Leva"),  # so is an accessory
            Item("KC-3", "Espresso blend by Brava (1 kg)", "22.50", "Brava"),
            Item("KC-4", "Terra mug, stoneware", "8.90", "Terra"),
            Item("KC-5", "Terra glass, double walled", "12.00", "Terra"),
        ]
    },
)
# The console has a page for doubtful matches, so its demo needs one.
LARGER_KITCHEN_CORNER = KITCHEN_CORNER._replace(
    categories={
        **KITCHEN_CORNER.categories,
        "new": [Item("KC-6", "Leva Lever Pro espresso machine", "1490.00", "Leva")],
    }
)
