"""A folder beside the SQLite file, where seeds, other records and replays wait for the process that holds its lock."""

import base64
import json
import os
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from evercrawl_core.contracts.codec import Decoder, encode
from evercrawl_core.contracts.plain import to_plain
from evercrawl_core.contracts.records.dead_letters import DeadLetter
from evercrawl_core.contracts.records.kinds import kinds_on
from evercrawl_core.contracts.records.seeds import Seed, SeedCommand
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.runtime.private_files import create_private
from evercrawl_core.seeds.validation import parse_entry


class Spool:
    def __init__(self, db: Path) -> None:
        self._folder = Path(f"{db.resolve()}.seeds")

    def leave(self, commands: list[Seed | SeedCommand]) -> None:
        """They are on the disk once it returns."""
        self._write(list(map(to_plain, commands)), ".json")

    def leave_records(self, topic: Topic, records: Sequence[object]) -> None:
        self._write([topic, *(base64.b64encode(encode(one)).decode() for one in records)], ".records")

    def leave_replay(self, number: int, letter: DeadLetter) -> None:
        self._write([number, base64.b64encode(encode(letter)).decode()], ".replay")

    def waiting(self) -> dict[Path, list[Seed | SeedCommand]]:
        """Oldest first. The reader deletes a file once it has committed its commands."""
        return {
            file: list(map(parse_entry, json.loads(file.read_text()))) for file in sorted(self._folder.glob("*.json"))
        }

    def has_records(self) -> bool:
        return any(self._folder.glob("*.records"))

    def next_records(self) -> tuple[Path, Topic, list[Any]] | None:
        if (file := min(self._folder.glob("*.records"), default=None)) is None:
            return None
        name, *values = json.loads(file.read_text())
        decoder, kinds = Decoder(), kinds_on(Topic(name))
        return file, Topic(name), [decoder.decode(base64.b64decode(one), *kinds) for one in values]

    def has_replays(self) -> bool:
        return any(self._folder.glob("*.replay"))

    def replays(self) -> Iterator[tuple[Path, int, DeadLetter]]:
        for file in sorted(self._folder.glob("*.replay")):
            number, letter = json.loads(file.read_text())
            yield file, number, Decoder().decode(base64.b64decode(letter), DeadLetter)

    def _write(self, entries: list[Any], suffix: str) -> None:
        self._folder.mkdir(mode=0o700, exist_ok=True)
        draft = self._folder / f"{time.time_ns()}-{os.getpid()}.partial"
        create_private(draft)
        with draft.open("w") as file:
            json.dump(entries, file)
            file.flush()
            os.fsync(file)
        draft.replace(draft.with_suffix(suffix))
