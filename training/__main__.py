"""Fits the extractor's rankers, and writes their weights.

Usage: python -m training FOLDER, where FOLDER holds labels.jsonl and the pages that it names.
"""

import json
import sys
from importlib.resources import files
from pathlib import Path

from evercrawl_extraction.decide.ranker import DECISIONS, Ranker
from training.corpus import all_contests, real_versions
from training.fitting import fit_all

FOLDER = Path(str(files("evercrawl_extraction.decide") / "weights"))


def main(pages: Path) -> None:
    real, weights = real_versions(pages), {name: dict[str, float]() for name in DECISIONS}
    for _ in range(2):  # the other decisions build on the price, which the first round learns
        weights = fit_all(all_contests(real, {name: Ranker(weights[name]) for name in DECISIONS}))
    for name in DECISIONS:
        (FOLDER / f"{name}.json").write_text(json.dumps(weights[name], indent=0) + "\n")
        print(f"{name}: {len(weights[name])} weights")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
