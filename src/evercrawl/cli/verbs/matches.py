from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from evercrawl.cli.known_names import check_products, check_site, site_of_offer
from evercrawl.cli.options import AsJson, Db, Site, site_argument
from evercrawl.cli.output_choice import OutputFile, OutputFormat, choose_output
from evercrawl.cli.printing import print_table, say, shortened
from evercrawl.cli.store_choice import open_store
from evercrawl_store.matches import MatchStatus

if TYPE_CHECKING:
    from pathlib import Path

    from evercrawl.cli.correction_delivery import Delivery
    from evercrawl_store.store import Store

app = typer.Typer(name="matches", invoke_without_command=True)
ProductId = Annotated[str, typer.Argument(metavar="ID", help="A product of the catalogue.")]
OfferId = Annotated[str, typer.Argument(metavar="OFFER_ID")]


@app.callback()
def matches(
    context: typer.Context,
    statuses: Annotated[
        list[MatchStatus] | None,
        typer.Option("--status", case_sensitive=False, help="Repeatable. Default: matched and review."),
    ] = None,
    site: Site = None,
    as_json: AsJson = False,
    file: OutputFile = None,
    format: OutputFormat = None,
    db: Db = None,
) -> None:
    """List which offer is which product of the catalogue, and why. Confirm or reject a match."""
    from evercrawl.cli.sorting import in_natural_order, sorted_on_disk
    from evercrawl_files.comparison_rows import MATCH_COLUMNS
    from evercrawl_store.catalog_views import matches_of_site, why_behind

    context.obj = db
    if context.invoked_subcommand:
        return
    output, wanted = choose_output(file, format, db), site_argument(site)
    with open_store(db) as store:
        check_site(store, wanted, db)
        sites, shown = [wanted] if wanted else store.sites(), statuses or (MatchStatus.MATCHED, MatchStatus.REVIEW)
        found = (row for one in sites for _, rows in matches_of_site(store, one, shown) for row in rows)
        listed = sorted_on_disk(found, lambda row: f"{in_natural_order(row['id'])} {row['site']} {row['offer_id']}")
        if as_json or file or format:
            output.write(listed, MATCH_COLUMNS)
        else:
            headings = ("ID", "NAME", "OFFER_ID", "OFFER", "SITE", "STATUS", "SCORE", "REASONS")
            print_table(headings, map(_listed, listed), right=["SCORE"])
        if store.catalog.is_empty():
            say("There is no catalogue to match with. `evercrawl catalog apply FILE` gives one.")
        elif words := why_behind(store, wanted):
            say(words)


@app.command()
def confirm(context: typer.Context, product_id: ProductId, offer_id: OfferId, db: Db = None) -> None:
    """Say that the offer is this product, whether or not the matcher thought so. It lasts."""
    _review(product_id, offer_id, "is", db or context.obj)


@app.command()
def reject(context: typer.Context, product_id: ProductId, offer_id: OfferId, db: Db = None) -> None:
    """Say that the offer is not this product. It lasts."""
    _review(product_id, offer_id, "is not", db or context.obj)


def _review(product_id: str, offer_id: str, verdict: Literal["is", "is not"], db: "Path | None") -> None:
    from evercrawl.cli.correction_delivery import correct, new_id
    from evercrawl_core.contracts.records.matches import MatchReview
    from evercrawl_core.contracts.topics import Topic

    async def work(store: "Store", delivery: "Delivery") -> None:
        check_products(store, [product_id])
        review = MatchReview(site_of_offer(store, offer_id), new_id(), offer_id, product_id, verdict == "is")
        await delivery.apply([review], Topic.MATCHES)

    offer_id = offer_id.strip().lower()
    correct(db, work)
    say(f"Noted: the offer {offer_id} {verdict} {product_id}.")


def _listed(row: dict[str, Any]) -> tuple[object, ...]:
    offer = shortened(" ".join([row["offer_name"] or "", *row["options"].values()]))
    judged = row["status"], None if row["score"] is None else f"{row['score']:.2f}", "; ".join(row["reasons"])
    return row["id"], shortened(row["name"]), row["offer_id"], offer, row["site"], *judged
