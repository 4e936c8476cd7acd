from evercrawl_core.records import Offer


def extract(html: bytes | str, url: str) -> list[Offer]:
    """The offers on a page, with the selected or default one first; `[]` where nothing is on offer. Does no I/O."""
    # Imported here, so that the command line starts without the parsers.
    from evercrawl_core.packing import html_text
    from evercrawl_product_extractor.extraction import extract_offers

    return extract_offers(html if isinstance(html, str) else html_text(html), url)
