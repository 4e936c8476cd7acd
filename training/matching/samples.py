"""Cuts smaller tasks from a labelled set, so that the models also learn to do without rivals and word counts."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from decimal import Decimal
from random import Random

from evercrawl_matching.items import Item
from training.matching.sets import Pairs, Task

LARGEST_TINY = 30
MOST_OFFERS = 4000
MADE_SHARE = 0.3


def thinned(task: Task, random: Random) -> Task:
    """Without half of the products, so that many offers have only near misses. Half the prices are gone or cut."""
    products = random.sample(task.products, len(task.products) // 2)
    offers = random.sample(task.offers, min(len(task.offers) * 2 // 3, MOST_OFFERS))
    return _part(task, products, [_repriced(offer, random) for offer in offers])


def tiny_tasks(task: Task, compared: Pairs, count: int, random: Random) -> list[Task]:
    """A few products each, against one shop that has some of them, and near misses of some."""
    offers = {offer.id: offer for offer in task.offers}
    right, near = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
    for product_id, offer_id in sorted(task.gold):
        right[product_id].append(offer_id)
    for product_id, offer_id in sorted(compared - task.gold):
        near[product_id].append(offer_id)
    sold = [product for product in task.products if product.id in right]
    counts = Counter(word for product in task.products for word in product.name.lower().split())
    tasks = []
    for _ in range(count):
        products = random.sample(sold, min(round(LARGEST_TINY ** random.random()), len(sold)))
        chosen = {
            random.choice(kind[product.id])
            for product in products
            for kind, share in ((right, 0.7), (right, 0.3), (near, 0.6))
            if kind[product.id] and random.random() < share
        }
        shop = [offers[one] for one in sorted(chosen)]
        for product in products:
            if random.random() < MADE_SHARE:
                shop += _near_miss(product, offers[random.choice(right[product.id])], counts, random)
        shop = [_repriced(offer, random) for offer in shop]
        tasks.append(_part(replace(task, sites=dict.fromkeys([one.id for one in shop], "")), products, shop))
    return tasks


def _near_miss(product: Item, offer: Item, counts: Counter[str], random: Random) -> list[Item]:
    """The product's own offer, with another word for the rarest one that they share."""
    words = offer.name.lower().split()
    shared = sorted(set(words).intersection(product.name.lower().split()))
    rarest = min(shared, key=counts.__getitem__, default="")
    if not rarest.isalpha() or len(rarest) < 3 or any(re.search(r"[a-z]-?\d|\d{4}", word) for word in words):
        return []  # with a model code, it would still be the product
    other = random.choice([word for word in counts if word.isalpha() and word not in words])
    name = " ".join(other if word == rarest else word for word in words)
    return [replace(offer, id=f"{offer.id} for {product.id}", name=name)]


def _part(task: Task, products: list[Item], offers: list[Item]) -> Task:
    product_ids, offer_ids = {one.id for one in products}, {one.id for one in offers}
    gold = {pair for pair in task.gold if pair[0] in product_ids and pair[1] in offer_ids}
    return Task(products, offers, {one: task.sites[one] for one in offer_ids}, gold)


def _repriced(offer: Item, random: Random) -> Item:
    luck = random.random()
    if offer.price is None or luck < 0.5:
        return offer
    return replace(offer, price=None if luck < 0.75 else offer.price * Decimal(random.randint(50, 80)) / 100)
