from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from evercrawl.cli.options import url_argument
from evercrawl.cli.printing import print_table
from evercrawl_core.contracts.service_names import ServiceName
from evercrawl_core.errors import FatalError

if TYPE_CHECKING:
    from evercrawl_core.runtime.live_settings import LiveSettings

app = typer.Typer(name="config", help="Change rates and concurrency while a cluster runs.", no_args_is_help=True)
Name = Annotated[str, typer.Argument(metavar="NAME", help="rate:HOST, or concurrency:SERVICE.")]
# These set their own pace, and never read the setting.
_UNBOUNDED = (ServiceName.SCHEDULER, ServiceName.MATCHER, ServiceName.NOTIFIER, ServiceName.MONITOR, ServiceName.API)


@app.command("list")
def list_settings() -> None:
    """Show the live settings."""
    with _live() as live:
        live.refresh()
    print_table(("NAME", "VALUE"), [(name, f"{value:g}") for name, value in sorted(live.values.items())])


@app.command("set")
def set_one(name: Name, value: Annotated[float, typer.Argument(metavar="VALUE")]) -> None:
    """Override a host's rate, or bound what each replica of a service works on at once."""
    from evercrawl_core.runtime.live_settings import RATE_PREFIX
    from evercrawl_core.seeds.fields import MAX_RATE, MIN_RATE

    key = _clean_name(name)
    lowest = MIN_RATE if key.startswith(RATE_PREFIX) else 1
    if not lowest <= value <= MAX_RATE:
        raise typer.BadParameter(f"it must be from {lowest} to {MAX_RATE}", param_hint="VALUE")
    with _live() as live:
        live.change(key, value)


@app.command()
def unset(name: Name) -> None:
    """Go back to the seeds' rate, or to the default."""
    key = _clean_name(name)
    with _live() as live:
        live.change(key, None)


def _clean_name(name: str) -> str:
    from evercrawl_core.runtime.live_settings import CONCURRENCY_PREFIX, RATE_PREFIX
    from evercrawl_core.web.urls import host_of

    if name.startswith(RATE_PREFIX):
        return RATE_PREFIX + host_of(url_argument(name.removeprefix(RATE_PREFIX), "NAME"))
    bounded = [service for service in ServiceName if service not in _UNBOUNDED]
    if name not in [CONCURRENCY_PREFIX + service for service in bounded]:
        choices = f"{RATE_PREFIX}HOST, or {CONCURRENCY_PREFIX} and one of {', '.join(bounded)}"
        raise typer.BadParameter(f"it must be {choices}", param_hint="NAME")
    return name


@contextmanager
def _live() -> Iterator["LiveSettings"]:
    from redis import RedisError

    from evercrawl_core.runtime.live_settings import LiveSettings
    from evercrawl_core.runtime.redis_servers import RedisServer
    from evercrawl_core.runtime.settings import load_settings

    settings = load_settings()
    settings.require("config_redis")
    server = RedisServer.of(settings, "config_redis")
    assert server
    try:
        yield LiveSettings(server, settings.namespace)
    except RedisError as error:
        raise FatalError(server.in_words(error)) from None
