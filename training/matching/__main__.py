"""Fits the matcher's two models, and writes their trees.

Usage: python -m training.matching FOLDER, where each folder in FOLDER holds left.csv, right.csv and gold.csv.
"""

import sys
from importlib.resources import files
from pathlib import Path

from training.matching.examples import examples_of
from training.matching.fitting import fit
from training.matching.sets import read_sets

FOLDER = Path(str(files("evercrawl_matching.scoring")))


def main(sets: Path) -> None:
    models = fit([examples_of(task) for task in read_sets(sets).values()])
    for name, model in zip(("pair", "rivals"), models, strict=True):
        (FOLDER / f"{name}.json").write_text(model.to_json(), encoding="utf-8")
        print(f"{name}: {len(model.trees)} trees")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
