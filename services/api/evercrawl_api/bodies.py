"""Reads a request's JSON entries or its file, within limits."""

import asyncio
import re
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path, PurePath
from typing import Any

from fastapi import Request

from evercrawl_api.answers import RefusedError
from evercrawl_api.models import Problem
from evercrawl_core.seeds.validation import json_entries

MAX_BODY_BYTES, MAX_FILE_BYTES = 10 * 2**20, 64 * 2**20
MAX_ENTRIES = 10_000
BODY_RESPONSES: dict[int | str, dict[str, Any]] = {
    400: {"model": Problem, "description": "The body is not JSON"},
    413: {"model": Problem, "description": f"Over {MAX_BODY_BYTES // 2**20} MiB, or {MAX_ENTRIES} entries"},
}
FILE_RESPONSES: dict[int | str, dict[str, Any]] = {
    400: {"model": Problem, "description": "The file cannot be read"},
    413: {"model": Problem, "description": f"Over {MAX_FILE_BYTES // 2**20} MiB"},
}
_BYTES = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
BODY_OF_A_FILE = {"requestBody": {"required": True, "content": _BYTES}}  # for OpenAPI


def body_of_entries(entry: dict[str, Any], example: list[object]) -> dict[str, Any]:
    """For OpenAPI."""
    schema = {"anyOf": [{"type": "array", "items": entry, "maxItems": MAX_ENTRIES}, entry]}
    return {"requestBody": {"required": True, "content": {"application/json": {"schema": schema, "example": example}}}}


async def body_of(request: Request, most: int) -> bytes:
    return b"".join([part async for part in _parts(request, most)])


async def entries_of(request: Request) -> list[object]:
    try:
        entries = await asyncio.to_thread(json_entries, await body_of(request, MAX_BODY_BYTES))
    except ValueError as error:
        raise RefusedError(400, "body", f"is not JSON ({error}), so nothing was accepted") from None
    if len(entries) > MAX_ENTRIES:
        raise RefusedError(413, "body", f"holds over {MAX_ENTRIES} entries, so nothing was accepted. Split it")
    return entries


@asynccontextmanager
async def uploaded(request: Request, name: str = "") -> AsyncIterator[Path]:
    """The body as a temporary file, with the ending of that name."""
    ending = re.fullmatch(r"\.[A-Za-z]{1,10}", PurePath(name).suffix)
    with tempfile.NamedTemporaryFile(suffix=ending[0] if ending else "") as file:
        async for part in _parts(request, MAX_FILE_BYTES):
            file.write(part)
        file.flush()
        yield Path(file.name)


async def _parts(request: Request, most: int) -> AsyncIterator[bytes]:
    too_large = RefusedError(413, "body", f"is over {most // 2**20} MiB, so nothing was accepted. Split it")
    if int(request.headers.get("content-length", 0)) > most:
        raise too_large
    async for part in request.stream():
        if (most := most - len(part)) < 0:
            raise too_large
        yield part
