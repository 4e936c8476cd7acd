import importlib
import logging
from functools import partial
from typing import Annotated

import typer

from evercrawl_core.contracts.service_names import ServiceName


def run(
    service: ServiceName,
    port: Annotated[
        int | None,
        typer.Option(
            min=0, max=65535, metavar="N", help="Serve /metrics, /healthz and /readyz, and the API; 0 picks one."
        ),
    ] = None,
    host: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="For --port. Default: all, but loopback for an API with no token."),
    ] = None,
    verbose: Annotated[bool, typer.Option("--verbose", envvar="EVERCRAWL_VERBOSE", help="Log every record.")] = False,
) -> None:
    """Run one replica of a cluster's service, until SIGTERM or Ctrl-C."""
    import uvloop

    from evercrawl_core.runtime.health import Health, listen_on, serve_health
    from evercrawl_core.runtime.logs import log_as_json
    from evercrawl_core.runtime.process_limits import raise_process_limits
    from evercrawl_core.runtime.replica import run_replica
    from evercrawl_core.runtime.settings import load_settings

    log_as_json(service, logging.DEBUG if verbose else logging.INFO)
    raise_process_limits()
    settings, health = load_settings(), Health()
    # By name, so that a process loads only its own service's libraries.
    module = importlib.import_module(
        f"evercrawl_{'fetcher' if service == ServiceName.RENDERER else service.name.lower()}.service"
    )
    serve = module.serve_with_browsers if service == ServiceName.RENDERER else module.serve
    if service == ServiceName.API:
        from evercrawl_api.listener import DEFAULT_PORT, api_listener

        listener = api_listener(
            host or ("0.0.0.0" if settings.api_token else "127.0.0.1"), DEFAULT_PORT if port is None else port, settings
        )
        serve, port = partial(serve, listener), listener.getsockname()[1]
    elif port is not None:
        serve_health(health, listener := listen_on(host or "0.0.0.0", port))
        port = listener.getsockname()[1]
    uvloop.run(run_replica(service, serve, settings, health, port))
