"""What the faults do to a process, and how long each kind may stall the crawl."""

import signal
import time
from typing import NamedTuple


class Bounds(NamedTuple):
    """In seconds. None allows any stall."""

    fetching: float | None
    storing: float | None


UNBOUNDED = Bounds(None, None)
A_REPLICAS_DEATH = Bounds(10, 15)
A_SERVERS_DEATH = Bounds(20, 20)
A_CLEAN_STOP = Bounds(5, 7)
PAST_THE_SESSION = 9
# Each fault outlasts its bound, so that a crawl which only waited for the repair would show.
REPLICA_DOWN, SERVER_DOWN = 16, 21


def kill(*processes):
    for process in processes:
        process.send(signal.SIGKILL)
    for process in processes:
        process.wait(10)


def stop(event, *processes):
    for process in processes:
        process.send(signal.SIGTERM)
    for process in processes:
        if status := process.wait(30):
            event.problems.append(f"{process.name} stopped with status {status}")


def freeze(*processes, seconds):
    for process in processes:
        process.send(signal.SIGSTOP)
    time.sleep(seconds)
    woke_at = time.time()
    for process in processes:
        process.send(signal.SIGCONT)
    return woke_at


def next_of(rig, event, processes):
    """Each in turn, so that every coordinator is hit."""
    process = processes[sum(one.kind == event.kind for one in (*rig.events, *rig.companions)) % len(processes)]
    event.target = process.name
    return process
