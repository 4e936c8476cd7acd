"""Certificates are verified in the same way on every Python."""

import ssl
from pathlib import Path

# Python 3.13 adds this flag, which refuses sound authorities over their form, such as one with no key usage.
# Browsers, Java and Kafka's client accept those. The chain, the dates and the name are checked without it too.
STRICT_FORM = ssl.VERIFY_X509_STRICT


def accepting_any_form(context: ssl.SSLContext) -> ssl.SSLContext:
    context.verify_flags &= ~STRICT_FORM
    return context


def trusting(authorities: Path | None) -> ssl.SSLContext:
    """With None, it trusts the system's."""
    return accepting_any_form(ssl.create_default_context(cafile=authorities))
