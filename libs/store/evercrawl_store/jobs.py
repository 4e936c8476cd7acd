"""Long work that an API replica has taken on. Any replica can tell how it stands, and whether its replica lives.

The jobs of a queue are numbered from 1, and only its last can be running.
"""

import json

from evercrawl_store.cells import Cell, Cells
from evercrawl_store.documents import Document
from evercrawl_store.tables import JOBS, Backend

LEASE_SECONDS = 20  # by the store's clock


class Jobs:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._jobs = Cells(backend, JOBS)
        self._leases = Cells(backend, JOBS, LEASE_SECONDS)

    async def last_number(self, queue: str) -> int:
        return next((int(row.name) for row in await self._backend.fetch(JOBS, (queue,), descending=True, limit=1)), 0)

    async def claim(self, queue: str, number: int, job: Document) -> bool:
        """Of those who try for one number with different documents, one gets it."""
        await self.renew_lease(queue, number)  # first, so that no one sees the job without it
        return await self._backend.put_first(JOBS, (queue, _name(number)), json.dumps(job))

    async def fetch(self, queue: str, number: int) -> Cell | None:
        return await self._jobs.fetch((queue, _name(number)))

    async def update(self, queue: str, number: int, fields: Document) -> None:
        if (old := await self.fetch(queue, number)) and old.document:
            await self._jobs.put((queue, _name(number)), old.document | fields, old.stamp + 1)

    async def renew_lease(self, queue: str, number: int) -> None:
        await self._leases.put((f"lease {queue}", _name(number)), {})

    async def has_lease(self, queue: str, number: int) -> bool:
        return await self._leases.fetch((f"lease {queue}", _name(number))) is not None


def _name(number: int) -> str:
    return f"{number:09}"
