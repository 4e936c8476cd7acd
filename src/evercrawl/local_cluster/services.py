"""Starts replicas of the services, each as its own `evercrawl run`."""

import json
import os
import subprocess
import sys
from collections import Counter
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from typing import Self

from evercrawl.local_cluster.process import Process, stop_all
from evercrawl_core.contracts.service_names import RING, ServiceName
from evercrawl_core.errors import FatalError

EVERCRAWL = (sys.executable, "-P", "-m", "evercrawl")
STORELESS = {*RING, ServiceName.RENDERER} - {ServiceName.WRITER}
_NO_CASSANDRA = {f"EVERCRAWL_CASSANDRA{end}": "" for end in ("", "_CA", "_USER", "_PASSWORD")}


class Services:
    """A context manager."""

    def __init__(self, folder: Path, variables: dict[str, str], new_process: type[Process] = Process) -> None:
        self.variables = variables
        self._new_process = new_process
        self.processes: list[Process] = []
        self._folder = folder.resolve()
        self._started: Counter[str] = Counter()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        stop_all(self.processes, grace=15)

    def init(self, *options: str) -> list[str]:
        """Returns the lines that it said."""
        command = [*EVERCRAWL, "init", *options]
        result = subprocess.run(command, env=os.environ | self.variables, capture_output=True, text=True)
        if result.returncode:
            raise FatalError(result.stderr.strip().removeprefix("evercrawl: "))
        return result.stderr.splitlines()

    def start(self, *services: str, **variables: str) -> list[Process]:
        """Returns once each has joined its group."""
        started = [self.spawn(service, **variables) for service in services]
        for process in started:
            process.await_ready(partial(is_ready, process))
        return started

    def spawn(self, service: str, **variables: str) -> Process:
        self._started[service] += 1
        name = f"{service}-{self._started[service]}"
        (self._folder / f"{name}.log").unlink(missing_ok=True)
        command = [*EVERCRAWL, "run", service, "--host=127.0.0.1", "--port=0"]
        variables = self.variables | variables | (_NO_CASSANDRA if service in STORELESS else {})
        self.processes.append(self._new_process(name, command, self._folder, variables))
        return self.processes[-1]


def port_of(replica: Process) -> int | None:
    lines = replica.log.read_text(errors="replace").split("\n")[:-1]
    ports = [json.loads(line)["port"] for line in lines if '"event": "starting"' in line]
    return ports[-1] if ports else None


def is_ready(replica: Process) -> bool:
    if (port := port_of(replica)) is None:
        return False
    connection = HTTPConnection(replica.address, port, timeout=5)
    try:
        connection.request("GET", "/readyz")
        return connection.getresponse().status == 200
    except OSError:
        return False
    finally:
        connection.close()
