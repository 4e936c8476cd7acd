import warnings
from collections.abc import Mapping

from evercrawl_core.records import Hints, Offer


def extract(
    html: bytes | str, url: str, *, rules: Mapping[str, str] | None = None, currency: str | None = None
) -> list[Offer]:
    """The offers on a page, with the selected or default one first; `[]` where nothing is on offer.

    `rules` and `currency` are those of a seed. Only a wrong one of these raises, with ValueError.
    The page is read in a child process, which bounds its memory. One that is too large gives `[]` and a RuntimeWarning.
    """
    # Imported here, so that the command line starts without the parsers.
    from evercrawl_core.html_page import HtmlPage
    from evercrawl_core.seeds import parse_seed
    from evercrawl_product_extractor.guarded_reading import read_guarded

    hints = None
    if rules or currency:
        seed = parse_seed({"url": "shop.example", "rules": dict(rules or {}), "currency": currency})
        hints = Hints(seed.currency, seed.rules)
    reading = read_guarded(HtmlPage(html), url, hints)
    if reading.cuts and not reading.offers:
        cause = reading.no_offer_reason or "no offer was found"
        warnings.warn(f"{url} was not read whole: {cause}", RuntimeWarning, stacklevel=2)
    return reading.offers
