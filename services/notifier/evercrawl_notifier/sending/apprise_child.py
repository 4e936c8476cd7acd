"""The process in which Apprise runs. It takes one job as JSON on its input, and answers on its output."""

import json
import logging
import re
import resource
import signal
import sys
from contextlib import redirect_stdout, suppress
from ipaddress import ip_network
from typing import Any

from apprise import Apprise, AppriseAsset, NotifyBase, NotifyFormat
from apprise.plugins import url_to_dict

from evercrawl_core.web.urls import digest
from evercrawl_notifier.sending.guarded_sockets import GuardedSockets

MAX_BYTES = 512 * 2**20  # plugins read an answer whole
_FILE_OPTIONS = {"pgp", "pgpkey", "pgppub", "pgpprv", "wkd", "keyfile", "subfile"}
_NO_FILES: dict[str, Any] = {"allow_path": [], "reject_url": "*", "pgp_autogen": False, "pem_autogen": False}
_SHARE_OF_THE_LIMIT = 0.8  # escaping makes a text longer
# What a plugin logged, and our words for it. Its own may repeat a secret.
_CAUSES = (
    (r"CERTIFICATE_VERIFY_FAILED", "its TLS certificate is not trusted"),
    (r"\berror=(\d{3})\b", r"it answered HTTP \1"),
    (r"(?:was refused: |\()([45]\d\d)(?: b|, b)['\"]", r"the mail server answered \1"),
    (r"STARTTLS extension not supported", "the mail server does not offer STARTTLS"),
    (r"AUTH extension not supported", "the mail server does not offer a login"),
    (r"\[SSL[:\]]", "the TLS handshake failed"),
    (r"timed out", "no answer in time"),
)


class _Logged(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.cause: str | None = None

    def emit(self, record: logging.LogRecord) -> None:
        for pattern, words in _CAUSES:
            if self.cause is None and (found := re.search(pattern, record.getMessage()[:2000])):
                self.cause = found.expand(words)


def _plugin_for(url: str) -> NotifyBase | str:
    """Or why there is none."""
    scheme, asset = url.partition(":")[0], AppriseAsset(app_id="evercrawl", app_desc="evercrawl", **_NO_FILES)
    with suppress(Exception):
        parsed = url_to_dict(url)  # type: ignore[no-untyped-call]
        options = {name.lower() for name in parsed.get("qsd") or ()}
        plugin = None if options & _FILE_OPTIONS else Apprise.instantiate(url, asset)
        # Some services' `template` is an id of their own, and others' a file, which the asset has just refused.
        if options & _FILE_OPTIONS or (plugin is None and "template" in options):
            return "names a template or a key in a file or at a URL, which is not allowed"
        if plugin is not None:
            return plugin if getattr(plugin, "targets", True) or not scheme.startswith("mailto") else "has no recipient"
    return f"is not a {scheme}:// URL that Apprise can use. It may lack a part, or Apprise may not know this service"


def _send(job: dict[str, Any], sockets: GuardedSockets) -> dict[str, Any]:
    reached, title = set(job["reached"]), job["title"]
    if isinstance(plugin := _plugin_for(job["url"]), str):
        return {"error": f"its URL {plugin}", "reached": sorted(reached)}
    if job["is_trusted"]:
        hosts = (getattr(plugin, name, None) for name in ("host", "smtp_host"))
        sockets.trusted_hosts.update(str(host).lower().strip("[]") for host in hosts if host)
    # While one recipient of several is refused, the others must not get the message with every retry.
    plugin.is_delivered = lambda key, per_message=False: digest(repr(key)) in reached  # type: ignore[method-assign]
    plugin.mark_delivered = lambda key, per_message=False: reached.add(digest(repr(key)))  # type: ignore[method-assign]
    room = plugin.body_maxlen * _SHARE_OF_THE_LIMIT - (0 if plugin.title_maxlen > 0 else len(title))
    body = next((one for one in job["bodies"] if len(one) <= room), job["bodies"][-1])
    logger = logging.getLogger("apprise")
    logger.addHandler(logged := _Logged())
    logger.setLevel(logging.DEBUG)
    is_sent = False
    with suppress(Exception):
        # Not through Apprise.notify, where `?optional=yes` would pass a failure off as a success.
        is_sent = plugin.notify(body=body, title=title, body_format=NotifyFormat.TEXT, overflow="truncate")
    error = None if is_sent else sockets.trouble or logged.cause or "the service did not take the message"
    return {"error": error, "reached": sorted(reached)}


def main() -> None:
    signal.alarm(int(sys.argv[1]) + 5)  # should its parent be killed
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_BYTES, MAX_BYTES))
    job = json.load(sys.stdin)
    sockets = GuardedSockets(list(map(ip_network, job.get("networks", ()))))
    sockets.install()
    with redirect_stdout(sys.stderr):
        if "check" in job:
            answer: object = [one if isinstance(one, str) else None for one in map(_plugin_for, job["check"])]
        else:
            answer = _send(job, sockets)
    print(json.dumps(answer))


if __name__ == "__main__":
    main()
