"""The options of a seed that `crawl` and `seeds add` share."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from evercrawl.cli.hints import Currency, Rules, hint_fields
from evercrawl_core.contracts.records.seeds import Seed

Watch = Annotated[bool, typer.Option("--watch", help="The URLs are products: fetch these, and follow no link.")]


def _many(flag: str, metavar: str, help: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=f"{help} Repeatable.")


def _fields(
    rate: Annotated[float, typer.Option(metavar="N", help="Requests a second per host, up to 10000.")] = 1,
    max_pages: Annotated[int | None, typer.Option(metavar="N", help="The most pages in a run.")] = None,
    max_seconds: Annotated[float | None, typer.Option(metavar="N", help="The longest run.")] = None,
    max_depth: Annotated[int | None, typer.Option(metavar="N", help="The most links from the seed.")] = None,
    allow: Annotated[list[str] | None, _many("--allow", "REGEX", "Request only links that match.")] = None,
    deny: Annotated[list[str] | None, _many("--deny", "REGEX", "Never request what matches.")] = None,
    follow: Annotated[list[str] | None, _many("--follow", "REGEX", "Take links only from pages that match.")] = None,
    ignore: Annotated[list[str] | None, _many("--ignore-param", "NAME", "It makes no other page.")] = None,
    sitemaps: Annotated[bool, typer.Option(help="Read the shop's sitemaps.")] = True,
    feeds: Annotated[bool, typer.Option(help="Let the shop's catalogue feed stand in for its pages.")] = True,
    render: Annotated[bool, typer.Option("--render", help="Load every page in a browser.")] = False,
    render_url: Annotated[list[str] | None, _many("--render-url", "REGEX", "Load these in a browser.")] = None,
    header: Annotated[list[str] | None, _many("--header", "'NAME: VALUE'", "Sent to the shop.")] = None,
    cookie: Annotated[list[str] | None, _many("--cookie", "NAME=VALUE", "Sent to the shop.")] = None,
    language: Annotated[str | None, typer.Option(metavar="TAG", help="Such as pt-BR.")] = None,
    proxy: Annotated[list[str] | None, _many("--proxy", "URL", "http, https or socks5.")] = None,
    secret: Annotated[str | None, typer.Option(metavar="NAME", help="One in EVERCRAWL_SECRETS_FILE.")] = None,
    market: Annotated[str | None, typer.Option(metavar="NAME", help="Names the seed's market yourself.")] = None,
    name: Annotated[str | None, typer.Option("--name", metavar="TEXT", help="What you call the shop.")] = None,
    tag: Annotated[list[str] | None, _many("--tag", "TAG", "A label, such as competitor.")] = None,
    rule: Rules = None,
    currency: Currency = None,
) -> dict[str, Any]:
    return hint_fields(rule, currency) | {
        "rate": rate,
        "max_pages": max_pages,
        "max_seconds": max_seconds,
        "max_depth": max_depth,
        "allow": allow,
        "deny": deny,
        "follow": follow,
        "ignore_params": ignore,
        "sitemaps": sitemaps,
        "feeds": feeds,
        "render": render or render_url,
        "language": language,
        "proxies": proxy,
        "secret": secret,
        "market": market,
        "name": name,
        "tags": " ".join(tag or ()),
        "headers": "\n".join(header or ()),
        "cookies": ";".join(cookie or ()),
    }


def with_seed_options(verb: Callable[..., None]) -> Callable[..., None]:
    """Puts these options in place of the verb's last parameter, `fields`, which gets them as a seed has them."""
    shared = inspect.signature(_fields).parameters

    @functools.wraps(verb)
    def command(**arguments: Any) -> None:
        fields = _fields(**{name: arguments.pop(name) for name in shared})
        verb(**arguments, fields=fields)

    own = list(inspect.signature(verb).parameters.values())[:-1]
    command.__signature__ = inspect.Signature([*own, *shared.values()])  # type: ignore[attr-defined]
    command.__annotations__ = {name: one.annotation for name, one in inspect.signature(command).parameters.items()}
    return command


def seeds_from(urls: list[str], fields: dict[str, Any], *, watch: bool) -> list[Seed]:
    from evercrawl_core.seeds.validation import InvalidSeedError, parse_seed
    from evercrawl_core.web.urls import site_of

    try:
        seeds = [parse_seed({"url": url} | fields) for url in urls]
        by_site: dict[str, list[str]] = {}
        for seed in seeds:
            by_site.setdefault(site_of(seed.url), []).append(seed.url)
        return [parse_seed({"watch": watched} | fields) for watched in by_site.values()] if watch else seeds
    except InvalidSeedError as error:
        raise typer.BadParameter(str(error)) from None
