import importlib
import logging
from enum import StrEnum
from typing import Annotated

import typer


class Service(StrEnum):
    SCHEDULER = "scheduler"
    URL_FILTER = "url-filter"
    FETCHER = "fetcher"
    RAW_EXTRACTOR = "raw-extractor"
    PRODUCT_EXTRACTOR = "product-extractor"
    WRITER = "writer"
    RENDERER = "renderer"
    MONITOR = "monitor"


RING = tuple(Service)[:6]  # what every cluster needs


def run(
    service: Service,
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, metavar="N", help="Serve /metrics, /healthz and /readyz; 0 picks one."),
    ] = None,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="The address for --port.")] = "0.0.0.0",
    verbose: Annotated[bool, typer.Option("--verbose", envvar="EVERCRAWL_VERBOSE", help="Log every record.")] = False,
) -> None:
    """Run one replica of a cluster's service, until SIGTERM or Ctrl-C."""
    import uvloop

    from evercrawl_core.logs import log_as_json
    from evercrawl_core.open_files import raise_open_file_limit
    from evercrawl_core.replica import run_replica
    from evercrawl_core.settings import load_settings

    log_as_json(service, logging.DEBUG if verbose else logging.INFO)
    raise_open_file_limit()
    # By name, so that a process loads only its own service's libraries.
    if service == Service.RENDERER:
        serve = importlib.import_module("evercrawl_fetcher.service").serve_with_browsers
    else:
        serve = importlib.import_module(f"evercrawl_{service.name.lower()}.service").serve
    uvloop.run(run_replica(service, serve, load_settings(), None if port is None else (host, port)))
