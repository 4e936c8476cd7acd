"""Notes when each shop's prices are stored, as a reader of `price-changes` sees it."""

import threading
import time
from contextlib import closing

from confluent_kafka import Consumer, TopicPartition

from evercrawl_core.contracts.codec import Decoder
from evercrawl_core.contracts.records.price_changes import Change, ChangeKind

WRONG_CLOCK_SECONDS = 4 * 3600


class StoreWatch:
    def __init__(self, kafka, partitions, sites):
        self.times = {site: [] for site in sites}
        self.partitions = set()  # of those sites
        self.delays = dict.fromkeys(sites, 0.0)  # from the fetch to the storing, of each site's last price
        self._decoder = Decoder()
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
                        self._note_delay(self._decoder.decode(message.value(), Change))

    def _note_delay(self, change):
        if (
            change.kind != ChangeKind.UNDERCUT
            and 0 < (delay := time.time() - change.at.timestamp()) < WRONG_CLOCK_SECONDS
        ):
            self.delays[change.site] = delay
