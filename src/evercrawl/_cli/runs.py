from evercrawl._cli.common import AsJson, Db, Site, counts_in_words, open_store, print_table, site_argument
from evercrawl._output import Format, write_rows


def runs(as_json: AsJson = False, site: Site = None, db: Db = None) -> None:
    """List runs, oldest first, with their state and their URLs by outcome."""
    wanted = site_argument(site)
    with open_store(db) as store:
        found = sorted(store.runs(wanted), key=lambda run: (run["started_at"], run["run_id"]))
    if as_json:
        write_rows(found, Format.JSONL, None)
        return
    rows = []
    for run in found:
        unfinished = {name: run[name] for name in ("waiting", "in_flight") if run[name]}
        counts = counts_in_words(run["counts"] | unfinished)
        rows.append((run["run_id"], run["state"], ", ".join(run["seeds"]), run["url"], counts, run["reason"]))
    print_table(("RUN", "STATE", "SEEDS", "URL", "OUTCOMES", "REASON"), rows)
