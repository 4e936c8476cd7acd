"""Nothing here opens a connection."""

import asyncio
from ipaddress import ip_address, ip_network

import pytest

from evercrawl_core.web.address_guard import AddressError, AddressGuard

PRIVATE = [
    "127.0.0.1",
    "10.0.0.1",
    "169.254.169.254",
    "100.64.0.1",
    "0.0.0.0",
    "224.0.0.1",
    "::1",
    "fd00::1",
    "fe80::1",
]
WRAPPED = ["::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::"]


@pytest.mark.parametrize("address", PRIVATE + WRAPPED)
def test_private_addresses_are_refused(address):
    assert not AddressGuard().allows(ip_address(address))


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800:220:1::1", "10.0.0.1", *WRAPPED])
def test_public_addresses_and_named_networks_are_allowed(address):
    assert AddressGuard([ip_network("10.0.0.0/8")]).allows(ip_address(address))


def test_a_name_is_judged_by_what_it_resolves_to_unless_it_was_typed():
    with pytest.raises(AddressError, match="not a public address"):
        asyncio.run(AddressGuard().addresses_of("localhost"))
    assert "127.0.0.1" in asyncio.run(AddressGuard(hostnames={"localhost"}).addresses_of("localhost"))
