"""Runs reextractions in the background, and keeps their state in the store."""

import asyncio
import json
import threading
import uuid
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import Future
from contextlib import suppress
from itertools import islice
from typing import Any

from evercrawl_api.answers import RefusedError
from evercrawl_api.gateway import Gateway
from evercrawl_api.parser import parse
from evercrawl_api.receipts import POLL_SECONDS
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.errors import FatalError, UnavailableError
from evercrawl_core.runtime.logs import log
from evercrawl_core.web.urls import digest
from evercrawl_rereading.reextraction import COUNTED, Rereading
from evercrawl_store.documents import Document
from evercrawl_store.store import Store

REPORT_SECONDS = 1
AT_ONCE = 200
_AGAIN = "It is safe to start it again."


class ReextractionJobs:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._own: dict[tuple[str, int], asyncio.Task[None]] = {}
        self._turn = asyncio.Lock()  # one at a time, for the pod's memory

    async def start(self, site: str, seeds: list[Document], *, dry_run: bool) -> int:
        """The number of the new job, or of the one that is already doing the same."""
        jobs, queue = (await self._gateway.shared_store()).jobs, _queue(site, dry_run)
        rules = digest(*sorted(json.dumps([seed["id"], seed["rules"], seed["currency"]]) for seed in seeds))
        number = await jobs.last_number(queue)
        if (last := await self.find(site, number, dry_run=dry_run)) and last["state"] == "running":
            if last["rules"] != rules:
                raise RefusedError(
                    409, None, "The history is still being read with the rules as they were. Try again soon."
                )
            return number
        job = {"state": "running", "counts": dict.fromkeys(COUNTED, 0), "message": None, "rules": rules}
        if await jobs.claim(queue, number := number + 1, job | {"claim": uuid.uuid4().hex}):
            self._own[queue, number] = asyncio.create_task(self._run(site, number, dry_run))
            self._own[queue, number].add_done_callback(lambda _: self._own.pop((queue, number)))
        return number

    async def find(self, site: str, number: int, *, dry_run: bool) -> Document | None:
        jobs, queue = (await self._gateway.shared_store()).jobs, _queue(site, dry_run)
        is_alive = (queue, number) in self._own or await jobs.has_lease(queue, number)
        job = cell.document if (cell := await jobs.fetch(queue, number)) else None
        if job and job["state"] == "running" and not is_alive:
            return job | {"state": "failed", "message": f"The server stopped before it was done. {_AGAIN}"}
        return job

    async def _run(self, site: str, number: int, dry_run: bool) -> None:
        counts = Counter(dict.fromkeys(COUNTED, 0))
        work = asyncio.create_task(self._outcome_of(site, counts, dry_run))
        while True:
            await asyncio.wait([work], timeout=REPORT_SECONDS)
            outcome = work.result() if work.done() else {}
            with suppress(UnavailableError, FatalError):  # the next report may get through
                jobs, queue = (await self._gateway.shared_store()).jobs, _queue(site, dry_run)
                await jobs.renew_lease(queue, number)
                await jobs.update(queue, number, {"counts": dict(counts)} | outcome)
                if outcome:
                    return
            await asyncio.sleep(REPORT_SECONDS * bool(outcome))

    async def _outcome_of(self, site: str, counts: Counter[str], dry_run: bool) -> Document:
        """The work has a thread, since it reads the store in calls that block. Nothing waits for it at an exit."""
        loop, done = asyncio.get_running_loop(), Future[str]()

        def work() -> None:
            try:
                done.set_result(asyncio.run(self._reextract(site, counts, dry_run, loop)))
            except Exception as error:
                done.set_exception(error)

        try:
            async with self._turn:
                done.set_running_or_notify_cancel()
                threading.Thread(target=work, daemon=True).start()
                return {"state": "done", "message": await asyncio.wrap_future(done)}
        except (FatalError, UnavailableError) as error:
            return {"state": "failed", "message": f"{str(error).rstrip('.')}. {_AGAIN}"}
        except Exception:
            log.exception("a reextraction failed")
            return {"state": "failed", "message": f"It failed, and the API's log has the details. {_AGAIN}"}

    async def _reextract(self, site: str, counts: Counter[str], dry_run: bool, loop: asyncio.AbstractEventLoop) -> str:
        async def send(batch: list[Any]) -> None:
            await self._gateway.send(Topic.PRODUCTS, batch)

        async def apply(records: Iterable[Any]) -> None:
            remaining = iter(records)
            while batch := list(islice(remaining, AT_ONCE)):
                await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(send(batch), loop))
                last = batch[-1]
            while await store.receipts.fetch(last.id) is None:
                await asyncio.sleep(POLL_SECONDS)

        store: Store
        with self._gateway.own_store() as store:
            work = Rereading(store, parse, self._gateway.dry_run(store), apply, counts=counts, dry_run=dry_run)
            await work.correct(site)
        return " ".join(filter(None, (*work.summary(), work.failure())))


def _queue(site: str, dry_run: bool) -> str:
    return f"{'dry run' if dry_run else 'reextract'} {site}"
