"""Whether a crawl went too badly for its offers to replace the last good file."""

from itertools import islice

from evercrawl.embedded.database import Database
from evercrawl_core.contracts.outcomes import HARMLESS, Outcome
from evercrawl_core.contracts.records.status import RunState
from evercrawl_store.documents import Document

TOLERATED_LOSS = 0.1  # of a run's products; a large shop always has a few pages that fail
SAMPLED_OFFERS = 100
MIN_HIDDEN = 5  # fewer may simply have sold out
MIN_KEPT_SHARE = 0.5  # of the expected products; a steeper fall is likelier a fault than a sale
RUNS_TO_BELIEVE = 3  # after so many with few products, a shop has really shrunk


def has_failed(run: Document) -> bool:
    return run["state"] not in (RunState.COMPLETE, RunState.PARTIAL)


def shortfall_of(runs: list[Document], last_runs: dict[tuple[str, str], Document]) -> str | None:
    """Why the runs found too little, or None. `last_runs` are by site and seed."""
    for run in runs:
        products, lost = run["counts"].get(Outcome.PRODUCT, 0), _lost_pages(run)
        recent = last_runs.get((run["site"], run["seed"]), {}).get("products", [])  # this run's count is the last
        usual = max(recent, default=0)
        if has_failed(run):
            return f"the run of {run['url']} ended as {run['state']}"
        if usual and not products:
            return f"{run['url']} gave no product"
        if lost > products * (TOLERATED_LOSS if products < usual else 1):
            return f"{lost} pages of {run['url']} gave no answer, and {products} a product"
        if products < MIN_KEPT_SHARE * (expected := _expected_products(run, recent[:-1])):
            return f"the products of {run['url']} fell from {expected} to {products}"
    return None if any(run["counts"].get(Outcome.PRODUCT) for run in runs) else "no product was found"


def hidden_prices(runs: list[Document], database: Database) -> str | None:
    """A reason, if a shop has stopped showing any price, as when a login has expired."""
    for run in runs:
        if any(offer["price"] is not None for offer in database.file.offers_as_found(run["run_id"])):
            continue
        sample = list(islice(database.file.offers_as_found(run["run_id"]), SAMPLED_OFFERS))
        for offer in sample if len(sample) >= MIN_HIDDEN else ():
            earlier = database.store.offers.history_of(run["site"], offer["offer_id"], run["run_id"])
            if any(cell.document and cell.document["price"] for _, cell in islice(earlier, RUNS_TO_BELIEVE)):
                return f"{run['url']} no longer shows any price"
    return None


def _expected_products(run: Document, earlier: list[int]) -> int:
    """How many products the shop should have given. 0 if only the seed's budgets or patterns explain a fall."""
    if "retries_left" in run["causes"]:
        return max(earlier, default=0)
    lead_to_one_page = run["counts"].get(Outcome.SAME_PRODUCT, 0) > run["counts"].get(Outcome.PRODUCT, 0)
    if "products_gone" in run["causes"] or (lead_to_one_page and not _is_narrowed(run)):
        return max([count for count in earlier if count][-RUNS_TO_BELIEVE:], default=0)
    return 0


def _is_narrowed(run: Document) -> bool:
    return "budget_spent" in run["causes"] or bool(run["dropped_links"].keys() & {"denied", "not_allowed"})


def _lost_pages(run: Document) -> int:
    """Pages that failed. Those that a budget left out do not count."""
    unwanted = {Outcome.SKIPPED} if "budget_spent" in run["causes"] else set()
    harmless = HARMLESS - {Outcome.HTTP_ERROR} if "http_errors" in run["causes"] else HARMLESS
    return sum(count for outcome, count in run["counts"].items() if outcome not in harmless | unwanted)
