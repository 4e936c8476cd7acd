"""The signs that people write beside a price, and the currencies that each may stand for."""

import unicodedata

from evercrawl_core.web.currencies import CURRENCIES

_SIGNS = {
    "€ euro euros": "EUR",
    "£": "GBP",
    "$": "USD CAD AUD NZD MXN ARS CLP COP SGD HKD TWD UYU DOP BRL",
    "us$": "USD",
    "c$ ca$": "CAD",
    "a$ au$": "AUD",
    "nz$": "NZD",
    "hk$": "HKD",
    "s$": "SGD",
    "mx$": "MXN",
    "r$": "BRL",
    "¥": "JPY CNY",
    "円": "JPY",
    "元": "CNY TWD",
    "kr": "SEK NOK DKK ISK",
    "fr sfr": "CHF",
    "zł": "PLN",
    "kč": "CZK",
    "ft": "HUF",
    "lei": "RON MDL",
    "₹": "INR",
    "rs": "INR PKR LKR NPR",
    "rp": "IDR",
    "rm": "MYR",
    "₩ 원": "KRW",
    "₽ руб": "RUB",
    "₴ грн": "UAH",
    "₺ tl": "TRY",
    "₪": "ILS",
    "₫": "VND",
    "฿": "THB",
    "₱": "PHP",
}
_CURRENCIES = {code.casefold(): frozenset([code]) for code in CURRENCIES} | {
    sign: frozenset(codes.split()) for signs, codes in _SIGNS.items() for sign in signs.split()
}


def currencies_of(sign: str) -> frozenset[str]:
    """Of a sign or a code. Empty where it is neither."""
    return _CURRENCIES.get(unicodedata.normalize("NFKC", sign).casefold().rstrip("."), frozenset())
