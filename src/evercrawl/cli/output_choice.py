"""What `-o` and `--format` come to. All that is wrong with them is refused before any work."""

from pathlib import Path
from typing import Annotated

import typer

from evercrawl.cli.options import DEFAULT_DB
from evercrawl_files.formats import Format, format_of
from evercrawl_files.output import STANDARD_OUTPUT, Output

_ENDINGS = ".jsonl, .json, .csv, .xlsx or .parquet"
OutputFile = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", readable=False, help=f"Write a {_ENDINGS} file.")
]
OutputFormat = Annotated[
    Format | None, typer.Option("--format", case_sensitive=False, help="Default: by the name after -o, else jsonl.")
]


def choose_output(file: Path | None, format: Format | None, db: Path | None) -> Output:
    from evercrawl_files.protected import refuse_if_protected

    path = STANDARD_OUTPUT if file in (None, Path("-")) else file
    assert path
    refuse_if_protected(path, db or DEFAULT_DB)
    named = format_of(path)
    if format and named and format != named and not (format.is_json and named.is_json):
        raise typer.BadParameter(f"it is {format}, but the file's name ends in {path.suffix}", param_hint="--format")
    output = Output(path, format or named or Format.JSONL)
    if path.suffix and not (format or named or output.is_stream):
        raise typer.BadParameter(f"its name must end in {_ENDINGS}, or else give --format", param_hint="--output")
    if output.format.is_binary and output.is_terminal:
        raise typer.BadParameter(f"{output.format} is not for a terminal: add -o FILE", param_hint="--format")
    return output
