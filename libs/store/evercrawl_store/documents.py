"""The JSON rows that both stores keep and the commands print."""

from dataclasses import fields
from datetime import UTC, datetime, timedelta
from typing import Any

from evercrawl_core.contracts.plain import from_plain, to_plain
from evercrawl_core.contracts.records.offers import Offer
from evercrawl_core.contracts.records.price_changes import Change
from evercrawl_core.contracts.records.products import FoundOffer, PageOffers
from evercrawl_core.contracts.records.status import RunStatus, SeedReceipt, SeedStatus

Document = dict[str, Any]
_EPOCH = datetime.fromtimestamp(0, UTC)


def offer_document(offer_id: str, found: FoundOffer, page: PageOffers) -> Document:
    return to_plain(found.offer) | {
        "site": page.site,
        "market": page.market,
        "offer_id": offer_id,
        "run_id": page.run_id,
        "fetched_at": rfc3339(page.fetched_at),
        "price_evidence": found.price_evidence,
        "delisted_at": None,
    }


def offer_in(row: Document) -> Offer:
    return from_plain(Offer, {field.name: row.get(field.name) for field in fields(Offer)})


def change_document(change: Change) -> Document:
    return to_plain(change) | {"at": rfc3339(change.at)}


def run_document(run: RunStatus) -> Document:
    return {
        "seed": run.seed_ids[0],
        "seeds": run.seed_ids,
        "url": run.url,
        "site": run.site,
        "run_id": run.run_id,
        "state": str(run.state),
        "reason": run.reason,
        "advice": run.advice,
        "causes": run.causes,
        "started_at": rfc3339(run.started_at),
        "ended_at": rfc3339(run.ended_at),
        "counts": run.counts,
        "from_feed": run.from_feed,
        "dropped_links": run.dropped_links,
        "capped": run.capped,
        "rules": {
            field: {"matched": run.rule_matches.get(field, 0), "missed": run.rule_misses.get(field, 0)}
            for field in sorted({*run.rule_matches, *run.rule_misses})
        },
        "waiting": run.waiting,
        "in_flight": run.in_flight,
        "dropped_at": None,
    }


def seed_document(status: SeedStatus) -> Document:
    return to_plain(status.seed) | {
        "id": status.seed_id,
        "site": status.site,
        "state": str(status.state),
        "next_run_at": rfc3339(status.next_run_at),
        "last_run_id": status.last_run_id,
        "fingerprint": status.fingerprint,
        "in_market": status.market,
        "applied": status.applied,
        "start_url": status.start_url,
        "hold": status.hold,
    }


def rejection_document(receipt: SeedReceipt) -> Document:
    return {"id": receipt.seed_id, "state": "rejected", "reason": receipt.rejection, "sent": receipt.excerpt}


def write_stamp(fetched_at: datetime) -> int:
    return (fetched_at - _EPOCH) // timedelta(milliseconds=1) * 1000


def rfc3339(moment: datetime | None) -> str | None:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z") if moment else None
