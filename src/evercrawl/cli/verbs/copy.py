from pathlib import Path
from typing import Annotated

import typer

from evercrawl.cli.options import site_argument
from evercrawl.cli.printing import say
from evercrawl_core.errors import FatalError, UnavailableError


def copy(
    file: Annotated[Path, typer.Option("--from", metavar="FILE", exists=True, dir_okay=False, help="Its SQLite file.")],
    without: Annotated[
        list[str] | None, typer.Option(metavar="SITE", help="Leave out this shop. May be repeated.")
    ] = None,
) -> None:
    """Move one machine's seeds, history, catalogue, matches and rules into the cluster. Safe to kill and to repeat."""
    import asyncio
    from contextlib import closing

    from evercrawl.copying.move import move
    from evercrawl_core.runtime.kafka.clients import Kafka
    from evercrawl_core.runtime.kafka.installation import check_installation
    from evercrawl_core.runtime.logs import silence_drivers
    from evercrawl_core.runtime.settings import load_settings
    from evercrawl_store.cassandra import CONNECT_SECONDS, CassandraBackend

    left_out = [str(site_argument(one, "--without")) for one in without or ()]
    settings = load_settings()
    kafka = Kafka.of(settings)
    settings.require("cassandra")
    silence_drivers()
    check_installation(kafka)
    with closing(CassandraBackend(settings, CONNECT_SECONDS)) as target:
        try:
            moved = asyncio.run(move(file, left_out, settings, target, say))
        except UnavailableError as error:
            raise FatalError(f"The copy is incomplete. Repeat it. {error}") from None
    if moved is None:
        say(f"{file} has been copied already.")
        return
    say(f"Copied. Shops: {moved.shops}, seeds: {moved.seeds}, products: {moved.products}, rules: {moved.rules}.")
    if not moved.keeps_cursors:
        say(f"The cluster has a log of changes of its own, so the cursors of {file} mean nothing there.")
