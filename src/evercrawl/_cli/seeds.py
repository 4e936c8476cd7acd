import sys
import time
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from evercrawl._cli.common import DEFAULT_DB, AsJson, Db, cluster_settings, open_store, print_table, say
from evercrawl._cli.seed_options import Watch, seeds_from, with_seed_options
from evercrawl._output import Format, write_rows
from evercrawl_core.errors import FatalError
from evercrawl_core.records import Action, Seed, SeedCommand

app = typer.Typer(name="seeds", help="Add, list and steer the shops to watch.", no_args_is_help=True)
Names = Annotated[list[str], typer.Argument(metavar="SEED...", help="Ids or URLs.")]
LISTING_DELAY_SECONDS = 5  # a cluster lists a new seed a moment after it has taken it


@app.command()
@with_seed_options
def add(
    urls: Annotated[list[str], typer.Argument(metavar="URL...")],
    cron: Annotated[
        str | None,
        typer.Option("--cron", "--scheduler", metavar="WHEN", help="Cron, or 'every day at 02:30'. Default: once."),
    ] = None,
    timezone: Annotated[str, typer.Option(metavar="ZONE", help="Of the schedule.")] = "UTC",
    spread: Annotated[str | None, typer.Option(metavar="SECONDS", help="Start somewhere within so long.")] = None,
    priority: Annotated[int, typer.Option(metavar="N", help="Among the runs on one host; higher goes first.")] = 0,
    watch: Watch = False,
    seed_id: Annotated[str | None, typer.Option("--id", metavar="ID", help="Default: derived from the URL.")] = None,
    db: Db = None,
    *,
    fields: dict[str, Any],
) -> None:
    """Add or change seeds, and print their ids. A new seed runs at once, then on its schedule."""
    from evercrawl_core.seeds import seed_id_of

    own = {"id": seed_id, "cron": cron, "timezone": timezone, "spread": spread, "priority": priority}
    seeds = seeds_from(urls, fields | own, watch=watch)
    if seed_id and len(seeds) > 1:
        raise typer.BadParameter("it names one seed, and there are several URLs", param_hint="--id")
    _submit([*seeds], db)
    print(*map(seed_id_of, seeds), sep="\n")


@app.command()
def apply(
    file: Annotated[Path, typer.Argument(metavar="FILE", exists=True, dir_okay=False, allow_dash=True, help="Or -.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only tell what it would do.")] = False,
    db: Db = None,
) -> None:
    """Add or change the seeds of a file: JSON, JSON Lines, CSV, or a URL a line.

    Invalid ones are named, and the others applied. Seeds that the file lacks stay.
    """
    from evercrawl._seed_files import MAX_FILE_BYTES, read_seed_file

    with nullcontext(sys.stdin.buffer) if str(file) == "-" else file.open("rb") as source:
        entries = read_seed_file(source.read(MAX_FILE_BYTES + 1))
    if not entries:
        raise FatalError(f"{file} holds no seeds.")
    valid = [entry.command for entry in entries if not isinstance(entry.command, Exception)]
    if dry_run:
        stored = {seed["id"]: seed for seed in _stored_seeds(db)} if _has_store(db) else {}
        print_table(("WHERE", "CHANGE", "SEED"), [(entry.place, *_change(entry.command, stored)) for entry in entries])
    else:
        _submit(valid, db)
        for entry in entries:
            if isinstance(entry.command, Exception):
                say(f"{file}, {entry.place}: {entry.command}")
    say(f"{len(valid)} {'valid' if dry_run else 'applied'}, {len(entries) - len(valid)} invalid.")
    if len(valid) < len(entries):
        raise typer.Exit(1)


@app.command()
def copy(source: Annotated[str, typer.Option("--from", metavar="NAMESPACE", help="On the same Kafka.")]) -> None:
    """Copy another installation's seeds into this cluster. Paused ones stay paused, and each waits for its schedule."""
    from dataclasses import replace

    from evercrawl_core.kafka.clients import Kafka
    from evercrawl_core.settings import load_settings
    from evercrawl_scheduler.handover import seeds_of

    kafka = Kafka.of(load_settings())
    if source == kafka.namespace:
        raise typer.BadParameter("it is this installation's own EVERCRAWL_NAMESPACE", param_hint="--from")
    commands = list(seeds_of(replace(kafka, namespace=source)))
    _submit(commands, None)
    say(f"{sum(isinstance(command, Seed) for command in commands)} copied.")


@app.command("list")
def list_seeds(as_json: AsJson = False, db: Db = None) -> None:
    """List the seeds, and the rejected ones with their reasons."""
    with open_store(db) as store:
        seeds = sorted(store.seeds.with_rejected(), key=lambda seed: (seed["state"] == "rejected", seed["id"]))
    if as_json:
        write_rows(seeds, Format.JSONL, None)
    else:
        print_table(("ID", "STATE", "URL", "SCHEDULE", "RATE", "NEXT RUN", "REASON"), map(_listed, seeds))


