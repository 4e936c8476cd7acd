"""Made-up products, and shops' offers of them, with words as unevenly common as real ones are."""

import random
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import accumulate

from evercrawl_core.contracts.records.catalog import Product
from evercrawl_core.web.barcodes import check_digit

FAMILY = 4  # products that differ only in size or colour
_SYLLABLES = [start + vowel + end for start in "bcdfghklmnprstvwz" for vowel in "aeiou" for end in ("", "n", "r", "l")]
_dice = random.Random(0)
WORDS, BRANDS = (
    ["".join(_dice.choices(_SYLLABLES, k=_dice.randint(2, 3))) for _ in range(count)] for count in (40_000, 3000)
)
_WORD_WEIGHTS, _BRAND_WEIGHTS = (list(accumulate(1 / (rank + 5) for rank in range(len(x)))) for x in (WORDS, BRANDS))
_VARIANTS = (
    ("black", "white", "red", "blue"),
    ("250 g", "500 g", "1 kg", "2 kg"),
    ("64 GB", "128 GB", "256 GB", "512 GB"),
    ("330 ml", "6 x 330 ml", "1 l", "1.5 l"),
)
_RESPELT = {"1 kg": "1000g", "500 g": "0,5 kg", "1 l": "1000 ml", "128 GB": "128GB", "black": "schwarz"}


def product(number: int) -> Product:
    dice = random.Random(number // FAMILY)
    brand = dice.choices(BRANDS, cum_weights=_BRAND_WEIGHTS)[0].title()
    words = dice.choices(WORDS, cum_weights=_WORD_WEIGHTS, k=dice.randint(3, 6))
    model = f"{''.join(dice.choices('ABCDEFGHKLMRSTWX', k=2))}-{dice.randint(100, 9999)}" * (dice.random() < 0.5)
    name = " ".join(filter(None, (brand, *words, model, dice.choice(_VARIANTS)[number % FAMILY])))
    gtin = f"40{number * 7919 % 10**10:010}"
    price = Decimal(dice.randint(300, 90_000)) / 100
    return Product(f"P{number}", name, brand, gtin + check_digit(gtin), None, price, "EUR")


def offers(shop: int, count: int, products: int) -> Iterator[Product]:
    """Half are of the catalogue's products, and three in ten have a GTIN. Each has the id of its product."""
    dice = random.Random(f"shop {shop}")
    for number in dice.sample(range(2 * products), count):
        true = product(number)
        name = true.name
        for spelling, other in _RESPELT.items():
            name = name.replace(f" {spelling}", f" {other}") if dice.random() < 0.5 else name
        words = name.split()
        if dice.random() < 0.3:
            del words[dice.randint(1, 3)]
        if dice.random() < 0.4:
            words.insert(dice.randint(0, 3), dice.choice(WORDS[:200]))
        yield replace(
            true,
            name=" ".join(words),
            brand=true.brand if dice.random() < 0.6 else None,
            gtin=true.gtin if dice.random() < 0.3 else None,
            price=round((true.price or 0) * Decimal(dice.uniform(0.85, 1.15)), 2),
        )
