"""Notices that a file of authorities was renewed. Clients read theirs only once, so the replica must restart."""

import asyncio
import os
import sys
import time
from pathlib import Path

from evercrawl_core.errors import FatalError, UnavailableError
from evercrawl_core.runtime.kafka.clients import Kafka
from evercrawl_core.runtime.kafka.installation import CONNECT_SECONDS, check_installation, reach
from evercrawl_core.runtime.logs import warn_rarely
from evercrawl_core.runtime.settings import Settings, load_settings

LOOK_SECONDS = 5
RESTART_SECONDS = 120
_RESTARTED = "_EVERCRAWL_RESTARTED"


class AuthorityFiles:
    """Make it before any client, so that no renewal falls in between."""

    def __init__(self, settings: Settings) -> None:
        # Cassandra's is read anew whenever no node can be reached.
        self._files: list[Path] = [file for file in (settings.kafka_ca, settings.redis_ca) if file]
        self._in_use = self._read()

    async def renewed(self) -> None:
        """Returns once they have changed, and a new process could start with them."""
        while True:
            await asyncio.sleep(LOOK_SECONDS)
            try:
                if self._read() != self._in_use:
                    await asyncio.to_thread(reach, Kafka.of(load_settings()), CONNECT_SECONDS)
                    return
            except (OSError, FatalError) as error:
                warn_rarely("keeping the old authorities, as the new ones do not work yet", cause=str(error))

    def _read(self) -> list[bytes]:
        return [file.read_bytes() for file in self._files]


def restart() -> None:
    os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | {_RESTARTED: "1"})


def partitions_at_the_start(kafka: Kafka) -> int:
    """All replicas restart together, which can swamp a broker. They wait, since nothing may be there to start them."""
    deadline = time.monotonic() + (RESTART_SECONDS if os.environ.pop(_RESTARTED, None) else 0)
    while True:
        try:
            return check_installation(kafka)
        except (FatalError, UnavailableError) as error:
            if time.monotonic() >= deadline:
                raise
            warn_rarely("waiting for a dependency", cause=str(error))
            time.sleep(1)
