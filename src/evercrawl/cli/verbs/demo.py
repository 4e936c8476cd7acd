import sys
import tempfile
from contextlib import redirect_stdout
from dataclasses import replace
from io import BytesIO, TextIOWrapper
from ipaddress import ip_network
from pathlib import Path
from typing import Annotated

import typer

from evercrawl.cli.printing import say
from evercrawl_core.contracts.records.seeds import Seed

OWN_HISTORY_DAYS, COMPETITORS_HISTORY_DAYS = 45, 30


def demo(
    serves: Annotated[bool, typer.Option("--serve", help="Serve the console, with a made-up history.")] = False,
    opens: Annotated[bool, typer.Option("--open", help="The same, and open it in a browser.")] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="The console's. Default: a free one.")] = 0,
) -> None:
    """Crawl a bundled shop and its two competitors on loopback, and show its prices and who is cheaper."""
    with tempfile.TemporaryDirectory() as folder:
        if serves or opens:
            _serve(Path(folder, "demo.db"), port, opens=opens)
        else:
            _crawl_and_compare(Path(folder, "demo.db"))


def _crawl_and_compare(db: Path) -> None:
    """A pipe gets only the roastery's offers, as JSON Lines."""
    import asyncio

    from evercrawl.cli.comparison_report import report_comparison
    from evercrawl.cli.crawl_report import crawl_and_report
    from evercrawl.cli.store_choice import open_store
    from evercrawl.demo.catalog import write_catalog
    from evercrawl.demo.products import BEAN_BARN, KITCHEN_CORNER, ROASTERY
    from evercrawl.demo.shop import demo_shop
    from evercrawl.embedded.database import Database

    with demo_shop(ROASTERY) as url:
        crawl_and_report([Seed(url, rate=20)], db, None)
    say("")
    say("Say that this shop is yours, and its products your catalogue. Two competitors word them differently:")
    with Database(db) as database:
        asyncio.run(write_catalog(database))
    with demo_shop(BEAN_BARN) as one, demo_shop(KITCHEN_CORNER) as other, redirect_stdout(TextIOWrapper(BytesIO())):
        crawl_and_report([Seed(one, rate=50), Seed(other, rate=50)], db, None)
    say("")
    with open_store(db) as store, redirect_stdout(sys.stdout if sys.stdout.isatty() else sys.stderr):
        report_comparison(store, None)


def _serve(db: Path, port: int, *, opens: bool) -> None:
    import asyncio

    from evercrawl.cli.console_server import serve_until_stopped
    from evercrawl.demo.catalog import write_catalog
    from evercrawl.demo.history import write_history
    from evercrawl.demo.products import BEAN_BARN, LARGER_KITCHEN_CORNER, ROASTERY
    from evercrawl.demo.shop import demo_shop
    from evercrawl.embedded.database import Database
    from evercrawl_core.runtime.settings import load_settings

    with (
        demo_shop(ROASTERY) as url,
        demo_shop(BEAN_BARN) as second,
        demo_shop(LARGER_KITCHEN_CORNER, is_blocking=True) as third,
    ):
        shops = [
            (ROASTERY, Seed(url, scheduler="30 2 * * *", rate=5, tags=["mine"])),
            (BEAN_BARN, Seed(second, scheduler="0 */6 * * *", rate=5, max_pages=8, tags=["competitor"])),
            (LARGER_KITCHEN_CORNER, Seed(third, scheduler="0 8 * * 1", rate=5, tags=["competitor"])),
        ]
        with Database(db) as database:
            for shop, seed in shops:
                database.scheduler.submit(replace(seed, name=shop.title))
                days = OWN_HISTORY_DAYS if shop is ROASTERY else COMPETITORS_HISTORY_DAYS
                asyncio.run(write_history(database, shop, seed, days))
            asyncio.run(write_catalog(database))
        settings = load_settings()
        own = {"allow_networks": [*settings.allow_networks, ip_network("127.0.0.0/30")], "api_token": None}
        own["api_read_token"] = None
        serve_until_stopped(db, "127.0.0.1", port, settings.model_copy(update=own), opens=opens)
