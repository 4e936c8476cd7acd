"""Completes a seed whose secrets came back as `***`. Nothing else in a running scheduler decrypts."""

from dataclasses import replace

from evercrawl_core.contracts.records.frontier import SeedOrder
from evercrawl_core.errors import SecretsError
from evercrawl_core.seeds.encryption import Keyring
from evercrawl_core.seeds.kept_secrets import with_kept_secrets
from evercrawl_core.seeds.sealing import seal, unseal_seed
from evercrawl_core.seeds.validation import InvalidSeedError
from evercrawl_scheduler.state.rows import SeedRow


def completed(order: SeedOrder, row: SeedRow | None, keyring: Keyring | None) -> SeedOrder:
    """Raises InvalidSeedError. One machine has no keyring, and seals nothing."""
    assert order.seed
    if keyring is None:
        return replace(order, seed=with_kept_secrets(order.seed, row.seed if row else None))
    try:
        stored = unseal_seed(row.seed, row.sealed, keyring) if row else None
        seed, sealed = seal(with_kept_secrets(unseal_seed(order.seed, order.sealed, keyring), stored), keyring)
    except SecretsError as error:
        raise InvalidSeedError(f"seed: its stored secrets cannot be kept, as {error}; type them all again") from None
    return replace(order, seed=seed, sealed=sealed)
