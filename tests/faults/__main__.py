"""Runs the rig for a seed and a length, and prints what was lost, doubled and fetched again, and the stalls."""

import argparse
import random
import sys
import tempfile
import time
from functools import partial
from itertools import islice
from pathlib import Path

from evercrawl.cli.printing import print_table, say
from evercrawl.local_cluster.downloads import fetch_programs
from evercrawl_core.runtime.logs import silence_drivers
from faults.checker import check
from faults.kinds import KINDS, MAIN_KINDS, schedule
from faults.rig import Event, Rig

CALM_SECONDS = 1


def run(rig, faults, seconds):
    """No fault begins after `seconds`."""
    started = time.time()
    for kind, companions, dice in faults:
        if time.time() - started > seconds:
            break
        event = Event(kind)
        rig.beside(partial(accompany, rig, companions, random.Random(dice.random())))
        KINDS[kind](rig, event, dice)
        rig.replace_the_dead(event)
        rig.settle()
        time.sleep(CALM_SECONDS)
        event.end = time.time()
        rig.events.append(event)
        clock, company = time.strftime("%H:%M:%S", time.gmtime(event.start)), " and ".join(companions)
        say(f"{clock} {kind} {event.target} ({event.end - event.start:.0f} s)" + (company and f", with {company}"))
        for problem in event.problems:
            say(f"  {problem}")
    return check(rig, rig.finish())


def accompany(rig, kinds, dice):
    for kind in kinds:
        event = Event(kind, is_a_companion=True)
        KINDS[kind](rig, event, dice)
        rig.companions.append(event)


def report(found):
    rows = [
        (kind, cost.faults, cost.beside, cost.refetched, f"{cost.fetching_stall:.1f}", f"{cost.storing_stall:.1f}")
        for kind in KINDS
        if (cost := found.costs.get(kind))
    ]
    headings = ("FAULT", "TIMES", "BESIDE ANOTHER", "REFETCHED", "LONGEST STALL OF FETCHING, s", "OF STORING, s")
    print_table(headings, rows, right=headings[1:])
    print(f"\n{found.observations} observations: {found.lost} lost, {found.doubled} doubled.")
    print(f"{found.matches} offers matched the catalogue.")
    print(f"{found.notified} changes reached the webhook, with {found.notified_again} repeats.")
    print(f"The edited shop had {found.days} days.")
    print(*(found.problems or ["Everything held."]), sep="\n")


def main():
    parser = argparse.ArgumentParser(prog="scripts/faults", description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="the same seed gives the same faults")
    parser.add_argument("--minutes", type=float, default=10, help="for how long faults begin")
    parser.add_argument("--rounds", type=int, help="end sooner, once each kind has struck so many times")
    parser.add_argument("--main", action="store_true", help="only the main kinds, which begin each round")
    parser.add_argument(
        "--only", action="append", default=[], metavar="WORDS", help="only kinds with these in their name"
    )
    parser.add_argument("--dir", type=Path, help="an empty folder that keeps the data and the logs")
    options = parser.parse_args()
    known = list(KINDS)[: MAIN_KINDS if options.main else None]
    kinds = [kind for kind in known if not options.only or any(part in kind for part in options.only)]
    faults = schedule(options.seed, kinds)
    if not kinds:
        parser.error(f"--only matches none of: {'; '.join(known)}")
    silence_drivers()
    with tempfile.TemporaryDirectory() as scratch:
        folder, seconds = (options.dir or Path(scratch)).resolve(), options.minutes * 60
        folder.mkdir(parents=True, exist_ok=True)
        with Rig(fetch_programs(say), folder, seed=options.seed) as rig:
            found = run(rig, islice(faults, options.rounds and options.rounds * len(kinds)), seconds)
    report(found)
    return bool(found.problems)


if __name__ == "__main__":
    sys.exit(main())
