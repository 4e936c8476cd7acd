"""Runs the app on the caller's event loop."""

import asyncio
import socket
from collections.abc import Callable
from contextlib import nullcontext

import uvicorn

from evercrawl_api.app import create_app
from evercrawl_api.gateway import Gateway
from evercrawl_api.guard import Guard
from evercrawl_api.index.index import Index
from evercrawl_core.runtime.settings import Settings

GRACE_SECONDS = 5


async def answer_until(
    is_stopping: Callable[[], bool], gateway: Gateway, listener: socket.socket, settings: Settings
) -> None:
    index = Index(gateway.store)
    app = Guard(create_app(gateway, index), settings.api_token, settings.api_read_token)
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        server_header=False,
        lifespan="off",
        ws="none",
        timeout_graceful_shutdown=GRACE_SECONDS,
    )
    server = uvicorn.Server(config)
    server.capture_signals = nullcontext  # type: ignore[assignment, method-assign]  # they are the caller's
    serving = asyncio.create_task(server.serve([listener]))
    with index.running():
        while not serving.done():
            server.should_exit = is_stopping()
            await asyncio.wait([serving], timeout=0.2)
    await serving
