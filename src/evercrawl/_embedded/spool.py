"""A folder beside the SQLite file, where seeds wait for the process that holds its lock."""

import json
import os
import time
from pathlib import Path

from evercrawl_core.plain import to_plain
from evercrawl_core.records import Seed, SeedCommand
from evercrawl_core.seeds import parse_entry


class Spool:
    def __init__(self, db: Path) -> None:
        self._folder = Path(f"{db.resolve()}.seeds")

    def leave(self, commands: list[Seed | SeedCommand]) -> None:
        """They are on the disk once it returns."""
        self._folder.mkdir(mode=0o700, exist_ok=True)
        draft = self._folder / f"{time.time_ns()}-{os.getpid()}.partial"
        with draft.open("w") as file:
            json.dump(list(map(to_plain, commands)), file)
            file.flush()
            os.fsync(file)
        draft.replace(draft.with_suffix(".json"))

    def waiting(self) -> dict[Path, list[Seed | SeedCommand]]:
        """Oldest first. The reader deletes a file once it has committed its commands."""
        return {
            file: list(map(parse_entry, json.loads(file.read_text()))) for file in sorted(self._folder.glob("*.json"))
        }
