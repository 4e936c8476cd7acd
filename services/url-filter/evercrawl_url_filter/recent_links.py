"""The links that this process passed on lately. Most of a page's links are its shop's menu."""

from collections.abc import Iterable

GENERATION = 100_000


class RecentLinks:
    def __init__(self) -> None:
        self._young: set[str] = set()
        self._old: set[str] = set()

    def __contains__(self, item: str) -> bool:
        if item in self._young:
            return True
        if item in self._old:
            self.add([item])
            return True
        return False

    def unknown(self, prefix: str, links: list[str]) -> list[str]:
        return [link for link in links if prefix + link not in self._young and prefix + link not in self]

    def add(self, items: Iterable[str]) -> None:
        self._young.update(items)
        if len(self._young) > GENERATION:
            self._young, self._old = set(), self._young
