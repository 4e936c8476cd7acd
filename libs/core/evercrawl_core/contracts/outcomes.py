"""What can become of a request, and what each outcome means for its run. docs/reference/runs.md explains them."""

from enum import StrEnum, auto


class Outcome(StrEnum):
    UNKNOWN = auto()  # only how an outcome from a later release reads
    FETCHED = auto()  # not final: the verdict makes it `product` or `no_product`
    NOT_NOW = auto()  # not final: handed back untried
    MORE_LINKS = auto()  # not final: a part of the links, sent ahead of a report that has very many
    PRODUCT = auto()
    NO_PRODUCT = auto()
    SAME_PRODUCT = auto()
    SITEMAP = auto()
    CAPPED = auto()
    EXCLUDED = auto()
    NOT_HTML = auto()
    NOT_FOUND = auto()
    DUPLICATE = auto()
    OFF_SITE = auto()
    ROBOTS_DENIED = auto()
    ADDRESS_REFUSED = auto()
    HTTP_ERROR = auto()
    BLOCKED = auto()
    LOGIN_REQUIRED = auto()
    THROTTLED = auto()
    SERVER_ERROR = auto()
    TIMEOUT = auto()
    TOO_SLOW = auto()
    NETWORK_ERROR = auto()
    UNREACHABLE = auto()
    TLS_ERROR = auto()
    ROBOTS_UNAVAILABLE = auto()
    REDIRECT_LOOP = auto()
    TOO_LARGE = auto()
    BAD_ENCODING = auto()
    BAD_SITEMAP = auto()
    BROWSER_ERROR = auto()
    SECRETS_UNREADABLE = auto()
    DEAD_LETTER = auto()
    UNJUDGED = auto()
    SKIPPED = auto()
    FEED = auto()


PAGES = frozenset({Outcome.PRODUCT, Outcome.NO_PRODUCT, Outcome.SAME_PRODUCT})
# These speak of the host, not of the URL: the whole host is held for a while.
HOST_SETBACKS = frozenset({Outcome.THROTTLED, Outcome.UNREACHABLE, Outcome.ROBOTS_UNAVAILABLE})
HOST_ERRORS = frozenset({Outcome.SERVER_ERROR, Outcome.TIMEOUT, Outcome.TOO_SLOW, Outcome.NETWORK_ERROR})
RETRIED = HOST_SETBACKS | HOST_ERRORS | {Outcome.BROWSER_ERROR, Outcome.SECRETS_UNREADABLE}
REFUSALS = frozenset({Outcome.BLOCKED, Outcome.LOGIN_REQUIRED, Outcome.THROTTLED, Outcome.ROBOTS_DENIED})
# These cost no request, so they spend no budget.
FREE = frozenset({Outcome.DUPLICATE, Outcome.ROBOTS_DENIED, Outcome.ADDRESS_REFUSED, Outcome.SECRETS_UNREADABLE})
# Any other outcome may hide a product, and keeps its run from being complete.
HARMLESS = PAGES | {
    Outcome.SITEMAP,
    Outcome.FEED,
    Outcome.CAPPED,
    Outcome.EXCLUDED,
    Outcome.NOT_HTML,
    Outcome.NOT_FOUND,
    Outcome.DUPLICATE,
    Outcome.OFF_SITE,
    Outcome.ROBOTS_DENIED,
    Outcome.HTTP_ERROR,
}
