"""Lets in the holders of the tokens, and no page of another origin."""

import hmac

from pydantic import SecretStr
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
    def __init__(self, app: ASGIApp, token: SecretStr | None, read_token: SecretStr | None) -> None:
        self._app = app
        self._token = token
        self._read_token = read_token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        objection = self._objection(scope) if scope["path"].startswith("/api") else None
        await (objection or self._app)(scope, receive, send_guarded)

    def _objection(self, scope: Scope) -> Answer | None:
        headers = Headers(scope=scope)
        host, may_write = headers.get("host", ""), self._token is None or _bears(headers, self._token)
        scope["state"] = {"has_token": self._token is not None, "may_write": may_write}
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
        if not (may_write or _bears(headers, self._read_token)):
            answer = refusal(401, "Authorization", "must be Bearer and the token of EVERCRAWL_API_TOKEN")
            answer.headers["www-authenticate"] = "Bearer"
            return answer
        if not may_write and scope["method"] != "GET":
            return refusal(403, "Authorization", "this token may only read")
        return None


def _bears(headers: Headers, token: SecretStr | None) -> bool:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    if token is None or scheme.lower() != "bearer":
        return False
    return hmac.compare_digest(given.strip().encode(), token.get_secret_value().encode())
