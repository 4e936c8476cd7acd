"""Says in a plain sentence why a URL gave no page, and what to try."""

import re

from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.web.urls import authority_of, hostname_of

_SENTENCES = {
    Outcome.NOT_FOUND: "{host} has no such page ({detail}). Check the address.",
    Outcome.BLOCKED: "{host} refused the request ({detail}).",
    Outcome.THROTTLED: "{host} asks for fewer requests ({detail}). Try again later, or at a lower rate.",
    Outcome.LOGIN_REQUIRED: "{host} wants a login ({detail}). Give the seed the cookies of a session that has one.",
    Outcome.ROBOTS_DENIED: "The shop's robots.txt forbids this page, so it was not requested.",
    Outcome.ROBOTS_UNAVAILABLE: "Could not read the robots.txt of {host} ({detail}). Nothing is fetched without it.",
    Outcome.SERVER_ERROR: "{host} answered with an error ({detail}). Try again later.",
    Outcome.TIMEOUT: "{host} did not answer in time. Try again later.",
    Outcome.OFF_SITE: "It {detail}, which is another site. Use that address instead.",
}
_CERTIFICATE_FAULT = re.compile(r"certificate verify failed: (.+?)\.?(?: \(_ssl\.c:\d+\))?$")


def in_plain_words(url: str, outcome: str, detail: str | None) -> str | None:
    """None for a rare failure, which its own detail describes best."""
    host, detail = authority_of(url), (detail or outcome).removeprefix("robots.txt: ")
    if outcome == Outcome.UNREACHABLE:
        return _why_unreachable(url, detail)
    if outcome == Outcome.TLS_ERROR:
        fault = found[1] if (found := _CERTIFICATE_FAULT.search(detail)) else detail
        return f"The certificate is not trusted ({fault}). For an authority of your own, set SSL_CERT_FILE."
    sentence = _SENTENCES.get(Outcome(outcome))
    return sentence and sentence.format(host=host, detail=detail)


def _why_unreachable(url: str, detail: str) -> str | None:
    """None where the fault is with a proxy or a redirect's target, and not with the URL's own host."""
    if detail.startswith(f"{hostname_of(url)} does not resolve"):
        return f"Could not find the host {hostname_of(url)}. Check the address."
    if detail.startswith(f"cannot connect to {authority_of(url)}: "):
        other_scheme = "http" if url.startswith("https:") else "https"
        return f"Could not connect to {authority_of(url)}. Check the address, or try {other_scheme}://."
    return None
