import logging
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
    from evercrawl.cluster_runner import run_service
    from evercrawl_core.runtime.logs import log_as_json
    from evercrawl_core.runtime.process_limits import raise_process_limits
    from evercrawl_core.runtime.settings import load_settings

    log_as_json(service, logging.DEBUG if verbose else logging.INFO)
    raise_process_limits()
    run_service(service, load_settings(), host, port)
