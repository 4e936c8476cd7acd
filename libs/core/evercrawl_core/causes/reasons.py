"""Says in plain words what became of a URL. A fetcher's `detail` is for programmers, and only its plain parts show."""

import re
from enum import StrEnum, auto

from evercrawl_core.contracts.codings import ENDS_EARLY
from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.web.urls import authority_of


class Fault(StrEnum):
    """What one outcome covers, where each part needs its own words."""

    CHALLENGE = auto()
    UNKNOWN_HOST = auto()
    NO_TLS = auto()
    CUT_BODY = auto()
    PROXY = auto()
    PROXY_LOGIN = auto()
    INSECURE = auto()
    BARREN = auto()
    FED = auto()


UNREADABLE_SECRETS = "the seed's secrets cannot be read"  # `doctor` looks for it
BARREN, FED = "barren", "feed"  # as details
# `detail` has its brackets, or is empty.
_REASONS: dict[str, str] = {
    Outcome.PRODUCT: "it has a product",
    Outcome.NO_PRODUCT: "no product was found on it",
    Outcome.SAME_PRODUCT: "another page of the run has the same product at the same price",
    Outcome.SITEMAP: "it is a sitemap, and was read",
    Outcome.FEED: "it is a page of the shop's feed, and was read",
    Outcome.CAPPED: "it was not requested, since pages like it had stopped bringing new products",
    Outcome.EXCLUDED: "it leads to a page that is left out{detail}",
    Outcome.NOT_HTML: "it is not a web page{detail}",
    Outcome.NOT_FOUND: "{host} has no such page{detail}",
    Outcome.DUPLICATE: "a redirect had already led to it",
    Outcome.OFF_SITE: "it {bare_detail}, which is another site",
    Outcome.ROBOTS_DENIED: "the shop's robots.txt forbids this page, so it was not requested",
    Outcome.ADDRESS_REFUSED: "it leads to a private network, which is not allowed{detail}",
    Outcome.HTTP_ERROR: "{host} did not give the page{detail}",
    Outcome.BLOCKED: "{host} refused the request{detail}",
    Outcome.LOGIN_REQUIRED: "a login is required{detail}",
    Outcome.THROTTLED: "{host} asks for fewer requests{detail}",
    Outcome.SERVER_ERROR: "{host} answered with an error{detail}",
    Outcome.TIMEOUT: "{host} did not answer in time",
    Outcome.TOO_SLOW: "{host} sent the page too slowly",
    Outcome.NETWORK_ERROR: "the connection to {host} broke",
    Outcome.UNREACHABLE: "could not connect to {host}",
    Outcome.TLS_ERROR: "the certificate is not trusted{detail}",
    Outcome.ROBOTS_UNAVAILABLE: "could not read the robots.txt of {host}{detail}, and nothing is fetched without it",
    Outcome.REDIRECT_LOOP: "it redirects without end",
    Outcome.TOO_LARGE: "it is too large to read{detail}",
    Outcome.BAD_ENCODING: "it arrived damaged{detail}",
    Outcome.BAD_SITEMAP: "the sitemap cannot be read{detail}",
    Outcome.BROWSER_ERROR: "the browser could not load it{detail}",
    Outcome.SECRETS_UNREADABLE: UNREADABLE_SECRETS + ", so nothing was sent{detail}",
    Outcome.DEAD_LETTER: "it could not be read, and was set aside",
    Outcome.UNJUDGED: "it was fetched, but the run stopped before it was read",
    Outcome.SKIPPED: "the run stopped before it got there",
    Fault.CHALLENGE: "{host} refused the request{detail}, and asks whether its visitor is a robot",
    Fault.UNKNOWN_HOST: "could not find the host {host}",
    Fault.NO_TLS: "could not make a secure connection to {host}",
    Fault.CUT_BODY: "{host} sent only a part of it{detail}",
    Fault.PROXY: "could not connect through the proxy {host}",
    Fault.PROXY_LOGIN: "the proxy {host} refuses the user name or password",
    Fault.BARREN: "it was not requested in this run, since it has never led to a product",
    Fault.FED: "the shop's feed gave its product, so it was not requested",
    Fault.INSECURE: "it was not requested, since the seed's secrets would go over a connection that is not encrypted",
}
_FAULTS = [  # the first that fits
    (Outcome.BLOCKED, re.compile("a challenge page"), Fault.CHALLENGE),
    (Outcome.UNREACHABLE, re.compile(r"the proxy (\S+): it refuses the user"), Fault.PROXY_LOGIN),
    (Outcome.UNREACHABLE, re.compile(r"the proxy (\S+): "), Fault.PROXY),
    (Outcome.UNREACHABLE, re.compile(r"(\S+) does not resolve"), Fault.UNKNOWN_HOST),
    (Outcome.UNREACHABLE, re.compile(r"connect to (\S+): .*SSL"), Fault.NO_TLS),
    (Outcome.UNREACHABLE, re.compile(r"connect to (\S+): "), Outcome.UNREACHABLE),
    (Outcome.NETWORK_ERROR, re.compile(ENDS_EARLY), Fault.CUT_BODY),
    (Outcome.TLS_ERROR, re.compile("without TLS"), Fault.INSECURE),
    (Outcome.SKIPPED, re.compile(BARREN), Fault.BARREN),
    (Outcome.PRODUCT, re.compile(FED), Fault.FED),
]
_PLAIN_PART = {
    Outcome.TLS_ERROR: re.compile(r"certificate verify failed: (.+?)\.?(?: \(_ssl\.c:\d+\))?$"),
    Outcome.ROBOTS_UNAVAILABLE: re.compile(r"(HTTP \d+|no whole answer.*)"),
    Outcome.ADDRESS_REFUSED: re.compile(r"(\S+) is not a public"),
}
_JARGON = re.compile(r"^robots\.txt: |\[Errno -?\d+\] |^(?:\w+\.\w+|\w*Error): ")


def reason_of(url: str, outcome: str, detail: str | None = None) -> str:
    """A clause, with no capital and no full stop."""
    kind, host = kind_of_failure(outcome, detail)
    detail = _JARGON.sub("", detail or "")
    if outcome in _PLAIN_PART:
        detail = found[1] if (found := _PLAIN_PART[Outcome(outcome)].search(detail)) else ""
    if outcome == Outcome.DUPLICATE and detail:
        return detail
    words = _REASONS.get(kind, "a later release of evercrawl gave it an outcome that this one does not know")
    return words.format(
        host=host or authority_of(url), detail=detail and f" ({detail})", bare_detail=detail or "redirects elsewhere"
    )


def kind_of_failure(outcome: str, detail: str | None) -> tuple[str, str | None]:
    """An outcome or a `Fault`, and the host to blame if the detail names one: a proxy, or a redirect's target."""
    for own, pattern, kind in _FAULTS if detail else ():
        if outcome == own and (found := pattern.search(detail or "")):
            return kind, found[1] if pattern.groups else None
    return outcome, None


def as_sentence(clause: str) -> str:
    """A host's name or a URL keeps its small letter."""
    return f"{clause[0].upper()}{clause[1:]}." if clause.partition(" ")[0].isalpha() else f"{clause}."
