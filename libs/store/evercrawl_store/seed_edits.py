"""Checks seeds that are about to be sent against the listed ones, and turns a listed seed back into an entry."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import fields

from evercrawl_core.contracts.records.seeds import TYPED_SEED_PREFIX, Seed
from evercrawl_core.errors import FatalError, UnavailableError
from evercrawl_core.seeds.kept_secrets import with_kept_secrets
from evercrawl_core.seeds.secrets import has_hidden_values
from evercrawl_core.seeds.validation import InvalidSeedError, seed_id_of
from evercrawl_core.web.page_addresses import page_key
from evercrawl_core.web.urls import site_of
from evercrawl_store.documents import Document
from evercrawl_store.store import Store

_FIELDS = [field.name for field in fields(Seed)]


def entry_of(listed: Document) -> Document:
    """What `parse_seed` takes. Sent as it is, it changes nothing, and its `***` keep their values."""
    return {name: listed[name] for name in _FIELDS if name in listed}


def faults_in_secrets(
    commands: Sequence[object], open_store: Callable[[], AbstractContextManager[Store | None]]
) -> dict[int, InvalidSeedError]:
    """By position, the seeds whose `***` have nothing to keep. With the store down, the scheduler alone judges."""
    edits = {at: one for at, one in enumerate(commands) if isinstance(one, Seed) and has_hidden_values(one)}
    faults: dict[int, InvalidSeedError] = {}
    if edits:
        with suppress(FatalError, UnavailableError), open_store() as store:
            for at, seed in edits.items():
                listed = store and store.seeds.get(seed_id_of(seed))
                try:
                    with_kept_secrets(seed, Seed(**entry_of(listed)) if listed else None)
                except InvalidSeedError as error:
                    faults[at] = error
    return faults


class TakenSeeds:
    """Which of the ids and addresses of some new seeds are taken."""

    def __init__(self, store: Store, new: Sequence[Seed]) -> None:
        self._by_id: dict[str, Seed] = {}
        self._by_address: dict[tuple[str, bool], list[Seed]] = {}
        of_their_sites = store.seeds.of_sites(*(site_of(seed.url) for seed in new))
        other_ids = set(map(seed_id_of, new)) - {one["id"] for one in of_their_sites}
        for one in (*of_their_sites, *store.seeds.valid(other_ids)):
            self.add(Seed(one["url"], one["id"], watch=one["watch"], market=one["market"]))

    def add(self, seed: Seed) -> None:
        self._by_id[seed_id_of(seed)] = seed
        if not seed_id_of(seed).startswith(TYPED_SEED_PREFIX):  # no schedule runs these
            self._by_address.setdefault(_address(seed), []).append(seed)

    def clash(self, seed: Seed) -> tuple[str, Seed] | None:
        """The field that is taken, and by which seed. One with an id and a market of its own may share an address."""
        for other in self._by_address.get(_address(seed), ()):
            if not (seed.id and seed.market and seed.market != other.market):
                return "url", other
        holder = self._by_id.get(seed_id_of(seed))
        return ("id" if seed.id else "url", holder) if holder else None


def _address(seed: Seed) -> tuple[str, bool]:
    return page_key(seed.url), bool(seed.watch)
