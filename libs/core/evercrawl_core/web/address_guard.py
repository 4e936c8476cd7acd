"""Which addresses may be contacted. A caller connects to the very address that was checked here."""

import asyncio
import socket
from collections.abc import Collection, Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from evercrawl_core.contracts.outcomes import Outcome

RESOLVE_SECONDS = 10
# IPv6 ranges whose last 32 bits are the IPv4 address that they reach: NAT64, mapped, and compatible.
_WRAPPERS = [ip_network(text) for text in ("64:ff9b::/96", "::ffff:0:0/96", "::/96")]


class AddressError(Exception):
    """A host is refused, or does not resolve."""

    def __init__(self, outcome: Outcome, detail: str) -> None:
        super().__init__(detail)
        self.outcome = outcome


class AddressGuard:
    def __init__(self, networks: Sequence[IPv4Network | IPv6Network] = (), hostnames: Collection[str] = ()) -> None:
        """Besides public addresses, it allows `networks`, and whatever `hostnames` resolve to."""
        self._networks = networks
        self._hostnames = hostnames

    def allows(self, address: IPv4Address | IPv6Address) -> bool:
        if any(address in network for network in self._networks):
            return True
        if isinstance(address, IPv6Address):
            if any(address in wrapper for wrapper in _WRAPPERS):
                return self.allows(IPv4Address(int(address) % 2**32))
            if address.sixtofour:
                return self.allows(address.sixtofour)
            if address.is_site_local:
                return False
        return address.is_global and not address.is_multicast and not address.is_reserved

    async def addresses_of(self, hostname: str) -> list[str]:
        return self.allowed_of(hostname, await _resolve(hostname))

    def allowed_of(self, hostname: str, found: Sequence[str]) -> list[str]:
        """`found` is what the name has resolved to."""
        allowed = [text for text in found if hostname in self._hostnames or self.allows(ip_address(text))]
        if not allowed:
            detail = f"{found[0]} is not a public address; EVERCRAWL_ALLOW_NETWORKS can allow it"
            raise AddressError(Outcome.ADDRESS_REFUSED, detail)
        return allowed


async def _resolve(hostname: str) -> list[str]:
    try:
        return [str(ip_address(hostname))]
    except ValueError:
        pass
    try:
        async with asyncio.timeout(RESOLVE_SECONDS):
            entries = await asyncio.get_running_loop().getaddrinfo(hostname, 80, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        raise AddressError(Outcome.UNREACHABLE, f"{hostname} does not resolve: {str(error) or 'no answer'}") from None
    return list(dict.fromkeys(str(entry[4][0]) for entry in entries))
