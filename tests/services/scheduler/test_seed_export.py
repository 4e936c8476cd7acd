from evercrawl_scheduler.partition import seed_export
from support.partition import Partition


def test_seeds_are_copied_in_the_order_that_settles_ties_between_their_rules(monkeypatch):
    partition = Partition()
    for name in ("edited", "second", "third", "edited"):
        partition.order(id=name)
    monkeypatch.setattr(seed_export, "_seed_rows", lambda _kafka: list(partition.scheduler.state.seeds.values()))

    assert [seed.id for seed in seed_export.seeds_of(None, None)] == ["second", "third", "edited"]
