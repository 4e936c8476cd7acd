"""Opens the API's port, unless that would let the network in with no token."""

import socket
from importlib.util import find_spec
from ipaddress import ip_address

from evercrawl_core.errors import FatalError
from evercrawl_core.runtime.health import listen_on
from evercrawl_core.runtime.settings import Settings

DEFAULT_PORT = 8080


def api_listener(host: str, port: int, settings: Settings) -> socket.socket:
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise FatalError("The API needs an extra: install evercrawl with [api].")
    if settings.api_read_token and settings.api_token in (None, settings.api_read_token):
        raise FatalError(
            "EVERCRAWL_API_READ_TOKEN needs another token in EVERCRAWL_API_TOKEN, which may do everything."
        )
    if not settings.api_token and not is_loopback(host):
        raise FatalError(f"Others could reach the API on {host}. Set EVERCRAWL_API_TOKEN, or use --host 127.0.0.1.")
    return listen_on(host, port)


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
