"""Gives a demo shop a past: its pages of earlier days go through the extractor and the writer."""

from collections import Counter
from datetime import UTC, datetime, timedelta

from evercrawl.demo.products import Shop
from evercrawl.demo.shop import demo_pages
from evercrawl.embedded.database import Database
from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.packing import pack
from evercrawl_core.contracts.records.pages import Page
from evercrawl_core.contracts.records.seeds import Seed
from evercrawl_core.contracts.records.status import RunState, RunStatus
from evercrawl_core.contracts.records.ticket import Ticket
from evercrawl_core.seeds.validation import seed_id_of
from evercrawl_core.web.urls import digest, site_of
from evercrawl_extraction.observations import observe


async def write_history(database: Database, shop: Shop, seed: Seed, days: int) -> None:
    site, now = site_of(seed.url), datetime.now(UTC)
    for days_ago in range(days, 0, -1):
        started = fetched = now - timedelta(days=days_ago)
        run_id, counts = f"{started:%Y%m%dT%H%M%SZ}-{digest(seed.url)[:12]}", Counter[str]()
        for path, html in demo_pages(shop, days_ago).items():
            fetched += timedelta(seconds=1)
            page = Page(Ticket(site, run_id, "", 0), seed.url + path[1:], fetched, "text/html", pack(html.encode()))
            found, _ = observe(page)
            counts[Outcome.PRODUCT if found.offers else Outcome.NO_PRODUCT] += 1
            for record in (page, found) if found.offers else (page,):
                await database.write(record)
        await database.write(
            RunStatus(
                site=site,
                run_id=run_id,
                seed_ids=[seed_id_of(seed)],
                url=seed.url,
                state=RunState.COMPLETE,
                reason=None,
                causes=[],
                started_at=started,
                ended_at=fetched,
                counts=counts,
                dropped_links={},
                capped={},
                rule_matches={},
                rule_misses={},
                waiting=0,
                in_flight=0,
                version=int(fetched.timestamp() * 1e6),
            )
        )
