import tempfile
from ipaddress import ip_network
from pathlib import Path
from typing import Annotated

import typer

from evercrawl_core.contracts.records.seeds import Seed


def demo(
    serves: Annotated[bool, typer.Option("--serve", help="Serve the console, with a made-up history.")] = False,
    opens: Annotated[bool, typer.Option("--open", help="The same, and open it in a browser.")] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="The console's. Default: a free one.")] = 0,
) -> None:
    """Crawl a bundled shop on loopback, and show its prices."""
    from evercrawl.cli.crawl_report import crawl_and_report
    from evercrawl.demo.shop import demo_shop

    with demo_shop() as url, tempfile.TemporaryDirectory() as folder:
        if serves or opens:
            _serve(url, Path(folder, "demo.db"), port, opens=opens)
        else:
            crawl_and_report([Seed(url, rate=20)], Path(folder, "demo.db"), None)


def _serve(url: str, db: Path, port: int, *, opens: bool) -> None:
    import asyncio

    from evercrawl.cli.console_server import serve_until_stopped
    from evercrawl.demo.history import write_history
    from evercrawl.demo.shop import demo_shop
    from evercrawl.embedded.database import Database
    from evercrawl_core.runtime.settings import load_settings

    with demo_shop("127.0.0.2") as second, demo_shop("127.0.0.3", is_blocking=True) as third:
        seeds = [
            Seed(url, "The demo roastery", "30 2 * * *", rate=5),
            Seed(second, "A shop on a page budget", "0 */6 * * *", rate=5, max_pages=8),
            Seed(third, "A shop that blocks robots", "0 8 * * 1", rate=5),
        ]
        with Database(db) as database:
            for seed in seeds:
                database.scheduler.submit(seed)
            asyncio.run(write_history(database, seeds[0]))
            asyncio.run(database.commit())
        settings = load_settings()
        own = {"allow_networks": [*settings.allow_networks, ip_network("127.0.0.0/30")], "api_token": None}
        serve_until_stopped(db, "127.0.0.1", port, settings.model_copy(update=own), opens=opens)
