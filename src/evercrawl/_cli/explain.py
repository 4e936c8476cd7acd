from typing import Annotated

import typer

from evercrawl._cli.common import Db, open_store, printable, url_argument


def explain(url: Annotated[str, typer.Argument(metavar="URL")], db: Db = None) -> None:
    """Say why a page is missing, or where its price came from. Nothing is fetched."""
    from evercrawl._cli.inspection import print_for_people
    from evercrawl._explanation import explain_url

    wanted = url_argument(url, "URL")
    with open_store(db) as store:
        found = explain_url(store, wanted)
    print(*map(printable, found.steps), sep="\n")
    if found.reading:
        print("\nThe stored page reads like this today:\n")
        print_for_people(found.url, found.reading)