def _command(action: Action, help: str) -> None:
    def verb(names: Names, db: Db = None) -> None:
        _submit([SeedCommand(action, seed_id) for seed_id in _resolve(names, db)], db)

    app.command(action, help=help)(verb)


_command(Action.PAUSE, "Start no runs, and hold the open one.")
_command(Action.RESUME, "Undo a pause. Ticks that were missed become one run.")
_command(Action.RUN, "Run now, or after the open run.")
_command(Action.CANCEL, "End the open run. The schedule stays.")
_command(Action.REMOVE, "Forget a seed or a rejection, and end its run. Its prices stay.")


def _submit(commands: list[Seed | SeedCommand], db: Path | None) -> None:
    if settings := cluster_settings(db):
        from evercrawl_core.codec import encode
        from evercrawl_core.kafka.clients import Kafka
        from evercrawl_core.kafka.installation import check_installation, produce_and_wait
        from evercrawl_core.topics import Topic

        check_installation(Kafka.of(settings))
        produce_and_wait(Kafka.of(settings), Topic.SEEDS, ((None, encode(command)) for command in commands))
        return
    import asyncio

    from evercrawl._embedded.database import Database
    from evercrawl._embedded.file_lock import InUseError
    from evercrawl._embedded.spool import Spool

    try:
        with Database(db or DEFAULT_DB) as database:
            for command in commands:
                database.submit(command)
            asyncio.run(database.commit())
    except InUseError:
        Spool(db or DEFAULT_DB).leave(commands)
        say(f"Handed to the evercrawl that is using {db or DEFAULT_DB}.")
        return
    if any(isinstance(command, Seed) or command.action == Action.RUN for command in commands):
        say(f"Saved in {db or DEFAULT_DB}. `evercrawl serve` runs the seeds, or `evercrawl crawl --due` once.")


def _has_store(db: Path | None) -> bool:
    return bool(cluster_settings(db)) or (db or DEFAULT_DB).exists()


def _stored_seeds(db: Path | None) -> list[dict[str, Any]]:
    with open_store(db) as store:
        return list(store.seeds.valid())


def _resolve(names: list[str], db: Path | None) -> list[str]:
    is_cluster = bool(cluster_settings(db))
    try:
        with open_store(db) as store:
            deadline = time.monotonic() + LISTING_DELAY_SECONDS * is_cluster
            while True:
                known = store.seeds.with_rejected()
                found = {name: _ids_named(name, known) for name in names}
                if all(found.values()) or time.monotonic() >= deadline:
                    break
                time.sleep(0.3)
    except FatalError as error:
        if not is_cluster:
            raise
        say(f"{error} Sending the command unchecked.")
        return [seed_id for name in names for seed_id in _possible_ids(name)]
    if missing := [name for name, ids in found.items() if not ids]:
        raise FatalError(f"No seed has the id or URL {missing[0]!r}. `evercrawl seeds list` shows them all.")
    return [seed_id for ids in found.values() for seed_id in ids]


def _ids_named(name: str, known: list[dict[str, Any]]) -> set[str]:
    ids, url = _possible_ids(name), _as_url(name)
    by_url = {seed["id"] for seed in known if seed["id"] in ids or (url and seed.get("url") == url)}
    return {name} if name in by_url else by_url


def _possible_ids(name: str) -> list[str]:
    from evercrawl_core.seeds import seed_id_of

    url = _as_url(name)
    return [name[:200], seed_id_of(Seed(url))] if url else [name[:200]]


def _as_url(name: str) -> str | None:
    from evercrawl_core.seed_fields import clean_url

    with suppress(ValueError):
        return clean_url(name)
    return None


def _change(command: Seed | SeedCommand | Exception, stored: dict[str, dict[str, Any]]) -> tuple[str, str]:
    from evercrawl_core.plain import to_plain
    from evercrawl_core.secrets import without_secrets
    from evercrawl_core.seed_parts import fingerprint_of
    from evercrawl_core.seeds import seed_id_of

    if isinstance(command, Exception):
        return "invalid", str(command)
    if isinstance(command, SeedCommand):
        return command.action, command.id
    old, new = stored.get(seed_id_of(command)), to_plain(without_secrets(command)) | {"id": seed_id_of(command)}
    change = "added" if old is None else "unchanged" if old["fingerprint"] == fingerprint_of(command) else "changed"
    plain = to_plain(Seed(""))
    return change, " ".join(f"{name}={value!r:.200}" for name, value in new.items() if value != plain[name])


def _listed(seed: dict[str, Any]) -> tuple[object, ...]:
    if seed["state"] == "rejected":
        return seed["id"], seed["state"], None, None, None, None, seed["reason"]
    schedule = f"{seed['scheduler']} {seed['timezone']}" if seed["scheduler"] else "once"
    next_run = seed["next_run_at"] and seed["next_run_at"][:19] + "Z"
    return seed["id"], seed["state"], seed["url"], schedule, f"{seed['rate']:g}/s", next_run, None
