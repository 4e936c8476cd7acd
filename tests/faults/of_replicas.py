"""Faults of the services. Each breaks something, mends it, and says in its event what it may cost."""

import shutil
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

from evercrawl_core.contracts.codec import MARKER, current_schema
from faults.blows import A_CLEAN_STOP, A_REPLICAS_DEATH, PAST_THE_SESSION, REPLICA_DOWN, freeze, kill, stop
from faults.rig import FOLLOWERS, SERVICES
from faults.shops import RATE
from support.command import eventually
from support.replica_metrics import metric

POISONED = ("seeds", "frontier", "requests", "responses", "links", "pages", "products", "status")
POISONED += ("offers", "catalog", "matches", "notify-rules", "scheduler-roster")
WORK_DONE = {"matcher": "evercrawl_matched_offers_total", "notifier": "evercrawl_notifications_total"}
# Schedulers and fetchers hold the state, so they are hit most.
TARGETS = ("fetcher", "scheduler", "writer", "raw-extractor", "fetcher", "scheduler", "url-filter", "product-extractor")
WRONG_CLOCK = str(Path(__file__).parents[1] / "support/wrong_clock")
SKEW_HOURS = 5
HOGS, HOG_SECONDS = 8, 15


def next_service(rig, event, services=TARGETS):
    """Each in turn, from a place that the seed chooses."""
    event.target = services[(rig.seed - 1 + sum(one.kind == event.kind for one in rig.events)) % len(services)]
    return event.target


def a_victim(rig, event, dice, service=None):
    event.target = service or next_service(rig, event)
    event.bounds, event.disturbs_fetchers = A_REPLICAS_DEATH, event.target == "fetcher"
    event.victims.append(dice.choice(rig.replicas(event.target)))
    return event.victims[-1]


def bystanders(rig, event, dice):
    """The busiest matcher and notifier. No crawl waits for them, so they are hit together with another replica."""
    busiest = [max(rig.replicas(one), key=partial(metric, name=WORK_DONE[one])) for one in FOLLOWERS]
    event.victims += busiest
    return busiest


def kill_replica(rig, event, dice):
    others = [*bystanders(rig, event, dice), dice.choice(rig.replicas(off_the_path := dice.choice(["api", "monitor"])))]
    kill(a_victim(rig, event, dice), *others)
    rig.probe(event)
    time.sleep(REPLICA_DOWN)
    rig.start(event.target, *FOLLOWERS, off_the_path)


def crash_and_restart(rig, event, dice):
    """As a container does in its pod."""
    kill(replica := a_victim(rig, event, dice))
    rig.pods.restart(replica)


def freeze_replica(rig, event, dice):
    replica = a_victim(rig, event, dice)
    rig.probe(event)
    woke_at = freeze(replica, *bystanders(rig, event, dice), seconds=REPLICA_DOWN + dice.random())
    event.woke_at = woke_at if event.target == "fetcher" else None


def lose_disk(rig, event, dice):
    kill(replica := a_victim(rig, event, dice, "scheduler"))
    shutil.rmtree(replica.state_folder)
    rig.probe(event)
    rig.pods.restart(replica)


def service_down(rig, event, dice):
    event.disturbs_fetchers = next_service(rig, event, (*TARGETS[:4], *SERVICES)) == "fetcher"
    kill(*(replicas := rig.replicas(event.target)))
    time.sleep(dice.uniform(3, PAST_THE_SESSION))
    rig.start(*[event.target] * len(replicas))


def scale(rig, event, dice):
    event.bounds = A_CLEAN_STOP
    stop(event, rig.replicas(next_service(rig, event, TARGETS[1:] + SERVICES))[0])
    time.sleep(2)
    added = rig.start(event.target, event.target)
    time.sleep(4)
    stop(event, *added)
    time.sleep(2)
    rig.start(event.target)


def rolling_restart(rig, event, dice):
    """Deployments roll side by side, and start before they stop. The schedulers' StatefulSet stops first."""
    event.bounds = A_CLEAN_STOP
    services = dice.sample([one for one in SERVICES if one != "scheduler"], len(SERVICES) - 1)
    for group, scheduler in zip((services[:5], services[5:]), rig.replicas("scheduler"), strict=False):
        for old in zip(*map(rig.replicas, group), strict=False):
            rig.start(*group)
            stop(event, *old)
        stop(event, scheduler)
        rig.pods.restart(scheduler)


def skew_a_clock(rig, event, dice):
    """A third replica joins, with a clock that is hours ahead or behind."""
    event.bounds, event.skews_schedules = A_CLEAN_STOP, next_service(rig, event) == "scheduler"
    days = dice.choice([-1, 1]) * SKEW_HOURS / 24
    (replica,) = rig.start(event.target, PYTHONPATH=WRONG_CLOCK, CLOCK_DAYS_AHEAD=str(days))
    time.sleep(10)
    stop(event, replica)


def hog_the_cores(rig, event, dice):
    """No replica may be thrown out for being slow. Each hog is a session of its own, as each replica is."""
    spin = f"import time; end = time.monotonic() + {HOG_SECONDS}\nwhile time.monotonic() < end: pass"
    for hog in [subprocess.Popen([sys.executable, "-S", "-c", spin], start_new_session=True) for _ in range(HOGS)]:
        hog.wait()


def poison(rig, event, dice):
    event.bounds = A_CLEAN_STOP
    for topic in POISONED:
        values = (dice.randbytes(40), None, MARKER + current_schema("Page").fingerprint + dice.randbytes(9))
        rig.cluster.produce(topic, *values, key=dice.choice(rig.shops.steady).site)
    time.sleep(3)


def kill_parser(rig, event, dice):
    """The checker then finds its product, though its run could not be complete."""
    event.bounds = A_REPLICAS_DEATH
    rig.switch.touch()
    rig.shops.extra.append(shop := rig.new_shop(2, marked=0))
    rig.cluster.send_seeds({"url": shop.url, "rate": RATE, "sitemaps": False})

    def its_letters():
        return [row["id"] for row in rig.cluster.rows("dlq", "list", "--json") if row["site"] == shop.site]

    letters = eventually(its_letters, pause=2)
    rig.switch.unlink()
    rig.cluster("dlq", "replay", *letters)


def bad_release(rig, event, dice):
    stop(event, *(good := rig.replicas("product-extractor")))
    time.sleep(3)
    bad = rig.pods.spawn("product-extractor", SABOTAGE="bad-release")
    if (status := bad.wait(60)) != 1:
        event.problems.append(f"the bad release ended with status {status}")
    # By their reason, since a service that is behind may only now set aside an earlier fault's garbage.
    if set_aside := sum(b"a planted bug" in letter.value() for letter in rig.cluster.read("dead-letters")):
        event.problems.append(f"the bad release set {set_aside} pages aside")
    rig.start(*["product-extractor"] * len(good))
