from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer

from evercrawl.cli.known_names import site_of_offer
from evercrawl.cli.options import Db, url_argument
from evercrawl.cli.printing import say
from evercrawl_core.errors import FatalError

if TYPE_CHECKING:
    from evercrawl.cli.correction_delivery import Delivery
    from evercrawl_store.store import Store

app = typer.Typer(name="offers", help="Put right which offers are one, and which are two.", no_args_is_help=True)


@app.command()
def merge(
    kept: Annotated[str, typer.Argument(metavar="ID", help="The offer_id that stays.")],
    other: Annotated[str, typer.Argument(metavar="ID", help="The offer that goes on in it.")],
    db: Db = None,
) -> None:
    """Make one history of two. Later runs keep them one, whatever their pages show."""
    from evercrawl.cli.correction_delivery import correct, new_id
    from evercrawl_core.contracts.records.corrections import Merge

    async def work(store: "Store", delivery: "Delivery") -> None:
        site, others_site = site_of_offer(store, kept), site_of_offer(store, other)
        if site != others_site:
            raise FatalError(f"These are offers of two sites, {site} and {others_site}. Only one site's can be merged.")
        await delivery.apply([Merge(site, new_id(), datetime.now(UTC), kept, other)])

    kept, other = kept.strip().lower(), other.strip().lower()
    correct(db, work)
    say(f"{other} goes on as {kept}. `evercrawl offers split {kept}` undoes that.")
    print(kept)


@app.command()
def split(
    offer_id: Annotated[str, typer.Argument(metavar="ID", help="An offer_id.")],
    run: Annotated[
        str | None, typer.Option("--run", metavar="RUN", help="The first run that saw another product.")
    ] = None,
    url: Annotated[str | None, typer.Option("--url", metavar="URL", help="A page that is another product's.")] = None,
    db: Db = None,
) -> None:
    """Make two offers of one, and print the other's id. Later runs keep them apart.

    With no option, it undoes the offer's last merge, or else its last change of name, code or page.
    """
    from evercrawl.cli.correction_delivery import correct, new_id
    from evercrawl_core.contracts.records.corrections import Split

    if run and url:
        raise typer.BadParameter("give either --run or --url")
    page, offer_id = url and url_argument(url, "--url"), offer_id.strip().lower()

    async def work(store: "Store", delivery: "Delivery") -> None:
        order = Split(site_of_offer(store, offer_id), new_id(), datetime.now(UTC), offer_id, run_id=run, url=page)
        done = await delivery.apply([order])
        what = f"What runs saw from {done['run_id']} on" if done["run_id"] else done["url"] or "What was merged into it"
        say(f"{what} is now the offer {done['offer_id']}.")
        print(done["offer_id"])

    correct(db, work)
