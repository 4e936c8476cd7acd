"""Starts replicas as Kubernetes does: each has a disk of its own, which is still there when its process restarts."""

from collections import Counter

from evercrawl.local_cluster.process import Process
from evercrawl.local_cluster.services import Services, is_ready, port_of

EVICTIONS = ('"partitions lost"', "taken this one for dead")


class Pod(Process):
    def __init__(self, name, command, folder, variables):
        variables = {"EVERCRAWL_STATE_DIR": str(folder / f"{name}.state")} | variables
        self.state_folder = variables["EVERCRAWL_STATE_DIR"]
        self.address = variables.pop("POD_ADDRESS", "127.0.0.1")
        command = [*variables.pop("POD_PREFIX", "").split(), *command, f"--host={self.address}"]
        super().__init__(name, command, folder, variables)


class Pods(Services):
    def __init__(self, folder, variables):
        super().__init__(folder, variables, Pod)

    def restart(self, pod):
        last_port = port_of(pod)
        pod.start()
        pod.await_ready(lambda: port_of(pod) != last_port and is_ready(pod))

    def evictions(self):
        """How often each replica has found that the others took it for dead."""
        return Counter({one: sum(map(one.log.read_text(errors="replace").count, EVICTIONS)) for one in self.processes})
