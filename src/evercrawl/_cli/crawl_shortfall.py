"""Whether a crawl went too badly for its offers to replace the last good file."""

from evercrawl_core.outcomes import HARMLESS, Outcome
from evercrawl_core.records import RunState
from evercrawl_core.stores.documents import Document

TOLERATED_LOSS = 0.1  # of a run's products; a large shop always has a few pages that fail


def has_failed(run: Document) -> bool:
    return run["state"] not in (RunState.COMPLETE, RunState.PARTIAL)


def shortfall_of(runs: list[Document], last_runs: dict[tuple[str, str], Document]) -> str | None:
    """In words. `last_runs` are by site and seed."""
    for run in runs:
        products, lost = run["counts"].get(Outcome.PRODUCT, 0), _lost_pages(run)
        usual = max(last_runs.get((run["site"], run["seed"]), {}).get("products", ()), default=0)
        if has_failed(run):
            return f"the run of {run['url']} ended as {run['state']}"
        if usual and not products:
            return f"{run['url']} gave no product"
        if lost > products * (TOLERATED_LOSS if products < usual else 1):
            return f"{lost} pages of {run['url']} gave no answer, and {products} a product"
    return None if any(run["counts"].get(Outcome.PRODUCT) for run in runs) else "no product was found"


def _lost_pages(run: Document) -> int:
    """What a budget leaves out was not wanted."""
    unwanted = {Outcome.SKIPPED} if "budget_spent" in run["causes"] else set()
    return sum(count for outcome, count in run["counts"].items() if outcome not in HARMLESS | unwanted)
