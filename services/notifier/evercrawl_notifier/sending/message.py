"""What is sent, where to, and how that fails."""

import os
import socket
import ssl
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Message:
    id: str
    bodies: list[str]  # a webhook's JSON, or a text in several lengths, the longest first
    title: str = ""
    until: str = ""  # the cursor up to which it covers the log
    count: int = 0  # of changes
    reached: list[str] = field(default_factory=list)  # digests of the recipients that have it, while others fail


@dataclass(frozen=True)
class Target:
    url: str = field(repr=False)
    secret: str | None = field(repr=False)
    is_trusted: bool


class SendError(Exception):
    """The cause is in our own words. Those of a library or a receiver could repeat a secret."""

    def __init__(self, cause: str, retry_after: float | None = None, *, is_too_large: bool = False) -> None:
        super().__init__(cause)
        self.retry_after = retry_after
        self.is_too_large = is_too_large
        self.is_final = cause.startswith("the mail server answered 55")  # no such mailbox, or it is closed or full


def network_cause(error: BaseException) -> str:
    """By the innermost error, which says it best."""
    cause = "the connection broke off"
    inner: BaseException | None = error
    while inner:
        if isinstance(inner, ssl.SSLCertVerificationError):
            return "its TLS certificate is not trusted"
        if isinstance(inner, ssl.SSLError) and inner.errno == ssl.SSL_ERROR_SSL:
            return "the TLS handshake failed"
        if isinstance(inner, socket.gaierror):
            return "its host name does not resolve"
        if isinstance(inner, TimeoutError):
            cause = "no answer in time"
        elif isinstance(inner, OSError) and inner.errno and not isinstance(inner, ssl.SSLError):
            cause = os.strerror(inner.errno).lower()
        inner = inner.__cause__ or inner.__context__
    return cause
