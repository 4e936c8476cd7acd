"""One signed POST, to the very address that the guard has checked. It follows no redirect, and reads no body."""

import asyncio
import base64
import ssl
import time
from collections.abc import Sequence
from email.utils import parsedate_to_datetime
from functools import cache
from urllib.parse import unquote_to_bytes

import httpx

from evercrawl_core.notify.signing import signed_headers
from evercrawl_core.runtime.settings import Network
from evercrawl_core.runtime.tls import accepting_any_form
from evercrawl_core.web.address_guard import AddressError, AddressGuard
from evercrawl_notifier.sending.message import Message, SendError, Target, network_cause

POST_SECONDS, CONNECT_SECONDS = 20, 5
_NO_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # trusts nothing, and so loads no certificates


async def post(target: Target, message: Message, networks: Sequence[Network]) -> None:
    """Raises SendError."""
    try:
        async with asyncio.timeout(POST_SECONDS):
            response = await _exchange(target, message, networks)
    except TimeoutError:
        raise SendError(f"no answer within {POST_SECONDS} s") from None
    except AddressError as error:
        raise SendError(str(error)) from None
    except httpx.InvalidURL:
        raise SendError("its URL cannot be requested") from None
    except (httpx.HTTPError, OSError) as error:
        raise SendError(network_cause(error)) from None
    if not response.is_success:
        status = response.status_code
        cause = f"it answered HTTP {status}" + ", a redirect, which is not followed" * response.is_redirect
        retry_after = _seconds_in(response.headers.get("retry-after", ""))
        raise SendError(cause, retry_after, is_too_large=status == httpx.codes.REQUEST_ENTITY_TOO_LARGE)


async def _exchange(target: Target, message: Message, networks: Sequence[Network]) -> httpx.Response:
    url, body = httpx.URL(target.url), message.bodies[0].encode()
    host = url.raw_host.decode()
    *others, last = await AddressGuard(networks, [host] if target.is_trusted else ()).addresses_of(host)
    assert target.secret
    headers = {"host": url.netloc.decode(), "content-type": "application/json", "user-agent": "evercrawl"}
    headers |= signed_headers(target.secret, message.id, time.time(), body)
    if url.userinfo:
        user, _, password = url.userinfo.partition(b":")
        headers["authorization"] = f"Basic {base64.b64encode(unquote_to_bytes(user + b':' + password)).decode()}"
    extensions = {"sni_hostname": host.rstrip("."), "timeout": {"connect": CONNECT_SECONDS}}

    async def post_to(address: str) -> httpx.Response:
        # A bare transport knows nothing of the environment's proxies.
        async with httpx.AsyncHTTPTransport(verify=_tls_context() if url.scheme == "https" else _NO_TLS) as transport:
            direct = url.copy_with(host=address, userinfo=b"")
            request = httpx.Request("POST", direct, headers=headers, content=body, extensions=extensions)
            response = await transport.handle_async_request(request)
            await response.aclose()
            return response

    for address in others:
        try:
            return await post_to(address)
        except (httpx.ConnectError, httpx.ConnectTimeout):
            continue
    return await post_to(last)


@cache
def _tls_context() -> ssl.SSLContext:
    return accepting_any_form(httpx.create_ssl_context())


def _seconds_in(retry_after: str) -> float | None:
    try:
        if retry_after.strip().isdecimal():
            return float(retry_after)
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    except (ValueError, OverflowError):
        return None
