"""Records to bytes and back, in Avro's single-object encoding: a marker, the schema's fingerprint, the datum."""

import asyncio
import json
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any, TypeVar

import fastavro
from fastavro.schema import fingerprint, load_schema, to_parsing_canonical_form

from evercrawl_core.contracts.bundled import SCHEMAS
from evercrawl_core.contracts.plain import from_plain, to_plain
from evercrawl_core.errors import UnreadableRecordError

R = TypeVar("R")
MARKER = b"\xc3\x01"
HEADER_BYTES = len(MARKER) + 8


@dataclass(frozen=True)
class Schema:
    name: str
    fingerprint: bytes
    definition: str
    parsed: Any

    @classmethod
    def parse(cls, definition: str) -> "Schema":
        parsed: Any = fastavro.parse_schema(json.loads(definition, object_hook=_with_interned_name))
        digest = bytes.fromhex(fingerprint(to_parsing_canonical_form(parsed), "CRC-64-AVRO"))
        return cls(parsed["name"].rpartition(".")[2], digest, definition, parsed)


def _with_interned_name(part: dict[str, Any]) -> dict[str, Any]:
    """Fields' names become keyword arguments. Python compares those letter by letter unless they are interned."""
    return part | {"name": sys.intern(part["name"])} if isinstance(part.get("name"), str) else part


def schema_versions() -> list[Path]:
    """A folder for each version of the schemas, oldest first."""
    return sorted(SCHEMAS.glob("v[0-9]*"), key=lambda folder: int(folder.name[1:]))


@cache
def read_schema(file: Path) -> Schema:
    return Schema.parse(json.dumps(load_schema(str(file), _write_hint=False)))


@cache
def current_schema(name: str) -> Schema:
    return read_schema(schema_versions()[-1] / f"evercrawl.{name}.avsc")


def bundled_schemas() -> Iterator[Schema]:
    return (read_schema(file) for folder in schema_versions() for file in sorted(folder.glob("*.avsc")))


def encode(record: object) -> bytes:
    schema = current_schema(type(record).__name__)
    buffer = BytesIO()
    buffer.write(MARKER + schema.fingerprint)
    fastavro.schemaless_writer(buffer, schema.parsed, to_plain(record))
    return buffer.getvalue()


def fields_as_written(data: bytes, schema: Schema) -> dict[str, Any]:
    """For a record with that schema's header. It is twice as quick as making a record of today's."""
    try:
        return fastavro.schemaless_reader(BytesIO(data[HEADER_BYTES:]), schema.parsed)  # type: ignore[return-value]
    except Exception as error:  # broken bytes raise nearly anything
        raise UnreadableRecordError(f"a broken {schema.name} record ({type(error).__name__})") from error


class Decoder:
    """Reads records of any version: those of this release's schemas, and those that `published` lists."""

    def __init__(self, published: Callable[[], Iterable[Schema]] = tuple) -> None:
        self._published = published
        self._known: dict[bytes, Schema] = {}

    async def decode_aside(self, data: bytes | None, *kinds: type[R]) -> R:
        """Looking up a schema that is not known yet blocks, so that happens off the event loop."""
        if data is not None and data[len(MARKER) : HEADER_BYTES] in self._known:
            return self.decode(data, *kinds)
        return await asyncio.to_thread(self.decode, data, *kinds)

    def decode(self, data: bytes | None, *kinds: type[R]) -> R:
        if data is None or not data.startswith(MARKER):
            raise UnreadableRecordError("not Avro in the single-object encoding")
        written = self._schema(data[len(MARKER) : HEADER_BYTES], kinds)
        kind = next((kind for kind in kinds if kind.__name__ == written.name), None)
        if kind is None:
            raise UnreadableRecordError(f"a {written.name} record does not belong here")
        wanted = current_schema(written.name)
        reader = None if wanted.fingerprint == written.fingerprint else wanted.parsed
        buffer = BytesIO(data)
        buffer.seek(HEADER_BYTES)
        try:
            fields: Any = fastavro.schemaless_reader(buffer, written.parsed, reader)
            return from_plain(kind, fields)
        except Exception as error:  # broken bytes raise nearly anything
            raise UnreadableRecordError(f"a broken {written.name} record ({type(error).__name__})") from error

    def _schema(self, digest: bytes, kinds: tuple[type, ...]) -> Schema:
        if digest in self._known:
            return self._known[digest]
        current = (current_schema(kind.__name__) for kind in kinds)
        for source in (lambda: current, bundled_schemas, self._published):
            self._known.update({schema.fingerprint: schema for schema in source()})
            if digest in self._known:
                return self._known[digest]
        raise UnreadableRecordError(f"Avro with the unknown schema fingerprint {digest.hex()}")
