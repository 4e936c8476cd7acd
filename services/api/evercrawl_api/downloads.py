"""A whole list as a file."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from datetime import UTC, datetime
from typing import IO, Annotated, Any, BinaryIO, Literal, cast

from fastapi import Query
from starlette.responses import Response, StreamingResponse

from evercrawl_api.paging import Entries
from evercrawl_files.formats import Format, write_as
from evercrawl_store.documents import Document

CHUNK_BYTES = 2**18
_TYPES = {"csv": "text/csv", "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"}
Download = Annotated[Literal["csv", "xlsx"] | None, Query(description="The whole list as a file, with no pages.")]
DOWNLOAD_RESPONSES: dict[int | str, dict[str, Any]] = {200: {"content": {kind: {} for kind in _TYPES.values()}}}


def download(
    format: str, name: str, entries: Entries, columns: Sequence[str], flat: Callable[[Document], Document] = dict
) -> Response:
    """The file is whole before its first byte goes out, so that a failure cannot pass for a short list."""
    with ExitStack() as on_failure:
        file = on_failure.enter_context(tempfile.TemporaryFile())
        write_as(Format(format), (flat(row) for _, row in entries if row is not None), cast(BinaryIO, file), columns)
        on_failure.pop_all()
    headers = {
        "content-disposition": f'attachment; filename="{name}-{datetime.now(UTC):%Y-%m-%d}.{format}"',
        "content-length": str(file.tell()),
    }
    return StreamingResponse(_chunks(file), headers=headers, media_type=_TYPES[format])


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while chunk := file.read(CHUNK_BYTES):
            yield chunk
