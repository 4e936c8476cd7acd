"""The CPU time and the memory of processes, with their children."""

import os
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Cost:
    cpu: float  # seconds
    wall: float
    peak: int  # megabytes, of the largest process


def cpu_seconds(pid: int) -> float:
    return sum(sum(map(int, stat.rpartition(")")[2].split()[11:15])) for stat in _read(pid, "stat")) / 100


def peak_megabytes(pid: int) -> int:
    peaks = (status.partition("VmHWM:")[2].split()[:1] for status in _read(pid, "status"))
    return max((int(peak[0]) // 1024 for peak in peaks if peak), default=0)


def measure(command: Sequence[object], folder: Path, is_enough: Callable[[], bool] = bool, **variables: str) -> Cost:
    """Of a command, until it ends or `is_enough`."""
    started, peak = time.monotonic(), 0
    with (folder / "stderr").open("w") as log:
        words, quiet = list(map(str, command)), subprocess.DEVNULL
        variables = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | variables  # an installed program is compiled once
        child = subprocess.Popen(words, cwd=folder, env=variables, stdout=quiet, stderr=log)
    while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
        peak = max(peak, peak_megabytes(child.pid))
        if is_enough():
            cost = Cost(cpu_seconds(child.pid), time.monotonic() - started, peak)
            child.kill()
            child.wait()
            return cost
        time.sleep(0.01 if time.monotonic() - started < 1 else 0.1)
    assert ended[1] == 0, (folder / "stderr").read_text()[-2000:]
    return Cost(ended[2].ru_utime + ended[2].ru_stime, time.monotonic() - started, peak)


def _read(pid: int, name: str) -> Iterator[str]:
    with suppress(FileNotFoundError, ProcessLookupError):  # it has just ended
        yield Path(f"/proc/{pid}/{name}").read_text()
        for task in Path(f"/proc/{pid}/task").iterdir():
            for child in (task / "children").read_text().split():
                yield from _read(int(child), name)
