"""Lets the scheduler call back a run's waiting requests, as after a pause or a cancel."""

from weakref import WeakValueDictionary


class Permit:
    is_withdrawn = False


class Permits:
    """A withdrawal hits the requests that came before it. Later ones get a new permit."""

    def __init__(self) -> None:
        self._by_run: WeakValueDictionary[str, Permit] = WeakValueDictionary()

    def of(self, run_id: str) -> Permit:
        return self._by_run.setdefault(run_id, Permit())

    def withdraw(self, run_id: str) -> None:
        if permit := self._by_run.pop(run_id, None):
            permit.is_withdrawn = True
