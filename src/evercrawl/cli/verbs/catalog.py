from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evercrawl.cli.known_names import check_products, check_site
from evercrawl.cli.options import DEFAULT_DB, AsJson, Db, product_file, rates_argument, site_argument
from evercrawl.cli.output_choice import OutputFile, OutputFormat, choose_output
from evercrawl.cli.printing import print_table, say, shortened
from evercrawl.cli.store_choice import cluster_settings, open_store
from evercrawl_core.errors import FatalError

if TYPE_CHECKING:
    from evercrawl.cli.correction_delivery import Delivery
    from evercrawl_store.store import Store

app = typer.Typer(name="catalog", help="Your own products, which `compare` is about.", no_args_is_help=True)
Replace = Annotated[bool, typer.Option("--replace", help="Also remove all other products.")]


@app.command()
def apply(
    file: Annotated[Path, product_file("FILE", "CSV, xlsx, JSON Lines or Parquet. Or -.")],
    currency: Annotated[str | None, typer.Option(metavar="CODE", help="Of the prices that name none.")] = None,
    replace: Replace = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only check, and count what would change.")] = False,
    db: Db = None,
) -> None:
    """Add and update products by their id. Bad rows are named, and the others applied."""
    from evercrawl.cli.catalog_delivery import CatalogDelivery, refuse_if_crawled
    from evercrawl.cli.correction_delivery import correct
    from evercrawl.cli.product_input import read_and_tell
    from evercrawl_files.product_files import NO_PRICES, spared_ids
    from evercrawl_store.catalog_plan import plan_for

    products, bad = read_and_tell(file, currency=currency)
    if not products:
        raise FatalError(
            f"{'Standard input' if str(file) == '-' else file} has no valid product, so the catalogue stays as it is."
        )
    if not any(one.price for one in products):
        say(NO_PRICES)
    keep_only = spared_ids(bad, say) if replace else None

    async def work(store: "Store", delivery: "Delivery") -> dict[str, int]:
        if keep_only is None:
            refuse_if_crawled(store)
        if dry_run:
            return plan_for(store, products, keep_only=keep_only).counts
        catalog = CatalogDelivery(store, delivery)
        await catalog.stop_following()
        plan = plan_for(store, products, keep_only=keep_only)
        await catalog.edit(plan.products, plan.removed)
        return plan.counts

    has_no_store = dry_run and not (cluster_settings(db) or (db or DEFAULT_DB).exists())
    counts = {"added": len(products)} if has_no_store else correct(db, work, create=True)
    words = ", ".join(f"{count} {name}" for name, count in (counts | {"invalid": len(bad)}).items() if count)
    say(f"It would be: {words}." if dry_run else f"Products: {words}.")
    if bad:
        raise typer.Exit(1)


@app.command()
def use(
    site: Annotated[str, typer.Argument(metavar="SITE", help="Your own shop; a host or a URL will do.")],
    replace: Replace = False,
    db: Db = None,
) -> None:
    """Make a crawled shop's offers the catalogue, and keep it so. `catalog apply FILE --replace` ends that."""
    from evercrawl.cli.catalog_delivery import CatalogDelivery
    from evercrawl.cli.correction_delivery import correct
    from evercrawl_store.known_sites import why_no_catalog

    own = str(site_argument(site, "SITE"))

    async def work(store: "Store", delivery: "Delivery") -> int:
        check_site(store, own, db)
        if words := why_no_catalog(store, own):
            raise FatalError(words)
        if not (replace or store.catalog.is_empty() or store.catalog.own_shop() == own):
            raise FatalError("There is a catalogue already. Add --replace to put this shop in its place.")
        await CatalogDelivery(store, delivery).follow(own)
        return sum(1 for _ in store.catalog.products())

    say(f"The catalogue follows {own}, which has {correct(db, work)} products now.")


@app.command("list")
def list_products(as_json: AsJson = False, file: OutputFile = None, format: OutputFormat = None, db: Db = None) -> None:
    """List the products, by id."""
    from evercrawl.cli.sorting import in_natural_order, sorted_on_disk
    from evercrawl_store.catalog import PRODUCT_FIELDS

    output = choose_output(file, format, db)
    with open_store(db) as store:
        products = sorted_on_disk(store.catalog.products(), lambda row: in_natural_order(row["id"]))
        if as_json or file or format:
            output.write(products, PRODUCT_FIELDS)
            return
        names = ("brand", "gtin", "mpn", "price", "currency")
        rows = (
            (row["id"], shortened(" ".join([row["name"], *row["options"].values()])), *(row[name] for name in names))
            for row in products
        )
        print_table(("ID", "NAME", *map(str.upper, names)), rows, right=["PRICE"])
        if own := store.catalog.own_shop():
            say(f"The catalogue follows {own}.")


@app.command()
def remove(ids: Annotated[list[str], typer.Argument(metavar="ID...")], db: Db = None) -> None:
    """Remove products. What people have said of their matches is kept, in case they come back."""
    from evercrawl.cli.catalog_delivery import CatalogDelivery, refuse_if_crawled
    from evercrawl.cli.correction_delivery import correct

    async def work(store: "Store", delivery: "Delivery") -> None:
        refuse_if_crawled(store)
        check_products(store, ids)
        await CatalogDelivery(store, delivery).edit([], ids)

    correct(db, work)
    say(f"Products: {len(set(ids))} removed.")


@app.command()
def rates(
    given: Annotated[
        list[str] | None, typer.Argument(metavar="RATE...", help="USD/EUR=0.92 for one USD in EUR.")
    ] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Forget those that are stored.")] = False,
    db: Db = None,
) -> None:
    """Set the exchange rates for comparisons and undercut notifications, and list them."""
    from evercrawl.cli.correction_delivery import correct, new_id
    from evercrawl_core.contracts.records.catalog import ExchangeRates
    from evercrawl_core.contracts.topics import Topic
    from evercrawl_store.catalog_views import exchange_of

    new = rates_argument(given, "RATE")

    async def work(store: "Store", delivery: "Delivery") -> None:
        if new or clear:
            wanted = new if clear else dict(exchange_of(store, new).rates)
            await delivery.apply([ExchangeRates(new_id(), wanted)], Topic.CATALOG)
        for pair, rate in sorted(store.catalog.rates().items()):
            print(f"1 {pair[:3]} = {rate:f} {pair[4:]}")

    correct(db, work, create=bool(new))
