"""A private network for the rig, in which any one direction between two hosts can be cut.

The rig moves into namespaces of its own, and is the router. The brokers and a spare host have one each.
"""

import itertools
import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

from evercrawl.local_cluster.process import Process
from evercrawl.local_cluster.servers import Servers
from support.command import eventually
from support.shared_servers import WITHOUT_JMX

OWN_ADDRESSES = "10.77.0.0/16"  # the router's: Cassandra, Redis and the shops
BROKERS = ("kafka-1", "kafka-2", "kafka-3")
SPARE = "spare"
_INSIDE = "_FAULTS_IN_OWN_NAMESPACES"


def move_into_own_namespaces():
    """Starts the program anew inside them, where it returns True. It needs Linux's `unshare`, `nsenter` and `ip`."""
    if os.environ.get(_INSIDE):
        return True
    unshare = ["unshare", "--net", "--mount", *(["--map-root-user"] if os.geteuid() else [])]
    if subprocess.run(f"{' '.join(unshare)} nsenter --net=/proc/self/ns/net ip link set lo up", shell=True).returncode:
        return False
    return os.execvpe("unshare", [*unshare, sys.executable, *sys.orig_argv[1:]], os.environ | {_INSIDE: "1"})


def run(*command, commands=None):
    subprocess.run(list(map(str, command)), input=commands and "\n".join(commands), text=True, check=True)


class Network(ExitStack):
    def __init__(self, folder):
        assert os.environ.get(_INSIDE), "it would change the machine's own network"
        super().__init__()
        self.addresses, self._holders = {}, {}
        self.shop_addresses = (f"10.77.{1 + number // 250}.{1 + number % 250}" for number in itertools.count())
        # A cut must be looked up before the router's own addresses are.
        rules = ("rule add pref 100 lookup local", "rule del pref 0")
        run("ip", "-batch", "-", commands=["link set lo up", f"address add {OWN_ADDRESSES} dev lo", *rules])
        Path("/proc/sys/net/ipv4/ip_forward").write_text("1")
        for number, host in enumerate((*BROKERS, SPARE), 1):
            self._add_host(host, f"10.78.{number}", folder)

    def on(self, host):
        """What to put before a command, to run it there."""
        return ["nsenter", f"--net=/proc/{self._holders[host].pid}/ns/net"]

    @contextmanager
    def cutting(self, *directions):
        """Packets from the first of each pair to the second vanish. Each is a host's name, or an address."""
        named = self.addresses
        rules = [f"pref 50 from {named.get(a, a)} to {named.get(b, b)} blackhole" for a, b in directions]
        run("ip", "-batch", "-", commands=[f"rule add {rule}" for rule in rules])
        try:
            yield
        finally:
            run("ip", "-batch", "-", commands=[f"rule del {rule}" for rule in rules])

    def _add_host(self, host, subnet, folder):
        self._holders[host] = holder = Process(f"network-{host}", ["unshare", "--net", "sleep", "infinity"], folder)
        self.callback(holder.wait, 0)
        eventually(lambda: not Path(f"/proc/{holder.pid}/ns/net").samefile("/proc/self/ns/net"), pause=0.01)
        link = f"link add name {host} type veth peer name uplink netns {holder.pid}"
        run("ip", "-batch", "-", commands=[link, f"address add {subnet}.1/24 dev {host}", f"link set dev {host} up"])
        inside = ("link set lo up", f"address add {subnet}.2/24 dev uplink", "link set dev uplink up")
        run(*self.on(host), "ip", "-batch", "-", commands=[*inside, f"route add default via {subnet}.1"])
        self.addresses[host] = f"{subnet}.2"


class NetworkedServers(Servers):
    def __init__(self, programs, folder, network):
        super().__init__(programs, folder, len(BROKERS), short_lived=True)
        self._java.append(WITHOUT_JMX)
        self._network = network

    def host_of(self, server, node=0):
        return self._network.addresses[BROKERS[node]] if server == "kafka" else f"10.77.0.{node + 1}"

    def redis_listener(self, port):
        return [*super().redis_listener(port), "--protected-mode", "no"]

    def launch(self, name, command, timer_slack=0):
        return super().launch(name, [*(self._network.on(name) if name in BROKERS else ()), *command], timer_slack)
