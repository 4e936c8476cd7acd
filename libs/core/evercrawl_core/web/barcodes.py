"""GTINs, which are the numbers of barcodes: EAN, UPC and ISBN."""

import re


def is_valid_gtin(code: str) -> bool:
    return len(code) in (8, 12, 13, 14) and code.isdecimal() and code[-1] == check_digit(code[:-1])


def check_digit(digits: str) -> str:
    return str(-sum(int(digit) * (1 if place % 2 else 3) for place, digit in enumerate(reversed(digits))) % 10)


def gtin_14(text: str | None) -> str | None:
    """One spelling for each length of a GTIN, with or without its leading zeros, and for both forms of an ISBN.

    None where the check digit is wrong.
    """
    code = re.sub(r"[\s-]", "", text or "").upper()
    if _is_isbn_10(code):
        return f"0978{code[:9]}{check_digit(f'978{code[:9]}')}"
    if re.fullmatch(r"[0-9]{6,14}", code) and len(set(code)) > 1 and is_valid_gtin(code.zfill(14)):
        return code.zfill(14)
    return None


def _is_isbn_10(code: str) -> bool:
    if not re.fullmatch(r"[0-9]{9}[0-9X]", code) or len(set(code)) == 1:
        return False
    return sum((10 - place) * (10 if one == "X" else int(one)) for place, one in enumerate(code)) % 11 == 0
