"""All that the rankers learn from: real pages with their versions, made-up pages, and the written cases."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import chain
from pathlib import Path

from evercrawl_extraction.decide.ranker import Rankers
from training.examples import Example
from training.made_pages import made_page
from training.real_pages import labelled_pages, versions_of
from training.rivals import Contest, contests_in
from training.themes import cases

MADE_PAGES = 8000


def real_versions(folder: Path) -> list[Example]:
    with ProcessPoolExecutor() as pool:
        return list(chain.from_iterable(pool.map(_versions, labelled_pages(folder))))


def all_contests(real: list[Example], rankers: Rankers) -> list[Contest]:
    examples = [*real, *map(made_page, range(MADE_PAGES)), *(case.example() for case in cases())]
    with ProcessPoolExecutor() as pool:
        return list(chain.from_iterable(pool.map(partial(contests_in, rankers=rankers), examples, chunksize=20)))


def _versions(page: Example) -> list[Example]:
    return list(versions_of(page))
