"""What names a request in every record that belongs to it."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Ticket:
    site: str
    run_id: str
    url_key: str
    release: int

    @property
    def request_id(self) -> str:
        return f"{self.run_id}/{self.url_key}/{self.release}"


class Ticketed:
    """A record that belongs to one request."""

    __slots__ = ()
    ticket: Ticket

    @property
    def site(self) -> str:
        return self.ticket.site
