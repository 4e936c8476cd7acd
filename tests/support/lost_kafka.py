"""Kills a cluster's replicas, and deletes all of its topics."""

import signal

from confluent_kafka.admin import AdminClient

from evercrawl.local_cluster.process import stop_all
from evercrawl_core.contracts.topics import Topic
from support.command import eventually


def lose_kafka(cluster):
    for replica in cluster.replicas(""):
        replica.send(signal.SIGKILL)
    stop_all(cluster.services.processes, 15)
    admin, names = AdminClient(cluster.kafka.client_config()), [cluster.kafka.name(topic) for topic in Topic]
    for deletion in admin.delete_topics(names, operation_timeout=60).values():
        deletion.result()
    eventually(lambda: not set(names) & set(admin.list_topics(timeout=10).topics))
