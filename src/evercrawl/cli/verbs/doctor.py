from dataclasses import asdict, astuple

import typer

from evercrawl.cli.options import AsJson
from evercrawl.cli.printing import print_table
from evercrawl_files.formats import print_json_lines


def doctor(as_json: AsJson = False) -> None:
    """Check a cluster's servers, topics, schemas, limits, key, matcher and notifier. The status is 1 if one fails."""
    from evercrawl.operations.diagnosis.checkup import check_up
    from evercrawl_core.runtime.logs import silence_drivers
    from evercrawl_core.runtime.settings import load_settings

    silence_drivers()
    checks = list(check_up(load_settings()))
    if as_json:
        print_json_lines(map(asdict, checks))
    else:
        print_table(("SERVER", "RESULT", "DETAIL"), map(astuple, checks))
    if any(check.result == "failed" for check in checks):
        raise typer.Exit(1)
