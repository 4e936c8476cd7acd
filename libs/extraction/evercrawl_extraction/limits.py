"""Applies limits so that each cut is known. They lie deep in the readers, so the cuts gather beside the calls."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from typing import TypeVar

from evercrawl_core.contracts.cuts import Cut

T = TypeVar("T")
MAX_VARIANTS = 2500
_cuts: ContextVar[set[Cut]] = ContextVar("cuts")


@contextmanager
def gathering_cuts() -> Iterator[set[Cut]]:
    token = _cuts.set(set())
    try:
        yield _cuts.get()
    finally:
        _cuts.reset(token)


def note_cut(cut: Cut) -> None:
    _cuts.get(set()).add(cut)


def at_most(limit: int, items: Iterable[T], cut: Cut) -> list[T]:
    taken = list(islice(items, limit + 1))
    if len(taken) > limit:
        note_cut(cut)
    return taken[:limit]


def first_variants(items: Iterable[T]) -> list[T]:
    return at_most(MAX_VARIANTS, items, Cut.VARIANTS)
