"""What a reading tells the essence about the prices of other products."""

from dataclasses import dataclass

NUMBER = r"[0-9][0-9]*(?:[.,][0-9]+)*"  # a search skips faster to a first digit that is not repeated


@dataclass(frozen=True, slots=True)
class CardPrices:
    numbers: tuple[str, ...] = ()  # of other products, as they are written and in the page's order
    own: tuple[str, ...] = ()  # the figures of the product's own amounts


def figures(number: str) -> str:
    """Equal for equal amounts, however they are written."""
    return number.replace(".", "").replace(",", "").strip("0")
