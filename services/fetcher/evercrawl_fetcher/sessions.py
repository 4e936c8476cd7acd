"""How a run presents itself: its seed's headers, cookies and proxies, and the cookies that the shop has set."""

import re
import time
from collections.abc import Callable

import httpx

from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.records.requests import Request, UrlKind
from evercrawl_core.web.urls import authority_of, host_of, hostname_of, is_within, origin_of, site_of
from evercrawl_fetcher.failure import FetchError
from evercrawl_fetcher.http_messages import HttpRequest, HttpResponse

MAX_COOKIES = 50
MAX_COOKIE_BYTES = 4096
JAR_SECONDS = 3600
# One link that switches such a cookie would change every later price of the run.
_SETS_THE_MARKET = re.compile(
    r"curr|moeda|devise|lang|locale|countr|regi[oa]|store|market|zip|post(al)?_?code|cep|vat|tax", re.I
)


class Session:
    """For one request, with its redirects."""

    def __init__(self, request: Request, jar: httpx.Cookies, domains: list[str] | None) -> None:
        self._request = request
        self._domains = domains  # of a named secret
        self._jar = jar
        self._own = httpx.Cookies()

    def secured(self, url: str) -> str:
        """An old `http://` link is requested over TLS. A page that may not get the secrets would show other prices."""
        request, is_plain = self._request, self._is_too_plain(url)
        if is_plain and host_of(url) in request.scope and authority_of(url).strip("[]") == hostname_of(url):
            url, is_plain = f"https:{url.removeprefix('http:')}", False
        if request.kind in (UrlKind.PAGE, UrlKind.SEED) and is_plain:
            raise FetchError(Outcome.TLS_ERROR, f"{origin_of(url)} would get an https seed's secrets without TLS")
        if request.kind in (UrlKind.PAGE, UrlKind.SEED) and request.access.secret and not self._gets_secrets(url):
            words = f"the secret '{request.access.secret}' does not list the site {hostname_of(url)}"
            raise FetchError(Outcome.SECRETS_UNREADABLE, words)
        return url

    def call(self, url: str, limit_for: Callable[[httpx.Response], int], **more: str) -> HttpRequest:
        access, headers = self._request.access, dict(more)
        if access.language:
            headers["accept-language"] = access.language
        if self._gets_secrets(url):
            headers |= {name.lower(): value for name, value in access.headers.items()}
        if cookies := self.cookies_for(url):
            headers["cookie"] = "; ".join(f"{name}={value}" for name, value in cookies.items())
        return HttpRequest(url, limit_for, headers, access.proxies)

    def cookies_for(self, url: str) -> dict[str, str]:
        cookies: dict[str, str] = {}
        for jar in filter(None, (self._jar, self._own)):
            probe = httpx.Request("GET", url)
            jar.set_cookie_header(probe)
            cookies |= parse_cookies(probe.headers.get("cookie", ""))
        seeds = self._request.access.cookies
        return cookies | seeds if seeds and self._gets_secrets(url) else cookies

    def remember(self, url: str, answer: HttpResponse) -> None:
        lines = answer.headers.get_list("set-cookie")[:MAX_COOKIES]
        for line in (line for line in lines if len(line) <= MAX_COOKIE_BYTES and line.isascii()):
            is_local = self._request.kind != UrlKind.SEED and _SETS_THE_MARKET.search(line.partition("=")[0])
            jar = self._own if is_local else self._jar
            jar.extract_cookies(httpx.Response(200, headers={"set-cookie": line}, request=httpx.Request("GET", url)))
        for cookie in list(self._jar.jar)[MAX_COOKIES:] if lines else ():
            self._jar.jar.clear(cookie.domain, cookie.path, cookie.name)

    def _gets_secrets(self, url: str) -> bool:
        if site_of(url) != self._request.site or self._is_too_plain(url):
            return False
        return self._domains is None or is_within(url, self._domains)

    def _is_too_plain(self, url: str) -> bool:
        return self._request.access.needs_tls and url.startswith("http:")


class Sessions:
    def __init__(self) -> None:
        self._jars: dict[str, tuple[httpx.Cookies, float]] = {}  # by run

    def of(self, request: Request, domains: list[str] | None) -> Session:
        run_id = request.ticket.run_id
        jar = self._jars[run_id][0] if run_id in self._jars else httpx.Cookies()
        self._jars[run_id] = (jar, time.monotonic())
        return Session(request, jar, domains)

    def forget_old(self) -> None:
        self._jars = {run: entry for run, entry in self._jars.items() if time.monotonic() - entry[1] < JAR_SECONDS}


def parse_cookies(header: str) -> dict[str, str]:
    return {
        name.strip(): value for name, _, value in (part.partition("=") for part in header.split(";")) if name.strip()
    }
