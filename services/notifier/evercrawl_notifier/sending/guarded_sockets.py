"""Puts every socket of a process under the address guard, for good. Apprise's plugins open their own."""

import socket
import sys
from collections.abc import Sequence
from ipaddress import IPv4Network, IPv6Network, ip_address
from typing import Any

from evercrawl_core.web.address_guard import AddressError, AddressGuard
from evercrawl_notifier.sending.message import network_cause

_TO_AN_ADDRESS = ("socket.connect", "socket.sendto", "socket.sendmsg")
_PROGRAMS = ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn")


class GuardedSockets:
    def __init__(self, networks: Sequence[IPv4Network | IPv6Network]) -> None:
        self.trusted_hosts: set[str] = set()
        self.trouble: str | None = None  # why the last connection failed; plugins swallow that
        self._guard = AddressGuard(networks, self.trusted_hosts)
        self._checked: set[str] = set()

    def install(self) -> None:
        """The audit hook is what refuses. The wrappers resolve names, so that it sees only checked addresses."""
        resolve, connect, sendto = socket.getaddrinfo, socket.socket.connect, socket.socket.sendto

        def getaddrinfo(host: Any, *arguments: Any, **options: Any) -> list[Any]:
            try:
                entries = resolve(host, *arguments, **options)
            except OSError as error:
                self.trouble = network_cause(error)
                raise
            allowed = self._allowed(str(host), [str(entry[4][0]) for entry in entries])
            return [entry for entry in entries if entry[4][0] in allowed]

        def resolved(own: socket.socket, address: Any) -> Any:
            if not isinstance(address, tuple) or address[0] in self._checked:
                return address
            return getaddrinfo(address[0], address[1], own.family, own.type)[0][4]

        def guarded_connect(own: socket.socket, address: Any) -> None:
            checked = resolved(own, address)
            try:
                connect(own, checked)
            except OSError as error:
                self.trouble = network_cause(error)
                raise
            self.trouble = None

        def guarded_sendto(own: socket.socket, *arguments: Any) -> int:
            return sendto(own, *[*arguments[:-1], resolved(own, arguments[-1])])

        socket.getaddrinfo = getaddrinfo
        socket.socket.connect, socket.socket.sendto = guarded_connect, guarded_sendto  # type: ignore[method-assign, assignment]
        sys.addaudithook(self._audit)

    def _allowed(self, host: str, found: list[str]) -> list[str]:
        try:
            allowed = self._guard.allowed_of(host.lower().strip("[]"), found)
        except AddressError as error:
            self.trouble = str(error)
            raise PermissionError(self.trouble) from None
        self._checked.update(allowed)
        return allowed

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in _PROGRAMS:
            raise PermissionError("no program may be started")
        if event in _TO_AN_ADDRESS and (address := arguments[1]) is not None:
            host = address[0] if isinstance(address, tuple) else ""
            if host not in self._checked:
                try:
                    ip_address(host)
                except ValueError:
                    raise PermissionError("only a checked IP address may be reached") from None
                self._allowed(host, [host])
