"""Reads one page for a command or the Python API, within the memory and the time that a crawl would give it."""

from evercrawl_core.contracts.cuts import Cut
from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.records.requests import Hints
from evercrawl_core.errors import ParserLostError, TooLargeError
from evercrawl_core.runtime.parsers.call import call_parser
from evercrawl_core.web.html_page import HtmlPage
from evercrawl_extraction.findings import Reading


def read_guarded(html: HtmlPage, url: str, hints: Hints | None = None) -> Reading:
    try:
        return call_parser(_read, (html, url, hints))
    except TooLargeError as error:
        return Reading(no_offer_reason=f"{Outcome.TOO_LARGE}: {error}", cuts=[Cut.PAGE])
    except ParserLostError as error:
        return Reading(no_offer_reason=str(error), cuts=[Cut.PAGE])


def _read(call: tuple[HtmlPage, str, Hints | None]) -> Reading:
    from evercrawl_extraction.extraction import read_page  # only the parser's process needs it

    return read_page(*call)
