"""Fits the two models with LightGBM, and turns them into plain trees."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import lightgbm
import numpy as np
from numpy.typing import NDArray

from evercrawl_matching.scoring import pair_features, rival_features
from evercrawl_matching.scoring.trees import LEAF_UNITS, Tree, Trees
from training.matching.examples import Compared, Examples

SETTINGS = {
    "objective": "binary",
    "learning_rate": 0.1,
    "min_data_in_leaf": 60,
    "lambda_l2": 20,
    "max_bin": 63,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}
# Random thresholds fit the sets less well, and a set that was left out better.
PAIR_SETTINGS = {
    "num_iterations": 300,
    "max_depth": 6,
    "num_leaves": 31,
    "feature_fraction": 0.5,
    "extra_trees": True,
    "learning_rate": 0.12,
}
RIVALS_SETTINGS = {"num_iterations": 70, "max_depth": 4, "num_leaves": 10}

Table = tuple[NDArray[np.float32], NDArray[np.bool_]]  # features, and labels


def fit(sets: Iterable[Examples]) -> tuple[Trees, Trees]:
    """The model for pairs, and the one for rivals."""
    parts = [part for examples in sets for part in examples.weighted()]
    pair = _fit(parts, lambda one: (one.features, one.labels), pair_features.FEATURES, PAIR_SETTINGS)
    return pair, _fit(parts, lambda one: _rivals_table(one, pair), rival_features.FEATURES, RIVALS_SETTINGS)


def _rivals_table(compared: Compared, pair: Trees) -> Table:
    rows, labels = [], []
    for shop in compared.shops(pair):
        rows += rival_features.rival_features(shop.values())
        labels += [(one.product_id, offer) in compared.task.gold for offer, ones in shop.items() for one in ones]
    return np.array(rows, np.float32).reshape(-1, len(rival_features.FEATURES)), np.array(labels, bool)


def _fit(
    parts: list[tuple[list[Compared], float]],
    table_of: Callable[[Compared], Table],
    features: Mapping[str, int],
    settings: Mapping[str, float],
) -> Trees:
    """Each part weighs by its right pairs, so that a large set does not outvote a small one."""
    tables, weights = [], []
    for tasks, weight in parts:
        own = [table_of(task) for task in tasks]
        tables += own
        right = sum(labels.sum() for _, labels in own)
        weights += [np.full(len(labels), weight / right) for _, labels in own]
    rows, labels = (np.concatenate(column) for column in zip(*tables, strict=True))
    all_weights = np.concatenate(weights)
    data = lightgbm.Dataset(rows, labels, weight=all_weights / all_weights.mean())
    booster = lightgbm.train({**SETTINGS, **settings, "monotone_constraints": list(features.values())}, data)
    return Trees(list(features), [_plain(tree["tree_structure"]) for tree in booster.dump_model()["tree_info"]])


def _plain(node: dict[str, Any]) -> Tree:
    if "leaf_value" in node:
        return round(node["leaf_value"] * LEAF_UNITS)
    threshold = round(node["threshold"], 5) + 0.0
    return [node["split_feature"], threshold, _plain(node["left_child"]), _plain(node["right_child"])]
