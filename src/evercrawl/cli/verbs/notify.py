import typer

app = typer.Typer(name="notify", help="Be told of changes.", no_args_is_help=True)
