from collections.abc import Mapping

from evercrawl_core.records import Hints, Offer


def extract(
    html: bytes | str, url: str, *, rules: Mapping[str, str] | None = None, currency: str | None = None
) -> list[Offer]:
    """The offers on a page, with the selected or default one first; `[]` where nothing is on offer. Does no I/O.

    `rules` and `currency` are those of a seed. Only a wrong one of these raises, with ValueError.
    """
    # Imported here, so that the command line starts without the parsers.
    from evercrawl_core.html_page import HtmlPage
    from evercrawl_core.seeds import parse_seed
    from evercrawl_product_extractor.extraction import read_page

    hints = None
    if rules or currency:
        seed = parse_seed({"url": "shop.example", "rules": dict(rules or {}), "currency": currency})
        hints = Hints(seed.currency, seed.rules)
    return read_page(HtmlPage(html), url, hints).offers
