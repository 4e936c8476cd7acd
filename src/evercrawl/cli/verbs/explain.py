from typing import Annotated

import typer

from evercrawl.cli.options import Db, url_argument
from evercrawl.cli.printing import printable
from evercrawl.cli.store_choice import open_store


def explain(url: Annotated[str, typer.Argument(metavar="URL")], db: Db = None) -> None:
    """Say why a page is missing, or where its price came from. Nothing is fetched."""
    from evercrawl.cli.evidence_report import print_for_people
    from evercrawl.operations.diagnosis.explanation import explain_url

    wanted = url_argument(url, "URL")
    with open_store(db) as store:
        found = explain_url(store, wanted)
    print(*map(printable, found.steps), sep="\n")
    if found.reading:
        print("\nThe stored page reads like this today:\n")
        print_for_people(found.url, found.reading)
