from pathlib import Path
from typing import Annotated

import typer

from evercrawl.cli.options import DEFAULT_DB


def serve(
    db: Annotated[Path, typer.Option(metavar="FILE", help="Keeps seeds, prices and pages.")] = DEFAULT_DB,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Any but loopback needs EVERCRAWL_API_TOKEN.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 picks one.")] = 8080,
    opens: Annotated[bool, typer.Option("--open", help="Open the console in a browser.")] = False,
) -> None:
    """Run schedules, the API and the console on this machine, until Ctrl-C."""
    from evercrawl.cli.console_server import serve_until_stopped
    from evercrawl_core.runtime.settings import load_settings

    serve_until_stopped(db, host, port, load_settings(), opens=opens)
