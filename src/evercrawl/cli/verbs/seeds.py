from collections.abc import Sequence
from contextlib import nullcontext
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from evercrawl.cli.options import DEFAULT_DB, AsJson, Db
from evercrawl.cli.printing import print_table, say
from evercrawl.cli.seed_delivery import submit, warn_of_overridden_seeds
from evercrawl.cli.seed_names import resolve_names
from evercrawl.cli.seed_options import Watch, seeds_from, with_seed_options
from evercrawl.cli.store_choice import cluster_settings, open_store
from evercrawl_core.contracts.records.seeds import Action, Seed, SeedCommand
from evercrawl_core.errors import FatalError
from evercrawl_files.formats import print_json_lines

if TYPE_CHECKING:
    from evercrawl_core.seeds.validation import InvalidSeedError

app = typer.Typer(name="seeds", help="Add, list and steer the shops to watch.", no_args_is_help=True)
Names = Annotated[list[str], typer.Argument(metavar="SEED...", help="Ids or URLs.")]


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
    from evercrawl_core.seeds.validation import seed_id_of

    own = {"id": seed_id, "cron": cron, "timezone": timezone, "spread": spread, "priority": priority}
    seeds = seeds_from(urls, fields | own, watch=watch)
    if seed_id and len(seeds) > 1:
        raise typer.BadParameter("it names one seed, and there are several URLs", param_hint="--id")
    for fault in _faults_in_secrets(seeds, db).values():
        raise typer.BadParameter(str(fault))
    warn_of_overridden_seeds(seeds, db)
    submit([*seeds], db)
    print(*map(seed_id_of, seeds), sep="\n")


@app.command()
def apply(
    file: Annotated[Path, typer.Argument(metavar="FILE", exists=True, dir_okay=False, allow_dash=True, help="Or -.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only tell what it would do.")] = False,
    db: Db = None,
) -> None:
    """Add or change the seeds of a file: JSON, JSON Lines, CSV, xlsx, or a URL a line.

    Invalid ones are named, and the others applied. Seeds that the file lacks stay.
    """
    from evercrawl_files.seed_files import Entry, read_seed_file

    entries = read_seed_file(file, say)
    if not entries:
        raise FatalError(f"{file} holds no seeds.")
    for index, fault in _faults_in_secrets([entry.command for entry in entries], db).items():
        entries[index] = Entry(entries[index].place, fault)
    valid = [entry.command for entry in entries if not isinstance(entry.command, Exception)]
    warn_of_overridden_seeds(valid, db)
    if dry_run:
        stored = {seed["id"]: seed for seed in _stored_seeds(valid, db)} if _has_store(db) else {}
        print_table(("WHERE", "CHANGE", "SEED"), [(entry.place, *_change(entry.command, stored)) for entry in entries])
    else:
        submit(valid, db)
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

    from evercrawl_core.runtime.kafka.clients import Kafka
    from evercrawl_core.runtime.settings import load_settings
    from evercrawl_core.seeds.encryption import Keyring
    from evercrawl_scheduler.partition.seed_export import seeds_of

    settings = load_settings()
    kafka = Kafka.of(settings)
    if source == kafka.namespace:
        raise typer.BadParameter("it is this installation's own EVERCRAWL_NAMESPACE", param_hint="--from")
    commands = list(seeds_of(replace(kafka, namespace=source), Keyring(settings.key_file)))
    submit(commands, None)
    say(f"{sum(isinstance(command, Seed) for command in commands)} copied.")


@app.command("list")
def list_seeds(as_json: AsJson = False, db: Db = None) -> None:
    """List the seeds, with the reason if one was rejected or its shop is in trouble."""
    with open_store(db) as store:
        seeds = sorted(store.seeds.with_rejected(), key=lambda seed: (seed["state"] == "rejected", seed["id"]))
        last_runs = {} if as_json else store.runs.last_by_seed()
    if as_json:
        print_json_lines(seeds)
    else:
        from evercrawl_store.listed_seeds import ListedSeeds

        valid = ListedSeeds(seed for seed in seeds if seed["state"] != "rejected")
        labels = [label for label in ("name", "tags") if any(seed.get(label) for seed in seeds)]
        rows = (
            (
                *_listed(seed),
                *_labels(seed, labels),
                seed.get("reason") or _trouble(seed, last_runs) or valid.overruling(seed["id"]),
            )
            for seed in seeds
        )
        print_table(("ID", "STATE", "URL", "SCHEDULE", "RATE", "NEXT RUN", *map(str.upper, labels), "REASON"), rows)


