"""What `serve` and `demo --serve` share."""

import logging
import threading
import webbrowser
from pathlib import Path

import uvloop

from evercrawl.cli.printing import say
from evercrawl.embedded.database import Database
from evercrawl.topology import API
from evercrawl_core.contracts.records.seeds import TYPED_SEED_PREFIX
from evercrawl_core.runtime.logs import log_as_json
from evercrawl_core.runtime.process_limits import raise_process_limits
from evercrawl_core.runtime.settings import Settings


def serve_until_stopped(db: Path, host: str, port: int, settings: Settings, *, opens: bool) -> None:
    assert API.listen
    with API.listen(host, port, settings) as listener, Database(db) as database:
        from evercrawl.embedded.server import serve_file  # only now is the extra known to be there

        name = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
        url = f"http://{name}:{listener.getsockname()[1]}/"

        def announce() -> None:
            say(f"The console is at {url} until Ctrl-C.")
            if opens:
                threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()

        log_as_json("serve", logging.WARNING)
        raise_process_limits()
        database.scheduler.want(lambda seed_id: not seed_id.startswith(TYPED_SEED_PREFIX))
        uvloop.run(serve_file(database, db, listener, settings, announce))
