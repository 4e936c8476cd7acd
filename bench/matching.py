"""Scores product matching on labelled sets, beside a TF-IDF baseline, and with each set left out of the fitting.

Usage: python bench/matching.py FOLDER, where each folder in FOLDER holds left.csv, right.csv and gold.csv.
"""

import re
import sys
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean

import numpy as np
from scipy.sparse import csr_matrix, diags

import evercrawl
from evercrawl.cli.printing import print_table
from evercrawl_matching.items import Item

sys.path.insert(0, str(Path(__file__).parents[1]))

from training.matching.examples import examples_of
from training.matching.fitting import fit
from training.matching.sets import Pairs, Scores, Task, read_sets, rows_of, scores

LEAST_COSINE = 0.5
OFFERS_AT_ONCE = 1000


def shipped(folder: Path) -> Pairs:
    rows = evercrawl.match(rows_of(folder / "left.csv"), rows_of(folder / "right.csv"))
    return {(row["left"], row["right"]) for row in rows if row["status"] == "matched"}


def left_out(tasks: dict[str, Task]) -> dict[str, Pairs]:
    examples = {name: examples_of(task) for name, task in tasks.items()}
    return {
        name: own.whole.certain(*fit(other for other in examples.values() if other is not own))
        for name, own in examples.items()
    }


def baseline(task: Task) -> Pairs:
    """A pair matches if each is the other's best within a site."""
    vectors = tf_idf([*task.products, *task.offers])
    products, offers = vectors[: len(task.products)].T.tocsr(), vectors[len(task.products) :]
    by_site = defaultdict[str, list[int]](list)
    for place, offer in enumerate(task.offers):
        by_site[task.sites[offer.id]].append(place)
    found = set()
    for places in by_site.values():
        chunks = (places[start : start + OFFERS_AT_ONCE] for start in range(0, len(places), OFFERS_AT_ONCE))
        cosines = np.vstack([(offers[chunk] @ products).toarray() for chunk in chunks])
        best_offers = cosines.argmax(axis=0)
        for row, column in enumerate(cosines.argmax(axis=1)):
            if best_offers[column] == row and cosines[row, column] >= LEAST_COSINE:
                found.add((task.products[column].id, task.offers[places[row]].id))
    return found


def tf_idf(items: list[Item]) -> csr_matrix:
    """Of each word's character 3- and 4-grams, without punctuation, and without grams that only one item has."""
    columns: dict[str, int] = {}
    counts, indices, ends = [], [], [0]
    for item in items:
        text = re.sub(r"[^\w\s]", "", " ".join(filter(None, (item.brand, item.name, item.mpn))))
        words = [f" {word} " for word in text.lower().split()]
        grams = Counter(word[at : at + size] for word in words for size in (3, 4) for at in range(len(word) - size + 1))
        counts += grams.values()
        indices += [columns.setdefault(gram, len(columns)) for gram in grams]
        ends.append(len(indices))
    holders = np.bincount(indices)
    rarity = (np.log((1 + len(items)) / (1 + holders)) + 1) * (holders > 1)
    matrix = csr_matrix(((1 + np.log(counts)) * rarity[indices], indices, ends))
    lengths = np.sqrt(matrix.multiply(matrix).sum(axis=1)).A1
    return (diags(1 / np.maximum(lengths, 1e-9)) @ matrix).astype(np.float32)


def main(folder: Path) -> None:
    tasks = read_sets(folder)
    if len(tasks) < 2:
        sys.exit(f"{folder} must hold two sets or more, so that one can be left out.")
    methods = {
        "baseline": {name: baseline(task) for name, task in tasks.items()},
        "evercrawl": {name: shipped(folder / name) for name in tasks},
        "left out": left_out(tasks),
    }
    rows = []
    for method, found in methods.items():
        of_sets = {name: scores(found[name], task.gold) for name, task in tasks.items()}
        of_sets["mean"] = Scores(*map(fmean, zip(*of_sets.values(), strict=True)))
        rows += [[method, name, *(f"{value:.3f}" for value in values)] for name, values in of_sets.items()]
    print_table(["method", "set", "precision", "recall", "F1"], rows)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
