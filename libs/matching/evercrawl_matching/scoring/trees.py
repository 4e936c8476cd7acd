"""Boosted trees, evaluated with numpy."""

import json
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

LEAF_UNITS = 10_000  # leaves are whole numbers, so that their sum is the same in any batch
_CHUNK = 256

Tree = Any  # a leaf's value, or [feature, threshold, the tree for at most that, the tree for more]


class Trees:
    def __init__(self, features: Sequence[str], trees: Sequence[Tree]) -> None:
        self.features, self.trees = list(features), list(trees)
        # Breadth first, so that a node's two children lie side by side. A leaf leads to itself.
        nodes, depths, rows = list(trees), [0] * len(trees), []
        for place, node in enumerate(nodes):
            if isinstance(node, int):
                rows.append((0, np.inf, place, node))
            else:
                rows.append((node[0], node[1], len(nodes), 0))
                nodes += node[2:]
                depths += [depths[place] + 1] * 2
        columns, thresholds, children, values = zip(*rows, strict=True)
        self._columns, self._thresholds = np.array(columns), np.array(thresholds, np.float32)
        self._children, self._values, self._depth = np.array(children), np.array(values), max(depths)

    def chances(self, rows: Sequence[Sequence[float]] | NDArray[np.float32]) -> list[float]:
        table = np.array(rows, np.float32).reshape(-1, len(self.features))
        sums = [self._sums(table[start : start + _CHUNK]) for start in range(0, len(table), _CHUNK)]
        return (1 / (1 + np.exp(-np.concatenate(sums) / LEAF_UNITS))).round(4).tolist() if sums else []

    def to_json(self) -> str:
        lines = ",\n".join(json.dumps(tree, separators=(",", ":")) for tree in self.trees)
        return f'{{"features": {json.dumps(self.features)},\n"trees": [\n{lines}\n]}}\n'

    def _sums(self, table: NDArray[np.float32]) -> NDArray[np.int64]:
        starts = np.arange(0, table.size, table.shape[1])[:, None]
        nodes = np.tile(np.arange(len(self.trees)), (len(table), 1))
        for _ in range(self._depth):
            is_more = table.take(starts + self._columns.take(nodes)) > self._thresholds.take(nodes)
            nodes = self._children.take(nodes) + is_more
        sums: NDArray[np.int64] = self._values.take(nodes).sum(axis=1)
        return sums


@cache
def fitted(name: str) -> Trees:
    return Trees(**json.loads((files(__package__) / f"{name}.json").read_text(encoding="utf-8")))
