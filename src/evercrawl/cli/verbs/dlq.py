import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from evercrawl.cli.options import AsJson
from evercrawl.cli.printing import print_table, say
from evercrawl.files.formats import print_json_lines
from evercrawl_core.contracts.records.dead_letters import DeadLetter
from evercrawl_core.contracts.records.kinds import record_kinds
from evercrawl_core.contracts.records.seeds import Seed
from evercrawl_core.contracts.service_names import ServiceName
from evercrawl_core.errors import BadRecordError

if TYPE_CHECKING:
    from evercrawl_core.runtime.kafka.dead_letter_office import DeadLetterOffice

app = typer.Typer(name="dlq", help="Read a cluster's dead letters, and bring them back.", no_args_is_help=True)
OfService = Annotated[ServiceName | None, typer.Option(metavar="NAME", help="Only those of this service.")]


@app.command("list")
def list_letters(
    service: OfService = None,
    with_replayed: Annotated[bool, typer.Option("--all", help="Also those that were replayed.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the records that services have set aside, oldest first."""
    from evercrawl_store.documents import rfc3339

    office = _office()
    replays = office.replays()
    rows = (
        _summary(number, letter) | {"replayed_at": rfc3339(replays.get(number))}
        for number, letter in office.letters()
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
    raw: Annotated[bool, typer.Option("--raw", help="Only the record's bytes, secrets and all.")] = False,
) -> None:
    """Print a dead letter with its record, as JSON."""
    office = _office()
    letter = office.letter(number)
    if raw:
        sys.stdout.buffer.write(office.value_of(letter) or b"")
    else:
        print(json.dumps(_summary(number, letter) | {"record": _record(office, letter)}, indent=2, default=_shown))


@app.command()
def replay(
    numbers: Annotated[list[int] | None, typer.Argument(metavar="ID...", min=0)] = None,
    everything: Annotated[bool, typer.Option("--all", help="All that have not been replayed.")] = False,
    service: OfService = None,
    value: Annotated[
        Path | None, typer.Option(metavar="FILE", exists=True, dir_okay=False, help="Send these mended bytes instead.")
    ] = None,
) -> None:
    """Send dead letters back to their topics, once their cause is mended."""
    if bool(numbers) == everything or (value and len(numbers or ()) != 1):
        raise typer.BadParameter("give either ids or --all; --value goes with one id")
    office = _office()
    if numbers:
        named = [(number, office.letter(number)) for number in numbers]
        letters = iter([(number, replace(one, value=value.read_bytes()) if value else one) for number, one in named])
    else:
        replays = office.replays()
        letters = (pair for pair in office.letters() if pair[0] not in replays)
    say(f"{office.replay(pair for pair in letters if service in (None, pair[1].service))} replayed.")


def _office() -> "DeadLetterOffice":
    from evercrawl_core.runtime.kafka.clients import Kafka
    from evercrawl_core.runtime.kafka.dead_letter_office import DeadLetterOffice
    from evercrawl_core.runtime.settings import load_settings

    return DeadLetterOffice(Kafka.of(load_settings()))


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


def _record(office: "DeadLetterOffice", letter: DeadLetter) -> object:
    """None for bytes that are no record. They are not shown, since they may hold a secret."""
    from evercrawl_core.contracts.plain import to_plain
    from evercrawl_core.contracts.topics import Topic, spec_of
    from evercrawl_core.seeds.secrets import without_secrets

    try:
        kinds = [record_kinds()[name] for name in spec_of(Topic(letter.topic)).schemas]
        record: Any = office.decoder.decode(office.value_of(letter), *kinds)
    except (BadRecordError, ValueError):
        return None
    for name in ("seed", "access"):
        if part := getattr(record, name, None):
            record = replace(record, **{name: without_secrets(part)})
    return to_plain(without_secrets(record) if isinstance(record, Seed) else record)


def _shown(value: object) -> str:
    return f"({len(value)} bytes)" if isinstance(value, bytes) else str(value)
