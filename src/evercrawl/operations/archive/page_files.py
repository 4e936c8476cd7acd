"""One run's raw pages as WARC files. A file is never rewritten: pages that come late get another."""

import base64
import hashlib
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from itertools import chain
from typing import Any

from warcio.archiveiterator import ArchiveIterator
from warcio.exceptions import ArchiveLoadFailed
from warcio.warcwriter import WARCWriter

from evercrawl.operations.archive.destination import ArchiveError, Destination, place_of
from evercrawl_core.errors import BadRecordError
from evercrawl_store.documents import Document
from evercrawl_store.store import Store

FILE_BYTES = 2**30
PAGE_HEADER = "Evercrawl-Page"
SCRATCH_TABLE = """
CREATE TABLE pages (
    run_id TEXT, url_key TEXT, stamp INTEGER, url TEXT, fetched_at TEXT, content_type TEXT, digest TEXT,
    is_read_back INTEGER DEFAULT 0, PRIMARY KEY (run_id, url_key)
)"""


class PageFiles:
    """The run's rows are added to `scratch`, which notes those that were read back."""

    def __init__(self, store: Store, destination: Destination, run: Document, scratch: sqlite3.Connection) -> None:
        self._store = store
        self._destination = destination
        self._run_id = run["run_id"]
        self._folder = f"pages/{place_of(run)}"
        self._scratch = scratch
        rows = (
            (self._run_id, key, cell.stamp, page["url"], page["fetched_at"], page["content_type"], page["digest"])
            for key, cell in store.pages.cells_of_run(self._run_id)
            if (page := cell.document)
        )
        scratch.executemany("INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?, ?, 0)", rows)
        self.names = destination.files_in(self._folder, ".warc.gz")

    def bring_up_to_date(self) -> int:
        """Returns how many pages it wrote."""
        for name in self.names:
            self._read_back(name)
        missing, written = self._missing(), 0
        for first in missing:
            numbers = (f"{self._folder}/{number:05}.warc.gz" for number in range(len(self.names) + 1))
            self.names.append(next(name for name in numbers if name not in self.names))
            count = self._write(self.names[-1], chain([first], missing))
            if self._read_back(self.names[-1]) != count:
                raise ArchiveError(f"{self.names[-1]} does not read back as it was written")
            written += count
        return written

    def _missing(self) -> Iterator[tuple[str, dict[str, str], str, bytes]]:
        query = "SELECT url_key, url, fetched_at, content_type, digest FROM pages WHERE run_id = ? AND NOT is_read_back"
        for key, url, fetched_at, content_type, digest in self._scratch.execute(query, (self._run_id,)):
            try:
                body = self._store.pages.bodies.get(digest)
            except BadRecordError as error:
                raise ArchiveError(f"the stored page of {url} is damaged: {error}") from None
            if body is None:
                continue  # it has just expired
            headers = {"WARC-Date": fetched_at, PAGE_HEADER: f"{self._run_id} {key} {digest}"}
            yield url, headers, " ".join(content_type.split()) or "text/html", body

    def _write(self, name: str, pages: Iterator[tuple[str, dict[str, str], str, bytes]]) -> int:
        count = 0
        with self._destination.create(name) as out:
            writer = WARCWriter(out, gzip=True, warc_version="1.1")
            writer.write_record(writer.create_warcinfo_record(name.rpartition("/")[2], {"software": "evercrawl"}))
            for url, headers, content_type, body in pages:
                # The store keeps no HTTP headers, so these are resources, and not responses.
                details = {"warc_content_type": content_type, "warc_headers_dict": headers}
                writer.write_record(writer.create_warc_record(url, "resource", BytesIO(body), len(body), **details))
                count += 1
                if out.tell() > FILE_BYTES:
                    break
        return count

    def _read_back(self, name: str) -> int:
        """A damaged record counts as absent, so its page is written again if the store still has it."""
        count = 0
        with self._destination.open(name) as source, suppress(ArchiveLoadFailed, zlib.error):
            for record in ArchiveIterator(source, block_size=2**20):
                page = record.rec_headers.get_header(PAGE_HEADER, "").split()
                if len(page) == 3 and _is_intact(record):
                    update = "UPDATE pages SET is_read_back = 1 WHERE run_id = ? AND url_key = ? AND digest = ?"
                    count += self._scratch.execute(update, page).rowcount
        return count


def _is_intact(record: Any) -> bool:
    digest = base64.b32encode(hashlib.sha1(record.raw_stream.read()).digest()).decode()
    return bool(record.rec_headers.get_header("WARC-Payload-Digest") == f"sha1:{digest}")
