"""The steps of CHANGELOG.md that take a running cluster from format 1 to today's code."""

from contextlib import contextmanager
from functools import partial

from evercrawl.local_cluster.process import stop_all
from evercrawl.local_cluster.services import EVERCRAWL, is_ready
from evercrawl_core.contracts.service_names import ServiceName
from support.warm_start import WarmProcess


def is_waiting(process):
    return "Waiting until the old version has stopped" in process.log.read_text()


@contextmanager
def upgrading(cluster, *services):
    """The body runs before step 3, and gets the new replicas."""
    old = cluster.replicas("")
    init = WarmProcess("init", [*EVERCRAWL, "init"], cluster.folder, cluster.variables)
    cluster.services.processes.append(init)
    init.await_ready(partial(is_waiting, init))

    new = [cluster.services.spawn(service) for service in services]
    for replica in new:
        replica.await_ready(partial(is_waiting, replica))
        if replica.name.startswith(ServiceName.SCHEDULER):
            replica.await_ready(partial(is_ready, replica))
    yield new

    stop_all(old, 30)
    for replica in new:
        replica.await_ready(partial(is_ready, replica))

    assert init.wait(120) == 0, init.log.read_text()
    cluster("doctor")
