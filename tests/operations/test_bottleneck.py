from collections import defaultdict
from dataclasses import replace

import pytest

from evercrawl.operations.diagnosis.bottleneck import find_bottleneck
from evercrawl_core.runtime.kafka.lag import INPUTS, Lag


@pytest.mark.parametrize(
    ("service", "topic", "state", "rate", "helps", "words"),
    [
        ("product-extractor", "pages", {"waiting": [900, 0, 0]}, 50, True, "up to 3"),
        ("product-extractor", "pages", {"replicas": 3}, 50, False, "one for each partition"),
        ("url-filter", "links", {"waiting": [900, 5, 5]}, 50, False, "in one partition"),
        ("writer", "products", {}, 0, False, "check Cassandra"),
        ("writer", "catalog", {"waiting": [900]}, 50, False, "that topic has one partition"),
        ("matcher", "offers", {}, 50, True, "up to 3"),
        ("matcher", "offers", {"waiting": [900, 5, 5]}, 50, False, "whose sites"),
        ("notifier", "notify-rules", {"waiting": [9, 0, 0]}, 1, False, "whose rules"),
        ("notifier", "price-changes", {}, 0, False, "check Cassandra"),
        ("renderer", "render-requests", {"replicas": 0}, 0, True, "no replicas"),
    ],
)
def test_it_says_whether_more_replicas_would_help(service, topic, state, rate, helps, words):
    well = [Lag(*key, int(key[0] != "renderer"), [0, 0, 0], 0, 0) for key in INPUTS]
    behind = {"waiting": [300] * 3, "age": 120} | state
    lags = [replace(lag, **behind) if (lag.service, lag.topic) == (service, topic) else lag for lag in well]
    verdict = find_bottleneck(lags, defaultdict(lambda: rate), 0)
    assert (verdict.service, verdict.more_replicas_help, words in verdict.advice) == (service, helps, True)
    assert find_bottleneck(well, {}, 0).service is None
