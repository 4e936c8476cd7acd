"""What the file and the cluster each have in their own way, so that one would have to give."""

from collections.abc import Iterator

from evercrawl.copying.ledger import Kind, Ledger
from evercrawl.copying.source import Source
from evercrawl_store.store import Store


async def clashes_of(source: Source, store: Store, ledger: Ledger) -> list[str]:
    clashes = [*_in_shops(source, store, ledger), *_in_catalogs(source.store, store, ledger)]
    for rule in await source.store.notify_rules.fetch_all():
        other = await store.notify_rules.fetch(rule["name"])
        if other and other["edit_id"] != rule["edit_id"] and ledger.is_new(Kind.RULE, rule["name"]):
            clashes.append(f"Both have a notification rule {rule['name']}. Remove one with `evercrawl notify remove`.")
    return clashes


def _in_shops(source: Source, store: Store, ledger: Ledger) -> Iterator[str]:
    """Two histories of one shop cannot be joined, since each gave its offers their ids."""
    sites_of = {seed["id"]: seed["site"] for seed in store.seeds.valid()}
    watched = set(sites_of.values())
    for site in sorted(set(source.store.sites()) - source.left_out):
        theirs, ours = ({run["run_id"] for run in one.runs.of_site(site)} for one in (source.store, store))
        if theirs - ours and (ours - theirs or site in watched):
            yield f"The cluster crawls {site} itself. To copy the other shops, add --without {site}."
    for seed in source.store.seeds.valid():
        is_wanted = seed["site"] not in source.left_out and ledger.is_new(Kind.SEED, seed["id"])
        if is_wanted and sites_of.get(seed["id"], seed["site"]) != seed["site"]:
            yield f"The cluster's seed {seed['id']} is for another site. Give one of the two another id."


def _in_catalogs(file: Store, store: Store, ledger: Ledger) -> Iterator[str]:
    new = [product for product in file.catalog.products() if ledger.is_new(Kind.PRODUCT, product["id"])]
    names = {product["id"]: product["name"] for product in store.catalog.products()}
    is_foreign = names.keys() - {product["id"] for product in file.catalog.products()}
    theirs, ours = file.catalog.own_shop(), store.catalog.own_shop()
    if theirs != ours and new and (ours or (theirs and is_foreign)):
        yield f"Both have a catalogue, and one of them follows the shop {ours or theirs}. Remove one catalogue."
    for product in new:
        if names.get(product["id"], product["name"]) != product["name"]:
            yield f"The cluster's product {product['id']} has another name. Rename one, or give it another id."
