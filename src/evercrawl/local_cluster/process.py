"""A child process with a log file, which never outlives its parent."""

import ctypes
import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from evercrawl_core.errors import FatalError

_PR_SET_PDEATHSIG, _PR_SET_TIMERSLACK = 1, 29
_libc = ctypes.CDLL(None)


class Process:
    address = "127.0.0.1"

    def __init__(
        self,
        name: str,
        command: Sequence[str | Path],
        folder: Path,
        variables: Mapping[str, str] | None = None,
        *,
        timer_slack: float = 0,
    ) -> None:
        """`timer_slack` is how many seconds its short sleeps may run over."""
        self._timer_slack = timer_slack
        self.name = name
        self.log = folder / f"{name}.log"
        self._command = command
        self._variables = {**os.environ, **(variables or {})}
        self.start()

    def start(self) -> None:
        """Call this from the main thread: Linux ties the child's life to the thread that started it."""
        with self.log.open("ab") as log:
            self._child = subprocess.Popen(
                self._command,
                cwd=self.log.parent,
                env=self._variables,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # Ctrl-C reaches only the parent, which stops things in order
                preexec_fn=self._prepare_the_child,
            )

    def _prepare_the_child(self) -> None:
        _libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        _libc.prctl(_PR_SET_TIMERSLACK, int(self._timer_slack * 1e9))

    @property
    def pid(self) -> int:
        return self._child.pid

    @property
    def exit_status(self) -> int | None:
        return self._child.poll()

    def send(self, number: signal.Signals) -> None:
        self._child.send_signal(number)

    def wait(self, seconds: float) -> int:
        """The exit status; a process that takes longer is killed."""
        try:
            return self._child.wait(seconds)
        except subprocess.TimeoutExpired:
            self._child.kill()
            return self._child.wait()

    def await_ready(self, is_ready: Callable[[], bool], seconds: float = 180) -> None:
        deadline = time.monotonic() + seconds
        while not is_ready():
            if self.exit_status is not None or time.monotonic() > deadline:
                tail = self.log.read_text(errors="replace")[-2000:]
                raise FatalError(f"{self.name} did not start. The end of {self.log}:\n{tail}")
            time.sleep(0.1)


def stop_all(processes: Iterable[Process], grace: float) -> None:
    stopping = list(processes)
    for process in stopping:
        process.send(signal.SIGTERM)
    deadline = time.monotonic() + grace
    for process in stopping:
        process.wait(max(deadline - time.monotonic(), 0))


def is_listening(host: str, port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((host, port)) == 0


def free_ports(count: int, start: int = 19092) -> list[int]:
    """Below the range of outgoing connections, so that none takes a port while its server starts."""
    ports: list[int] = []
    for port in range(start, 32768):
        with socket.socket() as probe:
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        ports.append(port)
        if len(ports) == count:
            return ports
    raise FatalError("There are too few free ports on 127.0.0.1.")
