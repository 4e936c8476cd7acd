"""`evercrawl archive`, read by DuckDB and warcio."""

import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import duckdb
import pytest
from warcio.archiveiterator import ArchiveIterator

from evercrawl.local_cluster.process import Process, free_ports, stop_all
from evercrawl_core.contracts.codec import encode
from evercrawl_core.contracts.packing import pack
from evercrawl_core.contracts.records.pages import Page
from evercrawl_core.contracts.records.ticket import Ticket
from evercrawl_files.columns import HISTORY_COLUMNS
from support.command import eventually
from support.shop import Reply, product_page, variants_page, with_index
from support.tools import fetch_minio


def archived_rows(folder):
    query = f"SELECT {', '.join(HISTORY_COLUMNS)} FROM read_parquet(?, hive_partitioning = true)"
    rows = duckdb.sql(query, params=[f"{folder}/history/*/*.parquet"]).to_arrow_table().to_pylist()
    return in_order(row | {name: dict(row[name]) for name in ("options", "specifications")} for row in rows)


def exported_rows(mode):
    def typed(row):
        amounts = {name: row[name] and Decimal(row[name]) for name in ("price", "regular_price")}
        return row | amounts | {"fetched_at": datetime.fromisoformat(row["fetched_at"])}

    return in_order(map(typed, mode.export(None, "--history")))


def in_order(rows):
    return sorted(rows, key=lambda row: (row["run_id"], row["offer_id"]))


def archived_pages(folder):
    files = sorted(folder.glob("pages/*/*/*.warc.gz"))
    check = subprocess.run([sys.executable, "-m", "warcio.cli", "check", "-v", *files], capture_output=True, text=True)
    assert (check.returncode, "digest pass" in check.stdout) == (0, True), check.stdout + check.stderr
    pages = []
    for file in files:
        with file.open("rb") as stream:
            records = (record for record in ArchiveIterator(stream) if record.rec_type == "resource")
            pages += [(one.rec_headers["WARC-Target-URI"], one.content_stream().read().decode()) for one in records]
    return sorted(pages)


def served(shop):
    return [(shop.url + path[1:], body) for path, body in shop.routes.items()]


def stored_pages(mode, run):
    return mode.rows("pages", "list", run["run_id"])


def test_the_archive_equals_the_history_and_a_purge_loses_nothing(own_mode, new_shop):
    mode, lake = own_mode, own_mode.folder / "lake"
    shared = product_page("007", "0.125", name='=1+1, "São"', regular="3")
    shop = new_shop(with_index({"/a": shared, "/v": variants_page("Shirt", {"S": "5", "L": "6"})}))
    # Its run stays open, and stores the same body before the runs that are purged.
    slow = new_shop(
        {
            "/": shared.replace("</body>", '<a href="/hangs">more</a></body>'),
            "/hangs": Reply(status=429, headers={"Retry-After": 3000}),
        }
    )
    shop.routes["/a"] = slow.routes["/"]
    with mode.serving() as api:
        api.post("seeds", json={"url": slow.url, "rate": 200}).raise_for_status()
        (unended,) = eventually(lambda: api.items("runs", site=slow.site))
        eventually(lambda: stored_pages(mode, unended) and mode.export(slow))
        runs, pages = [api.run(shop)], served(shop)
        shop.routes["/v"] = variants_page("Shirt", {"S": "4.50", "L": "6"})
        runs, pages = [*runs, api.run(shop)], sorted(pages + served(shop))
        eventually(lambda: all(len(stored_pages(mode, run)) == 3 for run in runs))
        history, latest = [row for row in exported_rows(mode) if row["site"] == shop.site], mode.export()

        assert "Archived 6 observations and 6 pages" in mode("archive", lake).stderr
        assert (archived_rows(lake), archived_pages(lake)) == (history, pages)
        assert "Archived 0 observations and 0 pages" in mode("archive", lake).stderr
        assert "Purged 0 observations and 0 pages" in mode("archive", lake, "--purge", "--keep", 1).stderr

        damaged, cut = (next(lake.glob(f"*/*/{runs[0]['run_id']}{rest}")) for rest in (".parquet", "/*.gz"))
        damaged.write_bytes(damaged.read_bytes()[:-20])
        cut.write_bytes(cut.read_bytes()[:-60])
        refusal = mode("archive", lake, "--purge", status=1).stderr
        assert ("move it away" in refusal, "Purged 3 observations and 3 pages" in refusal) == (True, True)
        assert ({row["run_id"] for row in mode.export(shop, "--history")}, len(stored_pages(mode, runs[0]))) == (
            {runs[0]["run_id"]},
            3,
        )

        damaged.unlink()
        assert "Archived 3 observations and 1 pages" in mode("archive", lake, "--purge").stderr
        assert (mode.export(shop, "--history"), [stored_pages(mode, run) for run in runs]) == ([], [[], []])
        mode("reextract")
        mode("archive", lake, "--purge", "--all")
        assert (archived_rows(lake), mode.export()) == (history, latest)
        assert mode("pages", "get", unended["run_id"], slow.url).stdout == slow.routes["/"]

        mode("runs", "drop", runs[1]["run_id"])
        mode("archive", lake)
        assert archived_rows(lake) == [row for row in history if row["run_id"] == runs[0]["run_id"]]


