"""Lines and tables for people."""

import sys
from collections.abc import Iterable, Sequence

NAME_WIDTH = 50


def say(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def printable(text: str) -> str:
    """A shop's text must not steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def shortened(name: str) -> str:
    return name if len(name) <= NAME_WIDTH else name[: NAME_WIDTH - 1] + "…"


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]], right: Sequence[str] = ()) -> None:
    """Nothing is cut or wrapped, so that an id can be copied and a line can be searched."""
    from rich.cells import cell_len

    lines = [list(headings), *([printable("" if cell is None else str(cell)) for cell in row] for row in rows)]
    widths = [max(cell_len(line[column]) for line in lines) for column in range(len(headings))]
    for line in lines:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)]
        cells = [
            gap + cell if name in right else cell + gap for name, cell, gap in zip(headings, line, gaps, strict=True)
        ]
        print("  ".join(cells).rstrip())


def counts_in_words(counts: dict[str, int]) -> str:
    return ", ".join(f"{count} {name}" for name, count in sorted(counts.items(), key=lambda item: (-item[1], item[0])))
