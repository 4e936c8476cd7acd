"""Fits the rankers' weights, so that the right answers get the highest chances."""

from collections import Counter

import numpy as np
from scipy import optimize, sparse

from training.directions import bounds_of
from training.rivals import Contest

DECAY = {"price": 3.0, "sku": 1.5, "stock": 1.5, "kind": 1.5}  # on the squared weights, where a made page weighs 1
MIN_USES = 4  # of a feature
REAL, WRITTEN = 15.0, 25.0  # how many made pages one of these is worth


def fit_all(contests: list[Contest]) -> dict[str, dict[str, float]]:
    return {decision: fit([one for one in contests if one.decision == decision]) for decision in DECAY}


def fit(contests: list[Contest]) -> dict[str, float]:
    decay = DECAY[contests[0].decision]
    rivals = [features for one in contests for features in one.features]
    uses = Counter(name for features in rivals for name in features)
    names = sorted(name for name in uses if uses[name] >= MIN_USES)
    columns = {name: number for number, name in enumerate(names)}
    cells = [
        (row, columns[name], value) for row, one in enumerate(rivals) for name, value in one.items() if name in columns
    ]
    rows, places, values = zip(*cells, strict=True)
    table = sparse.csr_array((values, (rows, places)), shape=(len(rivals), len(names)))
    turned = table.T.tocsr()
    sizes = np.array([len(one.features) for one in contests])
    starts, is_right = np.cumsum(sizes) - sizes, np.concatenate([one.is_right for one in contests])
    worth = np.array(
        [one.weight * (REAL if one.shop else WRITTEN if one.version == "written" else 1) for one in contests]
    )

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = table @ weights
        odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes)) + 1e-30
        total, right = np.add.reduceat(odds, starts), np.add.reduceat(odds * is_right, starts)
        slope = odds * (np.repeat(worth / total, sizes) - is_right * np.repeat(worth / right, sizes))
        return worth @ np.log(total / right) + decay * weights @ weights / 2, turned @ slope + decay * weights

    bounds = [bounds_of(contests[0].decision, name) for name in names]
    weights = optimize.minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", bounds=bounds).x
    return {name: weight for name, weight in zip(names, weights.round(2).tolist(), strict=True) if weight}
