"""One HTTP exchange: what is asked, and what comes back."""

from collections.abc import Callable
from dataclasses import dataclass, field

import httpx


@dataclass(frozen=True)
class HttpRequest:
    url: str
    limit_for: Callable[[httpx.Response], int]  # how many bytes of the body to read
    headers: dict[str, str] = field(default_factory=dict)  # names in lower case
    proxies: list[str] = field(default_factory=list)
    method: str = "GET"
    content: bytes | None = None


@dataclass(frozen=True)
class HttpResponse:
    status: int
    headers: httpx.Headers
    raw: bytes  # as it came, up to just past the limit; empty where the body was not wanted
    lateness: float = 0.0  # of its request, in seconds
    # Not when it arrived: a fetcher that was frozen meanwhile would pass an old price off as the newest.
    asked_at: float = 0.0
