"""What all rules of a partition share."""

from collections.abc import Callable
from dataclasses import dataclass

from evercrawl_notifier.change_reader import ChangeReader
from evercrawl_notifier.rules.sealing import Sealer
from evercrawl_notifier.sending.sender import Sender
from evercrawl_store.store import Store


@dataclass(frozen=True)
class Dependencies:
    store: Store
    reader: ChangeReader
    sender: Sender
    sealer: Sealer
    clock: Callable[[], float]  # the wall's, since its times are stored
    trusts_what_was_typed: bool
