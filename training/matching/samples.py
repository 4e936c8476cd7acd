"""Cuts smaller tasks from a labelled set, so that the models also learn to do without rivals and word counts."""

from collections import defaultdict
from dataclasses import replace
from decimal import Decimal
from random import Random

from evercrawl_matching.items import Item
from training.matching.sets import Pairs, Task

LARGEST_TINY = 30
MOST_OFFERS = 4000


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
    tasks = []
    for _ in range(count):
        products = random.sample(sold, min(round(LARGEST_TINY ** random.random()), len(sold)))
        chosen = {
            random.choice(kind[product.id])
            for product in products
            for kind, share in ((right, 0.7), (near, 0.6))
            if kind[product.id] and random.random() < share
        }
        part = _part(task, products, [_repriced(offers[one], random) for one in sorted(chosen)])
        tasks.append(replace(part, sites=dict.fromkeys(chosen, "")))
    return tasks


def _part(task: Task, products: list[Item], offers: list[Item]) -> Task:
    product_ids, offer_ids = {one.id for one in products}, {one.id for one in offers}
    gold = {pair for pair in task.gold if pair[0] in product_ids and pair[1] in offer_ids}
    return Task(products, offers, {one: task.sites[one] for one in offer_ids}, gold)


def _repriced(offer: Item, random: Random) -> Item:
    luck = random.random()
    if offer.price is None or luck < 0.5:
        return offer
    return replace(offer, price=None if luck < 0.75 else offer.price * Decimal(random.randint(50, 80)) / 100)
