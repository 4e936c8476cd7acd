"""A wrong setting gives one plain message."""

import socket

import pytest


def one_line(result):
    (line,) = result.stderr.splitlines()
    return line


@pytest.fixture
def dead_address():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{unused.getsockname()[1]}"


@pytest.mark.parametrize(
    ("name", "value"),
    [("KAFKA", "kafka://host"), ("REDIS", "host:6379"), ("NAMESPACE", "a.b"), ("ALLOW_NETWORKS", "lan")],
)
def test_a_malformed_variable_is_named(machine, name, value):
    assert f"EVERCRAWL_{name} is wrong" in one_line(machine("init", status=1, **{f"EVERCRAWL_{name}": value}))


def test_a_missing_variable_is_named(machine):
    assert "EVERCRAWL_KAFKA is not set" in one_line(machine("run", "fetcher", status=1))


@pytest.mark.slow
def test_where_no_kafka_or_cassandra_listens(machine, dead_address, new_shop):
    web_server = new_shop()
    calls = []
    for address in (dead_address, f"{web_server.site}:{web_server.port}"):
        machine.variables = {"EVERCRAWL_KAFKA": address, "EVERCRAWL_CASSANDRA": address}
        for server, command in (
            ("Kafka", ["init", "--wait", 3]),
            ("Kafka", ["run", "scheduler"]),
            ("Kafka", ["seeds", "add", "a.example"]),
            ("Cassandra", ["export"]),
        ):
            calls.append((f"evercrawl: {server} at {address} did not answer", machine.start(*command)))
    for message, process in calls:
        (line,) = process.communicate(timeout=60)[1].splitlines()
        assert (line[: len(message)], process.returncode) == (message, 1)


def test_where_only_cassandra_is_wrong(cluster, dead_address):
    for command in (["init", "--wait", 3], ["run", "writer"]):
        result = cluster(*command, status=1, EVERCRAWL_CASSANDRA=dead_address)
        assert f"Cassandra at {dead_address} did not answer" in result.stderr.splitlines()[-1]


def test_before_init(own_cluster):
    for command in (["run", "fetcher"], ["seeds", "add", "a.example"], ["runs"]):
        assert "Run `evercrawl init`" in one_line(own_cluster(*command, status=1))
