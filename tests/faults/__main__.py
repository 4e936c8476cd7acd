"""Runs the rig for a seed and a length, and prints what was lost, doubled and fetched again, and the stalls."""

import argparse
import random
import signal
import sys
import tempfile
import threading
import time
from collections import Counter
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median

from evercrawl.cli.printing import print_table, say
from evercrawl.local_cluster.downloads import fetch_programs
from evercrawl_core.errors import FatalError
from evercrawl_core.runtime.logs import silence_drivers
from faults.checker import check
from faults.costs import stalls_of
from faults.kinds import COMPANIONS, IN_NAMESPACES, KINDS, MAIN_KINDS, schedule
from faults.load import Load
from faults.network import move_into_own_namespaces
from faults.rig import Event, Rig

CALM_SECONDS = 1


def run(rig, faults, seconds):
    """No fault begins after `seconds`, or after a SIGTERM."""
    started, is_ending = time.time(), threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: is_ending.set())
    for kind, companions, dice in faults:
        if time.time() - started > seconds or is_ending.is_set():
            break
        evictions, idle, event = rig.pods.evictions(), idle_seconds(), Event(kind)
        rig.beside(partial(accompany, rig, companions, random.Random(dice.random())))
        try:
            KINDS[kind](rig, event, dice)
        except (AssertionError, FatalError) as error:  # a wait ran out, and the rest of a long run still counts
            event.problems.append(str(error)[:500])
        rig.replace_the_dead(event)
        rig.settle()
        time.sleep(CALM_SECONDS)
        event.end, event.behind = time.time(), rig.behind
        if not event.may_evict_any:
            evicted = (rig.pods.evictions() - evictions).keys() - event.victims
            event.problems += [f"{one.name} was healthy, and was taken for dead" for one in evicted]
        rig.events.append(event)
        tell(rig, event, companions, (idle_seconds() - idle) / (event.end - event.start))


def accompany(rig, kinds, dice):
    for kind in kinds:
        event = Event(kind, is_a_companion=True)
        COMPANIONS[kind](rig, event, dice)
        rig.companions.append(event)


def idle_seconds():
    return float(Path("/proc/uptime").read_text().split()[1])


def tell(rig, event, companions, idle_cores):
    clock, (fetching, storing) = time.strftime("%H:%M:%S", time.gmtime(event.start)), stalls_of(rig, event)
    company = f", with {' and '.join(companions)}" if companions else ""
    say(
        f"{clock} {event.kind} {event.target}{company}: {event.end - event.start:.0f} s, stalls of "
        f"{fetching.seconds:.1f} and {storing.seconds:.1f} s, {event.behind:.0f} s behind, {idle_cores:.1f} cores idle"
    )
    for problem in event.problems:
        say(f"  {problem}")


def report(rig, found):
    rows = [
        (kind, len(cost.fetching_stalls), cost.refetched, *map(summary, (cost.fetching_stalls, cost.storing_stalls)))
        for kind in KINDS
        if (cost := found.costs.get(kind))
    ]
    headings = ("FAULT", "TIMES", "REFETCHED", "STALL OF FETCHING, s: MEDIAN, WORST", "OF STORING")
    print_table(headings, rows, right=headings[1:])
    beside = Counter(event.kind for event in rig.companions)
    print(f"\n{len(rig.events)} faults, and beside them {beside.total()} more: {dict(beside)}.")
    rate = rig.shops.requests_a_second(rig.events[0].start, rig.events[-1].end)
    print(f"{len(list(rig.shops)) - len(rig.shops.extra)} shops got {rate:.1f} requests a second, stalls included.")
    print(f"Storing trailed fetching by {summary([event.behind for event in rig.events])} s: median, worst.")
    print(f"{found.observations} observations: {found.lost} lost, {found.doubled} doubled.")
    print(f"{found.matches} offers matched the catalogue.")
    print(f"{found.notified} changes reached the webhook, with {found.notified_again} repeats.")
    print(f"The edited shop had {found.days} days.")
    print(*(found.problems or ["Everything held."]), sep="\n")


def summary(stalls):
    return f"{median(stalls):4.1f} {max(stalls):5.1f}"


def main():
    parser = argparse.ArgumentParser(prog="scripts/faults", description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="the same seed gives the same faults")
    parser.add_argument("--minutes", type=float, default=10, help="for how long faults begin")
    parser.add_argument("--rounds", type=int, help="end sooner, once each kind has struck so many times")
    parser.add_argument("--main", action="store_true", help="only the main kinds")
    parser.add_argument(
        "--only", action="append", default=[], metavar="WORDS", help="only kinds with these in their name"
    )
    parser.add_argument("--shops", type=int, default=Load.shops, help="more than the default adds slow ones")
    parser.add_argument("--rate", type=float, default=15, help="requests a second in all, with slow shops")
    parser.add_argument("--leeway", type=float, default=1, help="multiplies the bounds on stalls, for a busy machine")
    parser.add_argument("--dir", type=Path, help="an empty folder that keeps the data and the logs")
    options = parser.parse_args()
    programs = fetch_programs(say)  # its own network reaches no registry
    known = list(MAIN_KINDS if options.main else KINDS)
    if not (has_namespaces := move_into_own_namespaces()):
        say("This user cannot make namespaces, so no network is cut and no disk is filled.")
        known = [kind for kind in known if kind not in IN_NAMESPACES]
    kinds = [kind for kind in known if not options.only or any(part in kind for part in options.only)]
    if not kinds:
        parser.error(f"--only matches none of: {'; '.join(known)}")
    faults = islice(schedule(options.seed, kinds), options.rounds and options.rounds * len(kinds))
    silence_drivers()
    with tempfile.TemporaryDirectory() as scratch:
        folder, load = (options.dir or Path(scratch)).resolve(), Load(options.shops, options.rate)
        folder.mkdir(parents=True, exist_ok=True)
        with Rig(programs, folder, load, seed=options.seed, has_namespaces=has_namespaces) as rig:
            run(rig, faults, options.minutes * 60)
            report(rig, found := check(rig, rig.finish(), options.leeway))
    return bool(found.problems)


if __name__ == "__main__":
    sys.exit(main())
