"""A destination is a URL, and any part of it may be a secret. So no message here repeats it."""

import re

from evercrawl_core.seeds.typed_text import invisible_in, trimmed
from evercrawl_core.web.urls import absolute_url

MAX_LENGTH = 4000
# Apprise's services that act on the machine that sends, or that cannot work without one of its files.
_LOCAL = frozenset("blink1 dbus fcm file gio glib gnome kde macosx qt swiftdialog syslog vapid windows".split())
# In the URLs of Apprise's other services, what stands in the host's place is often a token.
_WITH_A_HOST = frozenset("http https mailto mailtos json jsons form forms xml xmls".split())
_PARTS = re.compile(r"(?P<scheme>[A-Za-z0-9]{1,32})://(?:[^/?#]*@)?(?P<host>[^/?#]*)(?P<rest>.*)")
_HOST = re.compile(r"(?:[\w.-]+|\[[0-9a-fA-F:.]+\])(?::\d{1,5})?")


def clean_destination(text: str) -> str:
    """Raises ValueError, with the cause. Whether Apprise can read a URL is for the notifier to find out."""
    url = trimmed(text)
    if len(url) > MAX_LENGTH:
        raise ValueError(f"is too long; the limit is {MAX_LENGTH} characters")
    if invisible_in(url) or not url.isprintable():
        raise ValueError("holds an invisible character; type it again")
    if not (parts := _PARTS.fullmatch(url)):
        raise ValueError("must be a URL, such as https://example.com/hook or mailtos://user:password@example.com")
    if re.search(r"[ ,;][A-Za-z0-9]+://", url):
        raise ValueError("holds several URLs; give each on its own")
    if (scheme := parts["scheme"].lower()) in _LOCAL:
        raise ValueError(f"cannot be {scheme}://, which uses the desktop or the files of the machine that sends")
    try:
        return absolute_url(url) if is_webhook(url) else scheme + url[len(scheme) :]
    except ValueError:
        raise ValueError("is not a URL; in a password, write / as %2F, ? as %3F and # as %23") from None


def is_webhook(url: str) -> bool:
    return url.lower().startswith(("http://", "https://"))


def shown_destination(url: str) -> str:
    """Its scheme, and its host where that is surely no secret."""
    parts = _PARTS.fullmatch(url)
    assert parts
    # A password with a bare slash in it would pass for the host.
    may_be_a_password = "@" in re.sub(r"[?&]\w+=[^&]*", "", parts["rest"])
    if parts["scheme"] not in _WITH_A_HOST or may_be_a_password or not _HOST.fullmatch(parts["host"]):
        return f"{parts['scheme']}://***"
    return f"{parts['scheme']}://{parts['host']}{'/***' if parts['rest'].strip('/') else ''}"
