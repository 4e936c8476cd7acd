"""Reads a request's JSON entries, within limits."""

import asyncio
from typing import Any

from fastapi import Request

from evercrawl_api.answers import RefusedError
from evercrawl_api.models import Problem
from evercrawl_core.seeds.validation import json_entries

MAX_BODY_BYTES = 10 * 2**20
MAX_ENTRIES = 10_000
BODY_RESPONSES: dict[int | str, dict[str, Any]] = {
    400: {"model": Problem, "description": "The body is not JSON"},
    413: {"model": Problem, "description": f"Over {MAX_BODY_BYTES // 2**20} MiB, or {MAX_ENTRIES} entries"},
}


def body_of_entries(entry: dict[str, Any], example: list[object]) -> dict[str, Any]:
    """For OpenAPI."""
    schema = {"anyOf": [{"type": "array", "items": entry, "maxItems": MAX_ENTRIES}, entry]}
    return {"requestBody": {"required": True, "content": {"application/json": {"schema": schema, "example": example}}}}


async def entries_of(request: Request) -> list[object]:
    try:
        entries = await asyncio.to_thread(json_entries, await _read(request))
    except ValueError as error:
        raise RefusedError(400, "body", f"is not JSON ({error}), so nothing was accepted") from None
    if len(entries) > MAX_ENTRIES:
        raise RefusedError(413, "body", f"holds over {MAX_ENTRIES} entries, so nothing was accepted. Split it")
    return entries


async def _read(request: Request) -> bytes:
    too_large = RefusedError(413, "body", f"is over {MAX_BODY_BYTES // 2**20} MiB, so nothing was accepted. Split it")
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    async for part in request.stream():
        body += part
        if len(body) > MAX_BODY_BYTES:
            raise too_large
    return bytes(body)
