"""Notification rules, and how far each destination has got."""

from evercrawl_store.tables import Backend


class NotifyRules:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
