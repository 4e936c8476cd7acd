"""What all of a process's hosts share."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from evercrawl_core.runtime.capacity import Capacity
from evercrawl_core.runtime.settings import Settings
from evercrawl_core.seeds.encryption import Keyring
from evercrawl_core.web.address_guard import AddressGuard
from evercrawl_fetcher.address_pace import AddressPace
from evercrawl_fetcher.body import BodyReader
from evercrawl_fetcher.connections import user_agent
from evercrawl_fetcher.named_secrets import NamedSecrets

OPEN_FETCHES = 1000
MIN_TO_RESERVE = 100


@dataclass(frozen=True)
class Dependencies:
    guard: AddressGuard
    agent: str
    address_pace: AddressPace
    capacity: Capacity
    keyring: Keyring
    named_secrets: NamedSecrets
    bodies: BodyReader = field(default_factory=BodyReader)

    @classmethod
    def of(
        cls,
        settings: Settings,
        typed_hostnames: Collection[str] = (),
        live_limit: Callable[[], float | None] = lambda: None,
    ) -> "Dependencies":
        guard = AddressGuard(settings.allow_networks, typed_hostnames)
        return cls(
            guard,
            user_agent(settings.user_agent),
            AddressPace(settings.address_rate),
            Capacity(OPEN_FETCHES, live_limit),
            Keyring(settings.key_file),
            NamedSecrets(settings.secrets_file),
        )

    def is_crowded(self) -> bool:
        """Whether connections are running short. Each host then gets only a few."""
        return self.capacity.limit >= MIN_TO_RESERVE and self.capacity.open >= self.capacity.limit / 2