def test_it_is_safe_to_kill(machine, new_shop):
    lake, shops = machine.folder / "lake", [new_shop().stock(4) for _ in range(12)]
    machine.crawl(*shops)
    history = exported_rows(machine)
    for _ in range(4):
        count = len(list(lake.rglob("*.*")))
        with machine.start("archive", lake, "--purge") as archive:
            eventually(lambda: len(list(lake.rglob("*.*"))) > count, pause=0.001)  # noqa: B023
            archive.kill()
    machine("archive", lake, "--purge")
    assert (archived_rows(lake), exported_rows(machine)) == (history, [])
    assert archived_pages(lake) == sorted(page for shop in shops for page in served(shop))
    assert not list(lake.rglob("*.partial"))


def test_the_pages_of_a_run_that_stays_open_are_archived_daily(machine, new_shop, clock):
    shop = new_shop({"/": product_page("A", "9", "/b"), "/b": Reply(status=429, headers={"Retry-After": 3000})})
    with machine.serving() as api:
        api.post("seeds", json={"url": shop.url, "rate": 200}).raise_for_status()
        (run,) = eventually(lambda: api.items("runs"))
        eventually(lambda: stored_pages(machine, run))
    assert "and 0 pages" in machine("archive", "lake").stderr
    machine("archive", "lake", "--purge", **clock(1.1))
    assert (archived_pages(machine.folder / "lake"), len(stored_pages(machine, run))) == (served(shop)[:1], 1)


@pytest.mark.servers
def test_on_a_cluster_a_later_pass_takes_over_and_a_late_page_is_archived(own_cluster, new_shop, clock):
    cluster, lake = own_cluster.start_all(partitions=1), own_cluster.folder / "lake"
    shops = [new_shop(with_index({"/a": product_page("A", str(price))})) for price in range(1, 9)]
    run = cluster.crawl(*shops)[0]
    eventually(lambda: all(len(list(cluster.store.pages.of_run(one["run_id"]))) == 2 for one in cluster.peek_runs()))
    history = exported_rows(cluster)
    with cluster.start("archive", lake, "--purge") as earlier:
        eventually(lambda: any(lake.rglob("*.parquet")), pause=0.001)
        earlier.send_signal(signal.SIGSTOP)
        try:
            cluster("archive", lake, "--purge", **clock(3))
        finally:
            earlier.send_signal(signal.SIGCONT)
        assert "has taken over" in earlier.communicate()[1]
    pages = sorted(page for shop in shops for page in served(shop))
    assert (archived_rows(lake), archived_pages(lake), exported_rows(cluster)) == (history, pages, [])

    url, fetched_at = f"{run['url']}late", datetime.now(UTC) - timedelta(days=3)
    late = Page(Ticket(run["site"], run["run_id"], "late", 1), url, fetched_at, "text/html", pack(b"late"))
    cluster.produce("pages", encode(late))
    eventually(lambda: cluster("archive", lake, **clock(3)) and (url, "late") in archived_pages(lake), 60)


