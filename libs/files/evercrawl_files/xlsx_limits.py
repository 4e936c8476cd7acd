"""Refuses a workbook that would take much time or memory, before openpyxl sees it. A small file can hold gigabytes."""

import io
from collections import defaultdict
from dataclasses import dataclass
from xml.parsers import expat
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from evercrawl_core.errors import FatalError

MAX_PARTS = 10_000
MAX_HELD_ELEMENTS = 200_000  # openpyxl streams rows and shared strings, and holds all else
_STREAMED = ("row", "si")
_KEPT = ("mergeCell", "hyperlink", "Relationship")


@dataclass(frozen=True)
class WorkbookLimits:
    unpacked_bytes: int = 64 * 2**20
    cells: int = 2_000_000  # with the empty ones in between
    elements: int = 3_000_000


class CheckedPackage:
    """`file` is packed anew from the XML that was counted, since a zip may lie about its sizes."""

    def __init__(self, content: bytes, limits: WorkbookLimits) -> None:
        self._limits = limits
        self.file = io.BytesIO()
        self.has_formulas = False
        self.kept: dict[tuple[str, str], list[dict[str, str]]] = defaultdict(list)  # attributes, by part and tag
        self._part = ""
        self._elements = self._held = self._in_item = self._depth = 0
        with ZipFile(io.BytesIO(content)) as given, ZipFile(self.file, "w") as checked:
            parts = {part.filename: part for part in given.infolist()}.values()
            if len(parts) > MAX_PARTS or sum(part.file_size for part in parts) > limits.unpacked_bytes:
                raise too_large(f"unpacks to over {limits.unpacked_bytes // 2**20} MiB, or {MAX_PARTS:,} parts")
            for part in parts:
                if part.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # others are unpacked with no bound
                    raise ValueError("no spreadsheet packs a file like this")
                with given.open(part) as source:
                    unpacked = source.read(part.file_size)
                self._part = part.filename
                try:
                    self._count(unpacked)
                    checked.writestr(part.filename, unpacked)
                except expat.ExpatError:
                    if part.filename.endswith((".xml", ".rels")):  # others are such as pictures
                        raise

    def _count(self, xml: bytes) -> None:
        parser, self._depth = expat.ParserCreate(namespace_separator=" "), 0
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.EntityDeclHandler = _refuse_entities
        parser.Parse(xml, True)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        name = tag.rpartition(" ")[2]
        self.has_formulas |= name == "f"
        self._elements += 1
        if self._depth or name in _STREAMED:
            self._in_item = self._in_item + 1 if self._depth else 0
            self._depth += 1
        else:
            self._held += 1
            if name in _KEPT:
                self.kept[self._part, name].append({key.rpartition(" ")[2]: text for key, text in attributes.items()})
        if self._elements > self._limits.elements or self._held + self._in_item > MAX_HELD_ELEMENTS:
            raise too_large("has too many cells, styles or links")

    def _end(self, _tag: str) -> None:
        self._depth = max(self._depth - 1, 0)


def too_large(words: str) -> FatalError:
    return FatalError(f"The workbook {words}. Copy the rows to a new one, or save them as CSV.")


def _refuse_entities(*_: object) -> None:
    raise ValueError("it declares XML entities")
