"""Keeps readable secrets out of all that a cluster's scheduler writes. Format 1 left them in orders and rows."""

from dataclasses import replace

from evercrawl_core.contracts.records.frontier import SeedOrder
from evercrawl_core.seeds.encryption import Keyring
from evercrawl_core.seeds.sealing import seal
from evercrawl_scheduler.state.partition_state import PartitionState


def sealed_order(order: SeedOrder, keyring: Keyring) -> SeedOrder:
    if order.seed is None or order.sealed:
        return order
    seed, sealed = seal(order.seed, keyring)
    return replace(order, seed=seed, sealed=sealed)


def seal_stored_seeds(state: PartitionState, keyring: Keyring) -> None:
    for row in state.seeds.values():
        if row.sealed is None:
            row.seed, row.sealed = seal(row.seed, keyring)
            if row.sealed:
                state.save(row)
