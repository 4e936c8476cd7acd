"""A feed may link each variant, where the shop has one page for them all."""

import re

from evercrawl_core.web.urls import name_of

_IDS = frozenset({"variant", "variation", "variation_id", "variantid", "skuid", "idsku"})
MAX_VARIANTS_A_PATH = 20  # on average
_SCRIPT = re.compile(r"\.(?:php|aspx?|jsp|cfm|cgi)\?")
_MAY_MATTER = re.compile(
    r"\w*(?:product|item|sku|article|seller|offer)\w*|p|p?id|sc|size|colou?r"
    r"|lang(?:uage)?|locale|country|region|cur(?:rency)?|(?:___)?store"
)


def without_its_variant(link: str) -> tuple[str, str | None]:
    """The product's page, and the id of the variant if the link has one."""
    address, _, query = link.partition("#")[0].partition("?")
    kept, ids = [], []
    for parameter in filter(None, query.split("&")):
        name = name_of(parameter).lower()
        if name in _IDS:
            ids.append(parameter.partition("=")[2])
        elif not name.startswith(("attribute_", "utm_")):
            kept.append(parameter)
    return "?".join(filter(None, (address, "&".join(kept)))), "&".join(ids) or None


def without_tracking(links: list[str]) -> list[str]:
    """Feed tools add parameters of any name. Where the paths tell the products apart, few others can matter."""
    paths = {link.partition("?")[0] for link in links}
    if len(paths) < 2 or len(paths) * MAX_VARIANTS_A_PATH < len(links):
        return links
    return [link if _SCRIPT.search(link) else _only_what_may_matter(link) for link in links]


def _only_what_may_matter(link: str) -> str:
    address, _, query = link.partition("?")
    kept = [one for one in query.split("&") if _MAY_MATTER.fullmatch(name_of(one).lower())]
    return "?".join(filter(None, (address, "&".join(kept))))
