import json
import logging
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from evercrawl.cli.options import DEFAULT_DB, AsJson, Db
from evercrawl.cli.printing import print_table, say
from evercrawl.cli.store_choice import cluster_settings
from evercrawl_core.contracts.records.dead_letters import DeadLetter
from evercrawl_core.contracts.records.seeds import Seed
from evercrawl_core.contracts.service_names import ServiceName
from evercrawl_core.errors import BadRecordError
from evercrawl_files.formats import print_json_lines

if TYPE_CHECKING:
    from evercrawl_core.runtime.dead_letters import DeadLetters

app = typer.Typer(name="dlq", help="Read the dead letters, and bring them back.", no_args_is_help=True)
OfService = Annotated[ServiceName | None, typer.Option(metavar="NAME", help="Only those of this service.")]


@app.command("list")
def list_letters(
    service: OfService = None,
    with_replayed: Annotated[bool, typer.Option("--all", help="Also those that were replayed.")] = False,
    as_json: AsJson = False,
    db: Db = None,
) -> None:
    """List the records that services have set aside, oldest first."""
    from evercrawl_store.documents import rfc3339

    with _opened(db) as log:
        replays = log.replays()
        rows = (
            _summary(number, letter) | {"replayed_at": rfc3339(replays.get(number))}
            for number, letter in log.letters()
            if service in (None, letter.service) and (with_replayed or number not in replays)
        )
        if as_json:
            print_json_lines(rows)
        else:
            columns = ("id", "failed_at", "service", "topic", "site", "reason", *["replayed_at"] * with_replayed)
            print_table([name.upper() for name in columns], ([row[name] for name in columns] for row in rows))


@app.command()
def show(
    number: Annotated[int, typer.Argument(metavar="ID", min=0)],
    raw: Annotated[bool, typer.Option("--raw", help="Only the record's bytes, a seed's secrets too.")] = False,
    db: Db = None,
) -> None:
    """Print a dead letter with its record, as JSON."""
    with _opened(db) as log:
        letter = log.letter(number)
        if raw:
            sys.stdout.buffer.write(log.value_of(letter) or b"")
        else:
            print(json.dumps(_summary(number, letter) | {"record": _record(log, letter)}, indent=2, default=_shown))


@app.command()
def replay(
    numbers: Annotated[list[int] | None, typer.Argument(metavar="ID...", min=0)] = None,
    everything: Annotated[bool, typer.Option("--all", help="All that have not been replayed.")] = False,
    service: OfService = None,
    value: Annotated[
        Path | None, typer.Option(metavar="FILE", exists=True, dir_okay=False, help="Send these mended bytes instead.")
    ] = None,
    db: Db = None,
) -> None:
    """Send dead letters back to their topics, once their cause is mended."""
    if bool(numbers) == everything or (value and len(numbers or ()) != 1):
        raise typer.BadParameter("give either ids or --all; --value goes with one id")
    with _opened(db) as log:
        if numbers:
            named = [(number, log.letter(number)) for number in numbers]
            letters = iter(
                [(number, replace(one, value=value.read_bytes()) if value else one) for number, one in named]
            )
        else:
            replays = log.replays()
            letters = (pair for pair in log.letters() if pair[0] not in replays)
        wanted = (pair for pair in letters if service in (None, pair[1].service))
        gone: list[int] = []
        _replay(log, _with_secrets(log, wanted, gone), db)
    if gone:
        raise typer.Exit(1)


@contextmanager
def _opened(db: Path | None) -> Iterator["DeadLetters"]:
    if settings := cluster_settings(db):
        from evercrawl_core.runtime.kafka.clients import Kafka
        from evercrawl_core.runtime.kafka.dead_letter_topic import DeadLetterTopic

        yield DeadLetterTopic(Kafka.of(settings))
    else:
        from evercrawl.embedded.dead_letters import DeadLetterFile
        from evercrawl_store.sqlite import SqliteBackend

        with closing(SqliteBackend(db or DEFAULT_DB, create=False)) as file:
            yield DeadLetterFile(file)


def _with_secrets(
    log: "DeadLetters", letters: Iterator[tuple[int, DeadLetter]], gone: list[int]
) -> Iterator[tuple[int, DeadLetter]]:
    """One whose secrets are gone holds up no other. Its id is added to `gone`."""
    from evercrawl_core.runtime.kafka.dead_letter_topic import DeadLetterTopic, RecordGoneError, lacks_secrets

    for number, letter in letters:
        try:
            if isinstance(log, DeadLetterTopic):
                letter = log.with_secrets(letter)
            elif lacks_secrets(letter):
                raise RecordGoneError("One machine does not keep its secrets. Send it anew.")
        except RecordGoneError as error:
            say(f"Dead letter {number} is not replayed. {error}")
            gone.append(number)
        else:
            yield number, letter


def _replay(log: "DeadLetters", letters: Iterator[tuple[int, DeadLetter]], db: Path | None) -> None:
    from evercrawl.embedded.file_lock import InUseError
    from evercrawl.embedded.replay import run_replays, spool_replays
    from evercrawl_core.runtime.kafka.dead_letter_topic import DeadLetterTopic
    from evercrawl_core.runtime.logs import log_as_json

    if isinstance(log, DeadLetterTopic):
        say(f"{log.replay(letters)} replayed.")
        return
    count = spool_replays(db or DEFAULT_DB, letters)
    log_as_json("replay", logging.WARNING)
    try:
        run_replays(db or DEFAULT_DB)
    except InUseError:
        say(f"{count} handed to the evercrawl that is using {db or DEFAULT_DB}." if count else "0 replayed.")
    else:
        say(f"{count} replayed.")


def _summary(number: int, letter: DeadLetter) -> dict[str, Any]:
    from evercrawl_store.documents import rfc3339

    site, request_id = (
        letter.headers.get(name, b"").decode(errors="replace") or None for name in ("site", "request-id")
    )
    return {
        "id": number,
        "failed_at": rfc3339(letter.failed_at),
        "service": letter.service,
        "reason": letter.reason,
        "topic": letter.topic,
        "partition": letter.partition,
        "offset": letter.offset,
        "site": site,
        "request_id": request_id,
        "bytes": len(letter.value or b""),
    }


def _record(log: "DeadLetters", letter: DeadLetter) -> object:
    """None for bytes that are no record. They are not shown, since they may hold a secret."""
    from evercrawl_core.catalog.entries import edit_from_text
    from evercrawl_core.contracts.codec import MARKER
    from evercrawl_core.contracts.plain import to_plain
    from evercrawl_core.contracts.records.kinds import kinds_on
    from evercrawl_core.contracts.topics import Topic
    from evercrawl_core.seeds.secrets import without_secrets

    try:
        if letter.topic == Topic.CATALOG and letter.value and not letter.value.startswith(MARKER):
            return asdict(edit_from_text(letter.value))
        record: Any = log.decoder.decode(log.value_of(letter), *kinds_on(Topic(letter.topic)))
    except (BadRecordError, ValueError):
        return None
    for name in ("seed", "access"):
        if part := getattr(record, name, None):
            record = replace(record, **{name: without_secrets(part)})
    return to_plain(without_secrets(record) if isinstance(record, Seed) else record)


def _shown(value: object) -> str:
    return f"({len(value)} bytes)" if isinstance(value, bytes) else str(value)