def _command(action: Action, help: str) -> None:
    def verb(names: Names, db: Db = None) -> None:
        submit([SeedCommand(action, seed_id) for seed_id in resolve_names(names, db)], db)

    app.command(action, help=help)(verb)


_command(Action.PAUSE, "Start no runs, and hold the open one.")
_command(Action.RESUME, "Undo a pause. Ticks that were missed become one run.")
_command(Action.RUN, "Run now, or after the open run.")
_command(Action.CANCEL, "End the open run. The schedule stays.")
_command(Action.REMOVE, "Forget a seed or a rejection, and end its run. Its prices stay.")


def _trouble(seed: dict[str, Any], last_runs: dict[tuple[str, str], dict[str, Any]]) -> str | None:
    from evercrawl_core.causes.advice import with_advice
    from evercrawl_store.seeds import why_paused
    from evercrawl_store.shop_health import health_of

    last = last_runs.get((seed["site"], seed["id"]))
    # Judged as of its due time: on one machine a run waits for the next command, which is no trouble.
    found = health_of(seed, last, datetime.fromisoformat(seed["next_run_at"] or "2000-01-01T00:00Z"))
    return why_paused(seed) or (found.cause and with_advice(found.cause, found.advice))


def _faults_in_secrets(commands: Sequence[object], db: Path | None) -> dict[int, "InvalidSeedError"]:
    from evercrawl_store.seed_edits import faults_in_secrets

    return faults_in_secrets(commands, lambda: open_store(db) if _has_store(db) else nullcontext())


def _has_store(db: Path | None) -> bool:
    return bool(cluster_settings(db)) or (db or DEFAULT_DB).exists()


def _stored_seeds(commands: Sequence[Seed | SeedCommand], db: Path | None) -> list[dict[str, Any]]:
    from evercrawl_core.seeds.validation import seed_id_of

    with open_store(db) as store:
        return list(store.seeds.valid({seed_id_of(one) for one in commands if isinstance(one, Seed)}))


def _change(command: Seed | SeedCommand | Exception, stored: dict[str, dict[str, Any]]) -> tuple[str, str]:
    from evercrawl_core.contracts.plain import to_plain
    from evercrawl_core.seeds.request_options import fingerprint_of
    from evercrawl_core.seeds.secrets import has_hidden_values, without_secrets
    from evercrawl_core.seeds.validation import seed_id_of

    if isinstance(command, Exception):
        return "invalid", str(command)
    if isinstance(command, SeedCommand):
        return command.action, command.id
    old, new = stored.get(seed_id_of(command)), to_plain(without_secrets(command)) | {"id": seed_id_of(command)}
    compared = {"fingerprint": fingerprint_of(command), "name": command.name, "tags": command.tags}
    if has_hidden_values(command):  # it is as it was listed, or else has changed
        compared = to_plain(command) | {"id": new["id"]}
    change = "added" if old is None else "unchanged" if old | compared == old else "changed"
    plain = to_plain(Seed(""))
    return change, " ".join(f"{name}={value!r:.200}" for name, value in new.items() if value != plain[name])


def _labels(seed: dict[str, Any], wanted: list[str]) -> list[str | None]:
    labels = {"name": seed.get("name"), "tags": ",".join(seed.get("tags", ()))}
    return [labels[label] for label in wanted]


def _listed(seed: dict[str, Any]) -> tuple[object, ...]:
    if seed["state"] == "rejected":
        return seed["id"], seed["state"], None, None, None, None
    schedule = f"{seed['scheduler']} {seed['timezone']}" if seed["scheduler"] else "once"
    next_run = seed["next_run_at"] and seed["next_run_at"][:19] + "Z"
    return seed["id"], seed["state"], seed["url"], schedule, f"{seed['rate']:g}/s", next_run