def test_a_correction_reaches_the_archive(machine, new_shop):
    shop = new_shop({"/": product_page("A", "9").replace("</body>", "<i>7</i></body>")})
    machine.crawl(shop)
    machine("archive", "lake")
    machine("reextract", "--site", shop.site, "--rule", "price=i")
    machine("archive", "lake")
    assert [row["price"] for row in archived_rows(machine.folder / "lake")] == [7]
    assert [change["reason"] for change in machine.rows("changes", "--json")] == [None, "reextracted"]
    assert "Cannot write to" in machine("archive", "evercrawl.db/lake", status=1).stderr


def test_what_is_stored_expires_as_set_and_a_shared_body_with_its_newest_page(own_mode, new_shop):
    mode, shop = own_mode, new_shop({"/": product_page("A", "1")})
    seconds = 15

    def crawl(**variables):
        mode.variables |= variables
        if hasattr(mode, "services"):
            stop_all(mode.replicas("writer"), 15)
            mode.services.start("writer", **variables)
        (run,) = mode.crawl(shop)
        eventually(lambda: stored_pages(mode, run))
        return run

    old = crawl(EVERCRAWL_PAGE_DAYS=str(seconds / 86400), EVERCRAWL_HISTORY_DAYS=str(seconds / 86400))
    expired = time.time() + seconds + 2
    new = crawl(EVERCRAWL_PAGE_DAYS="1", EVERCRAWL_HISTORY_DAYS="1")
    time.sleep(max(expired - time.time(), 0))
    assert (stored_pages(mode, old), mode("pages", "get", new["run_id"], shop.url).stdout) == ([], shop.routes["/"])
    assert [row["run_id"] for row in mode.export(shop, "--history")] == [new["run_id"]]


@pytest.mark.slow
def test_it_writes_to_a_real_s3_server(machine, new_shop, tmp_path):
    (port,), keys = free_ports(1, 24000), {"access_key": "archivist", "secret_key": "a-long-secret"}
    own = {
        "MINIO_ROOT_USER": keys["access_key"],
        "MINIO_ROOT_PASSWORD": keys["secret_key"],
        "MINIO_UPDATE": "off",
        "MINIO_BROWSER": "off",
    }
    machine.variables |= {"AWS_ACCESS_KEY_ID": keys["access_key"], "AWS_SECRET_ACCESS_KEY": keys["secret_key"]}
    machine.variables |= {
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_REGION": "us-east-1",
        "NO_PROXY": "127.0.0.1",
        "no_proxy": "127.0.0.1",
    }
    address = f"s3://lake/evercrawl?endpoint_override=127.0.0.1:{port}&scheme=http&region=us-east-1"
    machine.crawl(shop := new_shop().stock(5))
    history = exported_rows(machine)
    with ExitStack() as running:
        command = [fetch_minio(), "server", "--config-dir=minio-config", f"--address=127.0.0.1:{port}", "minio"]
        running.callback(stop_all, [server := Process("minio", command, tmp_path, own)], 5)
        server.await_ready(lambda: "API:" in server.log.read_text())
        assert "Cannot write to s3://lake" in machine("archive", address, status=1).stderr, "it makes no bucket"
        machine("archive", f"{address}&allow_bucket_creation=true", "--purge")
        download = "import sys; from pyarrow import fs; fs.copy_files(*sys.argv[1:])"
        (tmp_path / "copy").mkdir()
        subprocess.run(
            [sys.executable, "-c", download, address, tmp_path / "copy"], env=os.environ | machine.variables, check=True
        )
    assert (archived_rows(tmp_path / "copy"), exported_rows(machine)) == (history, [])
    assert archived_pages(tmp_path / "copy") == sorted(served(shop))
