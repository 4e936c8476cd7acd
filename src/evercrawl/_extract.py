import warnings
from collections.abc import Mapping
from typing import Any

from evercrawl_core.contracts.records.offers import Offer
from evercrawl_core.contracts.records.requests import Hints


def extract(
    html: bytes | bytearray | memoryview | str,
    url: str,
    *,
    rules: Mapping[str, str] | None = None,
    currency: str | None = None,
) -> list[Offer]:
    """The offers on a page, with the selected or default one first; `[]` where nothing is on offer.

    `rules` and `currency` are those of a seed. Only a wrong one of these raises, with ValueError.
    The page is read in a child process, which bounds its memory. One that is too large gives `[]` and a RuntimeWarning.
    """
    # Imported here, so that the command line starts without the parsers.
    from evercrawl.operations.guarded_reading import read_guarded
    from evercrawl_core.seeds.validation import parse_seed
    from evercrawl_core.web.html_page import HtmlPage

    page = _plain(html) if isinstance(html, str) else bytes(memoryview(html))
    url = str(_plain(url))
    hints = None
    if rules or currency:
        plain_rules = {_plain(field): _plain(rule) for field, rule in dict(rules or {}).items()}
        seed = parse_seed({"url": "shop.example", "rules": plain_rules, "currency": _plain(currency)})
        hints = Hints(seed.currency, seed.rules)
    reading = read_guarded(HtmlPage(page), url, hints)
    if reading.cuts and not reading.offers:
        cause = reading.no_offer_reason or "no offer was found"
        warnings.warn(f"{url} was not read whole: {cause}", RuntimeWarning, stacklevel=2)
    return reading.offers


def _plain(value: object) -> Any:
    """The child process cannot import a subclass from the caller's script."""
    return str.__str__(value) if isinstance(value, str) else value
