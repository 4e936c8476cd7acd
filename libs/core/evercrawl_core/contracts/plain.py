"""Turns records into the dicts and lists that Avro takes, and back, by their type annotations.

Not msgspec: it writes some decimals as `1E+3`, with no hook to change that, and would save only a tenth of the codec.
"""

import dataclasses
import typing
from collections.abc import Callable
from decimal import Decimal
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import Any, TypeVar

R = TypeVar("R")
Convert = Callable[[Any], Any]


def to_plain(record: object) -> dict[str, Any]:
    return _record_converter(type(record), outward=True)(record)  # type: ignore[no-any-return, arg-type]


def from_plain(kind: type[R], fields: dict[str, Any]) -> R:
    return _record_converter(kind, outward=False)(fields)  # type: ignore[no-any-return, arg-type]


@cache
def _record_converter(kind: type, *, outward: bool) -> Convert:
    hints = typing.get_type_hints(kind)
    names = [field.name for field in dataclasses.fields(kind)]
    special = [(name, convert) for name in names if (convert := _converter(hints[name], outward))]

    def convert_values(fields: dict[str, Any]) -> dict[str, Any]:
        for name, convert in special:
            if fields.get(name) is not None:
                fields[name] = convert(fields[name])
        return fields

    if outward:
        return lambda record: convert_values({name: getattr(record, name) for name in names})
    return lambda fields: kind(**convert_values(dict(fields)))


def _converter(hint: Any, outward: bool) -> Convert | None:
    """None where the value needs no change."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is UnionType:
        return _converter(next(option for option in arguments if option is not NoneType), outward)
    if origin in (list, dict):
        item = _converter(arguments[-1], outward)
        if item is None:
            return None
        if origin is list:
            return lambda values: [item(value) for value in values]
        return lambda values: {key: item(value) for key, value in values.items()}
    if dataclasses.is_dataclass(hint):
        return _record_converter(hint, outward=outward)  # type: ignore[arg-type]
    if hint is Decimal:
        return "{:f}".format if outward else Decimal
    if issubclass(hint, Enum):
        return str if outward else hint
    return None
