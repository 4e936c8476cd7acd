"""What to do about a failure. It names settings and not flags, since the console shows it too."""

from collections.abc import Mapping
from typing import Any

from evercrawl_core.causes.reasons import Fault, as_sentence, kind_of_failure, reason_of
from evercrawl_core.contracts.outcomes import Outcome

_REFUSED = "Try a lower rate, or ask the shop to let evercrawl in."
_LATER = "Try again later."
_LOGIN = "Log in with your browser, and copy its cookies into the shop's settings."
_ROBOTS = "evercrawl obeys robots.txt. Ask the shop to allow it there."
_ADDRESS = "Check the address."
_FOR_A_FAILURE: dict[str, str] = {
    Outcome.NOT_FOUND: _ADDRESS,
    Outcome.NOT_HTML: "Give the address of a page of the shop, or of its sitemap.",
    Outcome.OFF_SITE: "Use that address instead.",
    Outcome.EXCLUDED: "Check the address, and the patterns that the shop's settings deny.",
    Outcome.ROBOTS_DENIED: _ROBOTS,
    Outcome.ADDRESS_REFUSED: "If that network is yours, whoever runs evercrawl can add it to EVERCRAWL_ALLOW_NETWORKS.",
    Outcome.HTTP_ERROR: f"If the page opens in your browser, a firewall may be refusing evercrawl. {_REFUSED}",
    Outcome.BLOCKED: _REFUSED,
    Outcome.LOGIN_REQUIRED: _LOGIN,
    Outcome.THROTTLED: "evercrawl waits as long as the shop asks. If this keeps happening, lower the rate.",
    Outcome.SERVER_ERROR: _LATER,
    Outcome.TIMEOUT: _LATER,
    Outcome.TOO_SLOW: _LATER,
    Outcome.NETWORK_ERROR: _LATER,
    Outcome.ROBOTS_UNAVAILABLE: _LATER,
    Outcome.BROWSER_ERROR: _LATER,
    Outcome.UNREACHABLE: "Check the address, or try {other_scheme}://.",
    Outcome.TLS_ERROR: "Check the address. For an authority of your own, whoever runs evercrawl can set SSL_CERT_FILE.",
    Outcome.REDIRECT_LOOP: "Check that the page opens in your browser. It may need cookies in the shop's settings.",
    Outcome.SECRETS_UNREADABLE: "Check the secret in the shop's settings, or enter its cookies and headers again.",
    Fault.CHALLENGE: f"evercrawl does not get round such a check. {_REFUSED}",
    Fault.UNKNOWN_HOST: _ADDRESS,
    Fault.NO_TLS: "Check the address, or try http://.",
    Fault.CUT_BODY: _LATER,
    Fault.PROXY: "Check the proxies in the shop's settings.",
    Fault.PROXY_LOGIN: "Enter the proxy again in the shop's settings, with its user name and password.",
}
ALREADY_RENDERED = "Rendering is on. Check that its patterns in the shop's settings match these pages."
FOR_A_CAUSE = {  # the most telling first
    "moved": "Use the shop's new address instead.",
    "login_required": _LOGIN,
    "blocked": _REFUSED,
    "http_errors": _FOR_A_FAILURE[Outcome.HTTP_ERROR],
    "robots_txt": _ROBOTS,
    "needs_browser": "Turn on rendering in the shop's settings, so that a browser loads these pages.",
    "excluded": "Check the patterns that the shop's settings allow and deny.",
    "errors": "The run's URLs say why each one failed.",
    "budget_spent": "To crawl more, raise the limit on pages or on time in the shop's settings.",
    "rule_missed": "The shop may have changed its design. Try a new rule on one of its products.",
    "products_gone": "Check whether the shop still sells them, or has given them new addresses.",
    "no_products": "Start from a page that links to products. If the prices are not recognised, add a rule for them.",
}


def advice_on(url: str, outcome: str, detail: str | None = None) -> str | None:
    """For one URL. None where nothing can be done."""
    advice = _FOR_A_FAILURE.get(kind_of_failure(outcome, detail)[0])
    return advice and advice.format(other_scheme="http" if url.startswith("https:") else "https")


def advice_of(run: Mapping[str, Any]) -> str | None:
    """For a stored run. Format 1 stored no advice, so its runs get that of their causes."""
    if "advice" in run:
        return run["advice"] or None
    return next((advice for cause, advice in FOR_A_CAUSE.items() if cause in run["causes"]), None)


def with_advice(reason: str, advice: str | None) -> str:
    return f"{as_sentence(reason)} {advice}" if advice else reason


def reason_and_advice(url: str, outcome: str, detail: str | None) -> str:
    return " ".join(filter(None, (as_sentence(reason_of(url, outcome, detail)), advice_on(url, outcome, detail))))
