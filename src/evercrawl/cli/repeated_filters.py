"""Refuses a filter that is given twice, in any command. The parser alone would silently keep the last."""

from typing import Any

import typer
from typer.core import TyperGroup

FILTERS = frozenset("--site --since --until --after --last --run --service --seed --url".split())


class NoRepeatedFilters(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _refuse_repeats(self, args, None, ctx.info_name)
        return super().parse_args(ctx, args)


def _refuse_repeats(command: Any, args: list[str], parent: typer.Context | None, name: str) -> None:
    context = typer.Context(command, parent, name, resilient_parsing=True)  # other faults are the real parse's to tell
    _, rest, given = command.make_parser(context).parse_args(list(args))
    for option in given:
        if FILTERS.intersection(option.opts) and not option.multiple and given.count(option) > 1:
            raise typer.BadParameter("it takes one value, and was given more than once", context, option)
    if rest and isinstance(command, TyperGroup) and rest[0] in command.commands:
        _refuse_repeats(command.commands[rest[0]], rest[1:], context, rest[0])
