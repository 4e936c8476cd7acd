"""Writes the sample of a new format version. Usage, in `tests/`: python -m formats.sample NAME"""

import base64
import dataclasses
import enum
import gzip
import json
import shutil
import sqlite3
import sys
import typing
from contextlib import closing
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from types import UnionType

from evercrawl_core.contracts.bundled import SCHEMAS
from evercrawl_core.contracts.codec import encode, schema_versions
from evercrawl_core.contracts.plain import to_plain
from evercrawl_core.contracts.records.kinds import record_kinds
from evercrawl_scheduler.state import rows
from evercrawl_store.sqlite import STORED_TABLES
from support.command import eventually
from support.modes import ALLOWED, OneMachine
from support.shop import Reply, Shop

PORT = 18765  # below the ports that the kernel hands out
SCHEDULED, INTERRUPTED = "127.0.200.1", "127.0.200.2"
KINDS = record_kinds() | vars(rows)
_LEAVES = {
    str: "Pão",
    int: 7,
    float: 1.5,
    bool: True,
    bytes: b"\0\xff",
    Decimal: Decimal("12.90"),
    datetime: datetime(2026, 12, 1, 2, 30, tzinfo=UTC),
}


def record_names():
    schemas = (json.loads(file.read_text()) for file in schema_versions()[-1].iterdir())
    return sorted(schema["name"] for schema in schemas if schema["type"] == "record")


def fields_as_json(record):
    return json.loads(json.dumps(to_plain(record), default=str))


def _filled(hint, name=""):
    """No field is empty, and each text holds its field's name, so that a lost or swapped one shows."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is UnionType:
        return _filled(arguments[0], name)
    if origin is list:
        return [_filled(arguments[0], name)]
    if origin is dict:
        return {"key": _filled(arguments[1], name)}
    if dataclasses.is_dataclass(hint):
        hints = typing.get_type_hints(hint)
        return hint(**{one.name: _filled(hints[one.name], one.name) for one in dataclasses.fields(hint)})
    if issubclass(hint, enum.Enum):
        return list(hint)[-1]
    return _LEAVES[hint] + {str: f" {name}", int: len(name)}[hint] if hint in (str, int) else _LEAVES[hint]


def _record_lines():
    for name in record_names():
        record = _filled(KINDS[name])
        yield {"record": name, "avro": base64.b64encode(encode(record)).decode(), "fields": fields_as_json(record)}


def _crawl(machine):
    """Leaves two runs of a seed, with a new price and a lost product, and a crawl that was killed."""
    with closing(Shop(address=SCHEDULED, port=PORT).stock(3)) as shop:
        shop.routes["/p/1"] = Reply(
            gzip.compress(shop.routes["/p/1"].encode() + b" " * 999), headers={"Content-Encoding": "gzip"}
        )
        machine.run_seed(shop)
        shop.set_price(0, "0.90", regular="1.00")
        del shop.routes["/p/2"]
        machine.run_seed(shop)
    with closing(Shop(address=INTERRUPTED, port=PORT).stock(3)) as shop:
        shop.routes["/p/2"] = Reply(delay=600)
        crawl = machine.start("crawl", shop.url, "--rate", 200)
        eventually(lambda: machine.peek_runs(shop) and len(machine.export(shop)) == 2)
        crawl.kill()
        crawl.communicate()


def _answers(machine):
    run = machine.rows("runs", "--json", "--site", SCHEDULED)[-1]["run_id"]
    listings = ("export", "export --history", "runs --json", "seeds list --json", "changes --json", f"pages list {run}")
    pages = (f"pages get {run} http://{SCHEDULED}:{PORT}/p/{number}" for number in (0, 1))
    yield from ({"command": command, "rows": machine.rows(*command.split())} for command in listings)
    yield from ({"command": command, "text": machine(*command.split()).stdout} for command in pages)


def write_sample(folder):
    folder.mkdir()
    shutil.copytree(SCHEMAS / "cql", folder / "cql")
    with TemporaryDirectory() as scratch:
        machine = OneMachine(Path(scratch), {"EVERCRAWL_ALLOW_NETWORKS": ALLOWED})
        _crawl(machine)
        for name, lines in (("records.jsonl", _record_lines()), ("answers.jsonl", _answers(machine))):
            (folder / name).write_text("".join(json.dumps(line) + "\n" for line in lines))
        with closing(sqlite3.connect(Path(scratch, "evercrawl.db"), isolation_level=None)) as db:
            for table in STORED_TABLES:
                db.execute(f"UPDATE {table} SET expires = NULL")
            db.execute("VACUUM INTO ?", [f"{scratch}/compact.db"])
        (folder / "sqlite.db.gz").write_bytes(gzip.compress(Path(scratch, "compact.db").read_bytes(), mtime=0))


if __name__ == "__main__":
    write_sample(Path(__file__).parent / sys.argv[1])
