"""Lets in the holder of the token, and no page of another origin."""

import hmac

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from evercrawl_api.answers import Answer, refusal
from evercrawl_api.listener import is_loopback

_HEADERS = {
    "content-security-policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-cache",
}


class Guard:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app = app
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        objection = self._objection(Headers(scope=scope)) if scope["path"].startswith("/api") else None
        await (objection or self._app)(scope, receive, send_guarded)

    def _objection(self, headers: Headers) -> Answer | None:
        host = headers.get("host", "")
        if site := headers.get("sec-fetch-site"):
            is_foreign = site not in ("same-origin", "none")
        else:
            is_foreign = "origin" in headers and headers["origin"].partition("://")[2] != host
        if is_foreign:
            return refusal(403, "Origin", "a page of another origin may not use this API")
        if self._token is None:
            # Anyone can point a name of their own at loopback, and so become its origin.
            name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
            return None if is_loopback(name) else refusal(403, "Host", "must be loopback, as no token is set")
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not hmac.compare_digest(given.strip().encode(), self._token.encode()):
            answer = refusal(401, "Authorization", "must be Bearer and the token of EVERCRAWL_API_TOKEN")
            answer.headers["www-authenticate"] = "Bearer"
            return answer
        return None
