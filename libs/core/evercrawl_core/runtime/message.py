"""A record as Kafka holds it, and the headers that name its request."""

from dataclasses import dataclass

from evercrawl_core.contracts.records.ticket import Ticket, Ticketed


@dataclass(frozen=True, slots=True)
class Message:
    offset: int
    key: bytes | None
    value: bytes | None
    headers: dict[str, bytes]

    @property
    def size(self) -> int:
        return len(self.value or b"")

    @property
    def ticket(self) -> Ticket | None:
        try:
            run_id, url_key, release = self.headers["request-id"].decode().split("/")
            return Ticket(self.headers["site"].decode(), run_id, url_key, int(release) % 2**31)
        except (KeyError, ValueError):
            return None


def headers_of(record: object) -> list[tuple[str, str | bytes | None]]:
    if isinstance(record, Ticketed):
        return [("site", record.site), ("request-id", record.ticket.request_id)]
    return []
