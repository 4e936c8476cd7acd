from datetime import UTC, datetime

import pytest

from evercrawl_store.shop_health import health_of

NOW = datetime(2027, 1, 1, 12, tzinfo=UTC)
SEED = {"state": "active", "next_run_at": "2027-01-02T00:00:00Z", "last_run_id": "1"}
RUN = {"state": "complete", "reason": None, "causes": []}
OVERDUE = {"next_run_at": "2027-01-01T11:00:00Z"}


@pytest.mark.parametrize(
    ("seed", "run", "products", "health", "cause"),
    [
        ({}, {}, [100, 90], "healthy", None),
        ({}, {"causes": ["capped"], "reason": "capped"}, [100], "healthy", None),
        ({}, {}, [100, 110, 120, 11], "degraded", "11 products, against a usual 110"),
        ({}, {"causes": ["rule_missed"], "reason": "the rule"}, [9], "degraded", "the rule"),
        ({}, {"causes": ["no_products"], "reason": "none"}, [0], "failing", "none"),
        (OVERDUE, {}, [5], "degraded", "a run is overdue, and has not started"),
        (OVERDUE | {"last_run_id": "2"}, {}, [5], "healthy", None),
        ({"hold": "it asked for a wait", "last_run_id": "2"}, {}, [5], "degraded", "it asked for a wait"),
        ({"state": "paused"}, {"state": "blocked"}, [0], "paused", None),
    ],
)
def test_health_and_its_cause(seed, run, products, health, cause):
    assert health_of(SEED | seed, {"ended": "1", "run": RUN | run, "products": products}, NOW)[:2] == (health, cause)
