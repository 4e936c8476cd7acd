"""What all of a process's hosts share."""

from collections.abc import Collection
from dataclasses import dataclass, field

from evercrawl_core.settings import Settings
from evercrawl_fetcher.address_guard import AddressGuard
from evercrawl_fetcher.address_pace import AddressPace
from evercrawl_fetcher.body import BodyReader
from evercrawl_fetcher.capacity import Capacity
from evercrawl_fetcher.connections import user_agent


@dataclass(frozen=True)
class Equipment:
    guard: AddressGuard
    agent: str
    address_pace: AddressPace
    capacity: Capacity = field(default_factory=Capacity)
    bodies: BodyReader = field(default_factory=BodyReader)

    @classmethod
    def of(
        cls, settings: Settings, typed_hostnames: Collection[str] = (), capacity: Capacity | None = None
    ) -> "Equipment":
        guard = AddressGuard(settings.allow_networks, typed_hostnames)
        return cls(guard, user_agent(settings.user_agent), AddressPace(settings.address_rate), capacity or Capacity())
