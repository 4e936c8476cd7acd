"""A generated shop that edits its products as real ones do, and knows which changes a buyer would see."""

import json
from collections import Counter
from dataclasses import dataclass, field
from itertools import count

from support.shop import page, redirect

KINDS = "kettle lamp chair shelf jacket blanket teapot mirror basket candle pillow carpet toaster helmet".split()
MATERIALS = "oak linen steel copper wool velvet".split()
SLOGANS = ("Winter sale", "New design", "Last pieces")


@dataclass
class Variant:
    key: int
    price: int
    size: str | None = None
    is_in_stock: bool = True


@dataclass
class Product:
    name: str
    slug: str
    variants: list
    code: str | None
    slogan: str | None = None
    copies: set = field(default_factory=set)  # of "de", "us", "alias" and "form"
    old_slugs: list = field(default_factory=list)


class ChangingShop:
    """An offer's key is its variant's and its currency."""

    def __init__(self, dice, size):
        self.dice = dice
        self.products = []
        self._numbers = count(100)
        for _ in range(size):
            self._add()

    def offers(self):
        """Each one's price, and whether it is in stock."""
        return {
            (variant.key, currency): (variant.price + markup, variant.is_in_stock)
            for product in self.products
            for variant in product.variants
            for currency, markup in [("EUR", 0), *[("USD", 7)] * ("us" in product.copies)]
        }

    def edit(self, times):
        """Each product gets any mix of edits that leaves a person able to tell that it is the same."""
        for product in self.dice.sample(self.products, min(times, len(self.products))):
            first = product.variants[0]
            if self.dice.random() < 0.12 and len(self.products) > 3:
                self.products.remove(product)
                continue
            moves = self.dice.choice([None, None, "redirect", "silently"])
            if moves == "silently" and product.code:
                product.slug, product.old_slugs = f"{product.name.split()[1]}-{next(self._numbers)}", []
            elif self.dice.random() < 0.3:
                product.code = None if product.code else f"SKU{next(self._numbers)}"
            if moves == "redirect":
                product.old_slugs.append(product.slug)
                product.slug = f"{product.name.split()[1]}-{next(self._numbers)}"
            if self.dice.random() < 0.4:
                product.slogan = None if product.slogan else self.dice.choice(SLOGANS)
            if self.dice.random() < 0.3:
                product.copies |= {self.dice.choice(["de", "us", "alias", "form"])}
            if first.size and self.dice.random() < 0.3:
                product.variants.append(Variant(key := next(self._numbers), first.price, f"{key} cm"))
            elif len(product.variants) > 2 and self.dice.random() < 0.3:
                product.variants.remove(first)
            for variant in product.variants:
                variant.price += self.dice.choice([0, 0, -3, 2])
                variant.is_in_stock ^= self.dice.random() < 0.2
        if self.dice.random() < 0.5:
            self._add()

    def routes(self):
        """Variants and links come in another order each time."""
        routes = {}
        for product in self.products:
            for prefix in ("", *(f"/{locale}" for locale in ("de", "us") if locale in product.copies)):
                path = f"{prefix}/p/{product.slug}"
                routes[path] = self._page(product, prefix, path)
                routes |= {f"{prefix}/p/{slug}": redirect(path, 301) for slug in product.old_slugs}
            path = f"/p/{product.slug}"
            if "alias" in product.copies:
                routes[f"/c/home/{product.slug}"] = routes[path]
            if "form" in product.copies:
                routes[f"{path}/reviews/add"] = self._page(product, "", None)
        linked = [path for path, reply in routes.items() if isinstance(reply, str)]
        return {"/": page(*self.dice.sample(linked, len(linked))), **routes}

    def _add(self):
        number = next(self._numbers)
        name = f"{self.dice.choice(MATERIALS).title()} {self.dice.choice(KINDS)} {number}"
        keys = [next(self._numbers) for _ in range(self.dice.choice([1, 1, 2, 3]))]
        variants = [Variant(key, self.dice.choice([60, 60, 75]), f"{key} cm" * (len(keys) > 1) or None) for key in keys]
        copies = {copy for copy in ("de", "us", "alias", "form") if self.dice.random() < 0.3}
        code = self.dice.choice([None, f"SKU{number}"])
        self.products.append(Product(name, f"{name.split()[1]}-{number}", variants, code, copies=copies))

    def _page(self, product, prefix, canonical):
        name = " - ".join(filter(None, (product.name, product.slogan)))
        name = f"Schöner Artikel {product.name.split()[-1]}" if prefix == "/de" else name
        currency, markup = ("USD", 7) if prefix == "/us" else ("EUR", 0)
        variants = [
            {
                "@type": "Product",
                "name": name,
                "sku": product.code and f"{product.code}-{variant.key}",
                "size": variant.size and variant.size.replace("cm", "Zentimeter" if prefix == "/de" else "cm"),
                "mpn": str(variant.key),  # no clue to identity, so a test can tell by it which offer a row is
                "offers": {
                    "price": str(variant.price + markup),
                    "priceCurrency": currency,
                    "availability": "InStock" if variant.is_in_stock else "OutOfStock",
                },
            }
            for variant in self.dice.sample(product.variants, len(product.variants))
        ]
        item = {"@type": "ProductGroup", "name": name, "hasVariant": variants} if variants[0]["size"] else variants[0]
        link = f'<link rel="canonical" href="{canonical}">' if canonical else ""
        return page(markup=f'{link}<script type="application/ld+json">{json.dumps(item)}</script>')


def key_of(row):
    return int(row["mpn"]), row["currency"]


def as_offers(rows):
    offers = {key_of(row): (int(row["price"]), row["availability"] == "in_stock") for row in rows}
    assert len(offers) == len(rows), f"an offer is listed twice: {sorted((key_of(row), row['url']) for row in rows)}"
    return offers


def true_changes(before, after):
    """By key and kind."""
    changes = Counter([(key, "new") for key in after.keys() - before.keys()])
    changes.update((key, "delisted") for key in before.keys() - after.keys())
    for key in before.keys() & after.keys():
        changes.update(
            (key, kind)
            for kind, old, new in zip(("price", "stock"), before[key], after[key], strict=True)
            if old != new
        )
    return changes
