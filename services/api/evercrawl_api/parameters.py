"""The parameters that routes share, with their limits."""

from collections.abc import Iterable
from decimal import Decimal
from itertools import chain
from typing import Annotated

from fastapi import Path, Query
from pydantic import AfterValidator

from evercrawl_api.answers import RefusedError
from evercrawl_api.paging import Place
from evercrawl_core.catalog.comparing import clean_rates
from evercrawl_core.catalog.fields import MAX_CODE
from evercrawl_core.seeds.fields import clean_site, clean_url
from evercrawl_store.cursors import clean_cursor
from evercrawl_store.store import Store
from evercrawl_store.time_bounds import clean_time_bound

PAGE, MAX_PAGE = 100, 1000
SITE_END = "~"
ID_PATTERN = r"^[0-9A-Za-z-]{1,64}$"
_Site = Annotated[str, AfterValidator(clean_site)]
_Moment = Annotated[str, AfterValidator(clean_time_bound)]
Site = Annotated[_Site, Path(description="A registrable domain, an IP address or a bare name.")]
AnySite = Annotated[_Site | None, Query(description="Only this site; a host or a URL will do.")]
Id = Annotated[str, Path(pattern=ID_PATTERN)]
Url = Annotated[
    Annotated[str, AfterValidator(clean_url)] | None, Query(description="A page that is another product's.")
]
Limit = Annotated[int, Query(ge=1, le=MAX_PAGE)]
Cursor = Annotated[str | None, Query(max_length=1600, description="The `next` of the previous page.")]
Words = Annotated[
    str, Query(max_length=200, description="Each word must occur, whatever its case, accents and punctuation.")
]
Since = Annotated[_Moment | None, Query(description="From this date, time in RFC 3339, or 7d ago.")]
Until = Annotated[_Moment | None, Query(description="Up to this one, and not including it.")]
After = Annotated[
    Annotated[str, AfterValidator(clean_cursor)] | None,
    Query(description="Only those stored after the change with this `cursor`, in that order. 0 is the start."),
]
ProductId = Annotated[str, Query(min_length=1, max_length=MAX_CODE, description="A product of the catalogue.")]
AnyProductId = Annotated[str | None, Query(min_length=1, max_length=MAX_CODE, description="Only this product.")]
Rates = Annotated[str, Query(max_length=2000, description="Such as USD/EUR=0.92 for one USD in EUR, split by `;`.")]


def rates_in(text: str) -> dict[str, Decimal]:
    try:
        return clean_rates(list(filter(str.strip, text.split(";"))))
    except ValueError as error:
        raise RefusedError(422, "rates", str(error)) from None


def sites_from(store: Store, sites: list[str] | None, place: Place | None) -> Iterable[tuple[str, str | None]]:
    """Each of these or of all that is left, with where to resume in it."""
    first, after = place or ("", None)
    names = chain(filter(None, [first]), store.sites_after(first)) if sites is None else sorted(sites)
    left = ((one, after if one == first else None) for one in names if one >= first)
    return (one for one in left if one[1] != SITE_END)
