"""Notes when each shop's prices are stored, as a reader of `price-changes` sees it."""

import threading
import time
from contextlib import closing

from confluent_kafka import Consumer, TopicPartition


class StoreWatch:
    def __init__(self, kafka, partitions, sites):
        self.times = {site: [] for site in sites}
        self.partitions = set()  # of those sites
        self._closing = False
        self._thread = threading.Thread(target=self._follow, args=(kafka, partitions), daemon=True)
        self._thread.start()

    def close(self):
        self._closing = True
        self._thread.join(30)

    def _follow(self, kafka, partitions):
        with closing(Consumer(kafka.consumer_config("rig"))) as consumer:
            consumer.assign([TopicPartition(kafka.name("price-changes"), one, 0) for one in range(partitions)])
            while not self._closing:
                for message in consumer.consume(500, 0.1):
                    if not message.error() and (site := message.key().decode()) in self.times:
                        self.partitions.add(message.partition())
                        self.times[site].append(time.time())
