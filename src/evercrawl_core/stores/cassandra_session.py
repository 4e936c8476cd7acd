"""Connects to Cassandra, and creates an installation's keyspace and tables."""

import re
import time
from collections.abc import Callable

from cassandra import ConsistencyLevel, DriverException
from cassandra.cluster import EXEC_PROFILE_DEFAULT, Cluster, ExecutionProfile, NoHostAvailable, Session
from cassandra.connection import ConnectionException
from cassandra.policies import (
    ConstantReconnectionPolicy,
    ConstantSpeculativeExecutionPolicy,
    DCAwareRoundRobinPolicy,
    TokenAwarePolicy,
)
from cassandra.protocol import ErrorMessage
from cassandra.query import tuple_factory

from evercrawl_core.bundled import SCHEMAS
from evercrawl_core.errors import FatalError
from evercrawl_core.settings import Settings, split_addresses

DRIVER_ERRORS = (DriverException, NoHostAvailable, ConnectionException, ErrorMessage)


def keyspace_of(settings: Settings) -> str:
    return '"{}"'.format(settings.namespace.replace("-", "_"))


def connect(settings: Settings, seconds: float, is_enough: Callable[[Session], bool] = bool) -> Session:
    """A session, as soon as it `is_enough`, or else as it stands when the time is up."""
    addresses, deadline = split_addresses(settings.require("cassandra"), 9042), time.monotonic() + seconds
    while True:
        cluster = None
        try:
            cluster = _cluster(addresses)
            session = cluster.connect(wait_for_all_pools=False)
            if is_enough(session) or time.monotonic() > deadline:
                return session
        except DRIVER_ERRORS:
            pass
        if cluster:
            cluster.shutdown()
        if time.monotonic() > deadline + 1:
            raise FatalError(
                f"Cassandra at {settings.cassandra} did not answer within {seconds:g} s. Check EVERCRAWL_CASSANDRA."
            )
        time.sleep(0.5)


def install_tables(settings: Settings, replication: int | None, seconds: float) -> None:
    """Safe to repeat. A keyspace that exists keeps its replication."""
    expected = replication or min(settings.require("cassandra").count(",") + 1, 3)
    session = connect(settings, seconds, lambda session: _local_nodes(session)[1] >= expected)
    session.cluster.max_schema_agreement_wait = seconds  # a node that has just started may miss the first push
    try:
        datacenter, nodes = _local_nodes(session)
        if replication and replication > nodes:
            raise FatalError(f"--replication {replication} needs as many nodes, and Cassandra has {nodes}.")
        session.execute(
            f"CREATE KEYSPACE IF NOT EXISTS {keyspace_of(settings)} WITH replication = %s",
            [{"class": "NetworkTopologyStrategy", datacenter: replication or min(nodes, 3)}],
            timeout=seconds,
        )
        session.execute(f"USE {keyspace_of(settings)}")
        for file in sorted((SCHEMAS / "cql").glob("*.cql")):
            for statement in filter(str.strip, re.sub(r"(?m)^--.*", "", file.read_text()).split(";")):
                session.execute(statement, timeout=seconds)
    except DRIVER_ERRORS as error:
        raise FatalError(f"Cassandra at {settings.cassandra} did not create the tables: {error}") from None
    finally:
        session.cluster.shutdown()


def _local_nodes(session: Session) -> tuple[str, int]:
    (datacenter,) = session.execute("SELECT data_center FROM system.local").one()
    hosts = session.cluster.metadata.all_hosts()
    return datacenter, sum(host.datacenter == datacenter and host.is_up is not False for host in hosts)


def _cluster(addresses: list[tuple[str, int]]) -> Cluster:
    profile = ExecutionProfile(
        load_balancing_policy=TokenAwarePolicy(DCAwareRoundRobinPolicy()),
        consistency_level=ConsistencyLevel.LOCAL_QUORUM,
        row_factory=tuple_factory,
        # Without it, one frozen node holds up every write that it coordinates.
        speculative_execution_policy=ConstantSpeculativeExecutionPolicy(0.5, 2),
    )
    return Cluster(
        addresses,
        port=addresses[0][1],
        protocol_version=4,
        execution_profiles={EXEC_PROFILE_DEFAULT: profile},
        # The default backs off to ten minutes.
        reconnection_policy=ConstantReconnectionPolicy(1, max_attempts=None),
        connect_timeout=5,
        control_connection_timeout=10,
    )
