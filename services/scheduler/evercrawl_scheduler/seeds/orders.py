"""Turns a valid seed or command into an order for the scheduler."""

from dataclasses import replace

from evercrawl_core.contracts.records.frontier import SeedOrder
from evercrawl_core.contracts.records.seeds import Action, Seed, SeedCommand, SeedPast
from evercrawl_core.seeds.secrets import has_hidden_values
from evercrawl_core.seeds.validation import seed_id_of
from evercrawl_core.web.urls import is_web_url, site_of


def order_for(command: Seed | SeedCommand, sequence: int) -> SeedOrder:
    if isinstance(command, SeedCommand):
        return SeedOrder(sequence, command.action, command.id, site="", last_run_id=command.last_run_id)
    seed_id = seed_id_of(command)
    seed = replace(command, id=seed_id)
    return SeedOrder(sequence, Action.PUT, seed_id, site_of(seed.url), seed, keeps_secrets=has_hidden_values(seed))


def with_past(order: SeedOrder, past: SeedPast | None) -> SeedOrder:
    """A restored seed has no stored secrets to keep."""
    if past is None:
        return order
    pages = {url: depth for url, depth in past.pages.items() if is_web_url(url) and "/" in url[8:]}
    return replace(order, past=replace(past, pages=pages), keeps_secrets=False)
