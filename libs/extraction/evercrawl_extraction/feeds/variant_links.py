"""A feed may link each variant, where the shop has one page for them all."""

from evercrawl_core.web.urls import name_of

_IDS = frozenset({"variant", "variation", "variation_id", "variantid", "skuid", "idsku"})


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
