"""Kinds of forecast. To add one, subclass `Kind`, list it here, and have `Params.kind` name it."""

from typing import Any

from brier_report.kinds.binary import BINARY
from brier_report.kinds.kind import Kind
from brier_report.params.schema import Params

KINDS: dict[str, Kind[Any, Any, Any]] = {kind.name: kind for kind in [BINARY]}


def kind_of(params: Params) -> Kind[Any, Any, Any]:
    return KINDS[params.kind]
