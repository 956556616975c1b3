"""Kinds of value in a parameter file. Every scalar arrives as the text that its author wrote."""

import re
from decimal import Decimal
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, GetJsonSchemaHandler, PlainSerializer, WithJsonSchema
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema

from brier_report import limits
from brier_report.base.spelling import name_key

T = TypeVar("T")

HORIZON_UNITS = {"h": "hour", "d": "day", "w": "week", "mo": "month", "y": "year"}


def keyword(value: Any) -> Any:
    return re.sub(r"[\s-]+", "_", name_key(value)) if isinstance(value, str) else value


def number(value: Any) -> Decimal:
    match = re.fullmatch(r"([-+]?(?:\d{1,30}[.,]?\d{0,40}|[.,]\d{1,40})(?:[eE][-+]?\d{1,2})?)\s*(%?)", str(value))
    if not match:
        raise ValueError("must be a number")
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", match[1]):
        raise ValueError("could hold a decimal comma or a thousands comma: write it with a point, or with no separator")
    parsed = Decimal(match[1].replace(",", "."))
    return parsed.scaleb(-2) if match[2] else parsed


def _share(value: Any) -> Decimal:
    share = number(value)
    if not 0 <= share <= 1:
        raise ValueError("must be from 0 to 1, or a percentage with its sign, such as 5%")
    return share


def _horizon(value: str) -> str:
    match = re.fullmatch(r"(\d{1,5})\s*([a-z]+)", value.lower())
    for unit, word in HORIZON_UNITS.items():
        if match and int(match[1]) and match[2] in (unit, word, f"{word}s"):
            if int(match[1]) > {"y": 200, "mo": 2400}.get(unit, 99_999):
                raise ValueError("must be 200 years at most")
            return f"{int(match[1])}{unit}"
    raise ValueError("must be a whole number and one of h, d, w, mo or y, such as 30d")


def horizon_parts(horizon: str) -> tuple[int, str]:
    unit = horizon.lstrip("0123456789")
    return int(horizon.removesuffix(unit)), unit


def horizon_in_words(horizon: str) -> str:
    count, unit = horizon_parts(horizon)
    return f"{count} {HORIZON_UNITS[unit]}{'' if count == 1 else 's'}"


def _ascending(edges: list[Decimal]) -> list[Decimal]:
    if not edges or sorted(set(edges)) != edges:
        raise ValueError("must list numbers in ascending order, each once")
    return edges


def as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


class Shorthand:
    """Tells editors that a single value may stand for a list."""

    def __get_pydantic_json_schema__(self, core: CoreSchema, handler: GetJsonSchemaHandler) -> JsonSchemaValue:
        schema = handler(core)
        return {"anyOf": [schema["items"], schema]}


_SCALAR = WithJsonSchema({"type": ["string", "number", "boolean"]})
_NUMERIC = WithJsonSchema({"type": ["number", "string"]})
_PLAIN = PlainSerializer(lambda value: f"{value:f}")

Text = Annotated[str, Field(max_length=limits.PARAMETER_TEXT), _SCALAR]
Name = Annotated[str, Field(min_length=1, max_length=limits.PARAMETER_TEXT), _SCALAR]
Number = Annotated[Decimal, BeforeValidator(number), _NUMERIC, _PLAIN]
Share = Annotated[Decimal, BeforeValidator(_share), _NUMERIC, _PLAIN]
Horizon = Annotated[str, AfterValidator(_horizon)]
Edges = Annotated[list[Number], Field(max_length=limits.BANDS), BeforeValidator(as_list), AfterValidator(_ascending)]
Many = Annotated[list[T], BeforeValidator(as_list), Shorthand()]
Choice = Annotated[T, BeforeValidator(keyword)]
