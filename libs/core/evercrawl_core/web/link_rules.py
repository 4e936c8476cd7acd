"""Why a link is not worth a request. These depend on the linking page, so they run before anything is marked."""

import re
from functools import lru_cache

from evercrawl_core.contracts.packing import unpack
from evercrawl_core.contracts.records.links import Discovery
from evercrawl_core.web.action_urls import is_action
from evercrawl_core.web.patterns import why_excluded
from evercrawl_core.web.robots import RobotsRules
from evercrawl_core.web.urls import host_of, origin_of

_FILE = re.compile(
    r"\.(jpe?g|png|gif|webp|avif|svg|ico|bmp|tiff?|css|js|woff2?|ttf|eot|otf|mp[34]|webm|mov|avi|wav|ogg"
    r"|pdf|zip|rar|7z|gz|exe|dmg|apk|docx?|xlsx?|pptx?)$",
    re.IGNORECASE,
)


def reason_to_drop(link: str, discovery: Discovery) -> str | None:
    if host_of(link) not in discovery.scope:
        return "off_site"
    if _FILE.search(link.partition("?")[0][-8:]):
        return "file"
    if is_action(link):
        return "action"
    if excluded := why_excluded(discovery.link_rules, link):
        return excluded
    if discovery.robots and origin_of(link) == discovery.origin and not _rules(discovery.robots).allows(link):
        return "robots_denied"
    return None


@lru_cache(maxsize=2000)
def _rules(packed: bytes) -> RobotsRules:
    return RobotsRules(unpack(packed))
