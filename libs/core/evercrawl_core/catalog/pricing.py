"""Settles what a row's product costs today, and in which currency."""

from datetime import UTC, date, datetime
from decimal import Decimal

from evercrawl_core.catalog.prices import amount_of, split_price
from evercrawl_core.catalog.row import ProductRow
from evercrawl_core.catalog.signs import currencies_of


def price_of(row: ProductRow, currency: str | None, decimal_mark: str | None) -> tuple[Decimal | None, str | None]:
    """`currency` counts where the row names none."""
    stated = [sign for sign in (row.get("currency", _sign), row.keys.price_sign) if sign]

    def clean(value: object) -> tuple[Decimal | None, str | None]:
        number, signs = split_price(value)
        code = _currency([*signs, *stated], currency)
        return amount_of(number, code, decimal_mark), code

    if (sale := row.get("sale_price", clean)) and sale[0] and _is_sale_on(row):
        if (regular := row.get("price", clean)) and regular[0] and regular[1] == sale[1] and regular[0] < sale[0]:
            raise ValueError(f"sale price: {sale[0]} is above the price {regular[0]}; check the row's columns")
        return sale
    return row.get("price", clean) or (None, _currency(stated[:1], None))


def _sign(value: object) -> str:
    if not isinstance(value, str) or not currencies_of(value):
        raise ValueError("is not a currency; write an ISO 4217 code such as EUR")
    return value


def _currency(signs: list[str], default: str | None) -> str | None:
    if not signs:
        return default
    possible = frozenset.intersection(*map(currencies_of, signs))
    if not possible:
        raise ValueError(f"is in {' and in '.join(dict.fromkeys(signs))} at once; keep one currency")
    if len(possible) == 1:
        return min(possible)
    if default and default not in possible:
        raise ValueError(f"is in {signs[0]}, which is not {default}; write its currency's code, such as USD")
    return default


def _is_sale_on(row: ProductRow) -> bool:
    start, end = row.get("sale_dates", _span) or (row.get("sale_start", _day), row.get("sale_end", _day))
    return (start or date.min) <= datetime.now(UTC).date() <= (end or date.max)


def _span(value: object) -> tuple[date, date]:
    start, _, end = str(value).partition("/")
    return _day(start), _day(end)


def _day(value: object) -> date:
    try:
        return date.fromisoformat(str(value).strip()[:10])
    except ValueError:
        raise ValueError("does not say when the sale is; write each date as 2027-01-31") from None
