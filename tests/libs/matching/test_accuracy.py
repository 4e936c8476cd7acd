"""`evercrawl.match` on labelled sets. The shipped trees have seen them, so it is a guard, not a measure."""

import pytest

import evercrawl
from evercrawl_matching.scoring import pair_features, rival_features
from evercrawl_matching.scoring.trees import fitted
from training.matching.sets import rows_of, scores

# Precision and F1. The largest set, pricerunner, is left to the benchmark.
FLOORS = {"abt-buy": (0.98, 0.91), "amazon-google": (0.77, 0.76), "groceries-he": (0.77, 0.67)}


@pytest.mark.parametrize("name", FLOORS)
def test_a_set_keeps_its_floors(name, outside_data):
    left, right, gold = (rows_of(outside_data("matching") / name / f"{file}.csv") for file in ("left", "right", "gold"))
    rows = evercrawl.match(left, right)
    assert len({row["right"] for row in rows}) == len(rows)

    found = {(row["left"], row["right"]) for row in rows if row["status"] == "matched"}
    precision, _, f1 = scores(found, {(row["left"], row["right"]) for row in gold})
    assert precision >= FLOORS[name][0]
    assert f1 >= FLOORS[name][1]


def test_the_trees_were_fitted_on_todays_features():
    assert fitted("pair").features == list(pair_features.FEATURES)
    assert fitted("rivals").features == list(rival_features.FEATURES)
