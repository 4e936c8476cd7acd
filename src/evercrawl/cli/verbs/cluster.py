import shlex
import signal
import time
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evercrawl.cli.printing import say
from evercrawl_core.contracts.service_names import RING, ServiceName
from evercrawl_core.errors import FatalError

if TYPE_CHECKING:
    from evercrawl.local_cluster.process import Process


def cluster(
    nodes: Annotated[int, typer.Option(metavar="1|3", help="Kafka brokers, and Cassandra nodes.")] = 1,
    replicas: Annotated[int, typer.Option(min=0, max=10, metavar="N", help="Of each service.")] = 1,
    render: Annotated[bool, typer.Option("--render", help="Also start renderers, which need Chromium.")] = False,
    monitor: Annotated[bool, typer.Option("--monitor", help="Also start monitors.")] = False,
    api: Annotated[bool, typer.Option("--api", help="Also start the API and its console.")] = False,
    folder: Annotated[Path, typer.Option("--dir", metavar="DIR", help="Keeps data and logs.")] = Path(
        ".evercrawl/cluster"
    ),
) -> None:
    """Start a whole cluster on this machine, with no Docker, until Ctrl-C.

    The first start fetches Kafka, Cassandra and Redis. The variables to use go to standard output.
    """
    from evercrawl.local_cluster.downloads import fetch_programs
    from evercrawl.local_cluster.servers import Servers
    from evercrawl.local_cluster.services import Services, port_of

    if nodes not in (1, 3):
        raise typer.BadParameter("it must be 1 or 3", param_hint="--nodes")
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, _interrupt_once)
    try:
        with ExitStack() as running:
            programs = fetch_programs(say)
            say(f"Starting Kafka, Cassandra and Redis. Data and logs are in {folder}.")
            servers = running.enter_context(Servers(programs, folder, nodes))
            services = running.enter_context(Services(folder, _variables(servers.variables, folder)))
            for line in services.init("--partitions=6", f"--replication={nodes}"):
                say(line)
            asked_for = [ServiceName.RENDERER] * render + [ServiceName.MONITOR] * monitor
            services.start(*[*RING, ServiceName.MATCHER, ServiceName.NOTIFIER, *asked_for] * replicas)
            exports = "".join(f"export {name}={shlex.quote(value)}\n" for name, value in services.variables.items())
            (folder / "env").write_text(exports)
            print(exports, end="", flush=True)
            say(f"The cluster is up. In another shell: . {shlex.quote(str(folder / 'env'))}")
            for replica in services.start(*[ServiceName.API] * api * replicas):
                say(f"The console is at http://127.0.0.1:{port_of(replica)}/")
            say("Ctrl-C stops it.")
            _watch([*servers.processes, *services.processes])
    except KeyboardInterrupt:
        say("The cluster has stopped.")


def _variables(servers: dict[str, str], folder: Path) -> dict[str, str]:
    """A shop on this machine is the first thing to try it on."""
    from evercrawl_core.runtime.settings import KEY_FILE_NAME, load_settings

    settings = load_settings()
    networks = ",".join(map(str, settings.allow_networks)) or "127.0.0.0/8"
    key_file = settings.key_file if "key_file" in settings.model_fields_set else folder / KEY_FILE_NAME
    own = {"NAMESPACE": settings.namespace, "ALLOW_NETWORKS": networks, "KEY_FILE": str(key_file.resolve())}
    if settings.secrets_file:
        own["SECRETS_FILE"] = str(settings.secrets_file.resolve())  # the services run in the folder
    return servers | {f"EVERCRAWL_{name}": value for name, value in own.items()}


def _watch(processes: list["Process"]) -> None:
    """A part that dies stays dead, so that its absence can be tried out."""
    while processes:
        time.sleep(0.5)
        for process in [process for process in processes if process.exit_status is not None]:
            processes.remove(process)
            say(f"{process.name} ended with status {process.exit_status}; see {process.log}")
    raise FatalError("Every part of the cluster has ended.")


def _interrupt_once(_number: int, _frame: object) -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)  # the stop takes seconds, and must not be cut short
    raise KeyboardInterrupt
