"""Finds a record's class by the name of its schema."""

import importlib
import pkgutil
from functools import cache

from evercrawl_core.contracts import records
from evercrawl_core.contracts.topics import Topic, spec_of


@cache
def record_kinds() -> dict[str, type]:
    names = (f"{records.__name__}.{module.name}" for module in pkgutil.iter_modules(records.__path__))
    return {
        kind.__name__: kind
        for name in names
        for kind in vars(importlib.import_module(name)).values()
        if isinstance(kind, type) and kind.__module__.startswith("evercrawl")
    }


def kinds_on(topic: Topic) -> list[type]:
    """Without the scheduler's rows, which are its own."""
    return [record_kinds()[name] for name in spec_of(topic).schemas if name in record_kinds()]
