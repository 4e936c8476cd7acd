"""Connects to Cassandra."""

import re
import ssl
import time
from collections.abc import Callable

from cassandra import AuthenticationFailed, ConsistencyLevel, DriverException
from cassandra.auth import PlainTextAuthProvider
from cassandra.cluster import EXEC_PROFILE_DEFAULT, Cluster, ExecutionProfile, NoHostAvailable, Session
from cassandra.connection import ConnectionException
from cassandra.policies import ConstantReconnectionPolicy
from cassandra.protocol import ErrorMessage
from cassandra.query import tuple_factory

from evercrawl_core.errors import FatalError
from evercrawl_core.runtime.settings import Settings, split_addresses
from evercrawl_core.runtime.tls import trusting
from evercrawl_store.cassandra_load import Load, SilentNodesLast

DRIVER_ERRORS = (DriverException, NoHostAvailable, ConnectionException, ErrorMessage)


def keyspace_of(settings: Settings) -> str:
    return '"{}"'.format((settings.keyspace or settings.namespace).replace("-", "_"))


def connect(
    settings: Settings, seconds: float, is_enough: Callable[[Session], bool] = bool, load: Load | None = None
) -> Session:
    """A session, as soon as it `is_enough`, or else as it stands when the time is up."""
    addresses, deadline = split_addresses(settings.require("cassandra"), 9042), time.monotonic() + seconds
    while True:
        cluster = refusal = None
        try:
            cluster = _cluster(addresses, settings, load or Load(), nodes := SilentNodesLast())
            session = nodes.session = cluster.connect(wait_for_all_pools=False)
            session.use_client_timestamp = False  # this machine's clock may be wrong
            if is_enough(session) or time.monotonic() > deadline:
                return session
        except DRIVER_ERRORS as error:
            refusal = _refusal(error)
        if cluster:
            cluster.shutdown()
        if refusal:
            raise FatalError(f"Cassandra at {settings.cassandra} {refusal}.")
        if time.monotonic() > deadline + 1:
            raise FatalError(
                f"Cassandra at {settings.cassandra} did not answer within {seconds:g} s. Check EVERCRAWL_CASSANDRA."
            )
        time.sleep(0.5)


def nodes_down(session: Session) -> int:
    """Each is asked, since the driver takes a frozen node for up until its heartbeat fails."""
    hosts, down = session.cluster.metadata.all_hosts(), 0
    for answer in [session.execute_async("SELECT key FROM system.local", timeout=3, host=host) for host in hosts]:
        try:
            answer.result()
        except DRIVER_ERRORS:
            down += 1
    return down


def _refusal(error: Exception) -> str | None:
    for cause in error.errors.values() if isinstance(error, NoHostAvailable) else [error]:
        # A node that cannot reach its peers refuses a right password too, in other words.
        if isinstance(cause, AuthenticationFailed) and re.search("incorrect|requires authentication", str(cause)):
            return "refused the login. Check EVERCRAWL_CASSANDRA_USER and EVERCRAWL_CASSANDRA_PASSWORD"
        if "CERTIFICATE_VERIFY_FAILED" in str(cause):
            return "has a certificate that is not trusted. Check EVERCRAWL_CASSANDRA_CA"
    return None


def _tls(settings: Settings) -> ssl.SSLContext | None:
    if settings.cassandra_ca is None:
        return None
    context = trusting(settings.cassandra_ca)
    context.check_hostname = False  # nodes are found by their addresses, so the authority alone vouches for them
    return context


def _cluster(addresses: list[tuple[str, int]], settings: Settings, load: Load, nodes: SilentNodesLast) -> Cluster:
    user, password = settings.cassandra_user, settings.cassandra_password.get_secret_value()
    profile = ExecutionProfile(
        load_balancing_policy=nodes,
        consistency_level=ConsistencyLevel.LOCAL_QUORUM,
        serial_consistency_level=ConsistencyLevel.LOCAL_SERIAL,
        row_factory=tuple_factory,
        speculative_execution_policy=load,
    )
    return Cluster(
        addresses,
        port=addresses[0][1],
        protocol_version=4,
        schema_metadata_enabled=False,  # or each client would read every keyspace's schema, and again at each change
        prepare_on_all_hosts=False,  # or a frozen node would hold up each new statement
        ssl_context=_tls(settings),
        auth_provider=PlainTextAuthProvider(user, password) if user else None,
        execution_profiles={EXEC_PROFILE_DEFAULT: profile},
        # The default backs off to ten minutes.
        reconnection_policy=ConstantReconnectionPolicy(1, max_attempts=None),
        connect_timeout=5,
        control_connection_timeout=10,
    )
