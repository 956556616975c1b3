"""Columns of probabilities, and the checks that they are on the stated scale."""

import math
from copy import copy
from dataclasses import dataclass
from itertools import accumulate

from brier_report.base.database import rows, value
from brier_report.base.errors import InputError
from brier_report.base.spelling import name_key
from brier_report.base.text import counted, quoted
from brier_report.evidence import columns
from brier_report.params.schema import Params
from brier_report.records import numbers
from brier_report.records.cells import Cells
from brier_report.records.decoder import Fault, ForecastRows
from brier_report.records.labels import BLANK

_TELLING = math.log(100)  # outcomes settle it where they are this much likelier, in logs, under one reading
_DAMNING = 5 * _TELLING  # to overrule larger values beside them. One unlucky event is worth _TELLING
_USUAL_SHARE = 0.25  # of values up to 1, in other files, at which a file of nothing else is no surprise
_LEAST_CHANCE = 0.001


def _slots(params: Params) -> list[tuple[columns.ForecastColumns, str]]:
    """Each column of probabilities: its names in the records, and its name in the file."""
    models, baselines = params.forecasts.probability, params.baseline_columns
    return list(zip(columns.forecasts(len(models), len(baselines)), [*models, *baselines], strict=True))


def read_probabilities(cells: Cells, params: Params, found: ForecastRows) -> list[Fault]:
    given, model = params.forecasts, found.columns.get("model")
    opposite = set(map(name_key, given.complement))
    slots = _slots(params)
    faults: list[Fault] = []
    for _, name in slots if given.scale is None else ():
        _refuse_unstated_scale(cells, found, name, given.missing)
    rounded = []
    for slot, name in slots:
        complement = "true" if name_key(name) in opposite else "false"
        flipped = [str(i + 1) for i, each in enumerate(found.models) if name_key(each) in opposite]
        if model and slot == columns.FIRST and flipped and complement == "false":
            complement = f"{model} IN ({', '.join(flipped)})"
        cell = cells.table[name]
        read = numbers.probability(found.query, cell, given.scale, given.missing, complement)
        found.columns[slot.value] = read.text
        found.columns[slot.written] = f"CASE WHEN {cell} IS DISTINCT FROM {read.text} THEN {cell} END"
        faults.append((read.invalid, "bad_probability", name))
        rounded.append(read.rounded)
    found.columns["rounded"] = " OR ".join(rounded)
    return faults


def _refuse_unstated_scale(cells: Cells, found: ForecastRows, name: str, missing: list[str]) -> None:
    """Parses this column alone: planning a query takes time that grows with the square of its steps."""
    cell, query = cells.table[name], copy(found.query)
    condition = numbers.probability(query, cell, None, missing, "false").above_one
    # Only text that does not start with "0." can be above 1, and that test is nearly free.
    # The suspects get a table, or DuckDB would fold every step of the parsing into one filter on all the rows.
    suspect = f"NOT prefix({cell}, '0.') OR contains(lower({cell}), 'e')"
    if cell in cells.table.numbers:
        suspect = f"{cells.table.numbers[cell]} > 1"
    cells.connection.execute(f"CREATE TABLE suspects AS FROM {cells.table.relation} WHERE {suspect}")
    relation = query.sql.replace(cells.table.relation, "suspects")
    examples = rows(
        cells.connection, f"SELECT {cell}, {found.columns['id']} FROM {relation} WHERE {condition} ORDER BY row LIMIT 4"
    )
    cells.connection.execute("DROP TABLE suspects")
    if examples:
        shown = ", ".join(f"{quoted(written)} (id {quoted(key or BLANK)})" for written, key in examples)
        raise InputError(
            f"{cells.where(name)} holds values above 1: {shown}.",
            "If they are percentages, add forecasts.scale: percent. If they are mistakes, add "
            "forecasts.scale: fraction, and they count as invalid.",
        )


@dataclass(frozen=True)
class _Values:
    """One file's values for one model."""

    file: int
    model: int | None
    count: int
    small: int  # those with no percent sign that do not pass 1
    largest: float


def refuse_unlikely_percentages(cells: Cells, params: Params, found: ForecastRows) -> None:
    """Percentages up to 1 may be fractions, which would be made a hundred times too small.

    Each file and model is judged alone: one export in fractions among percentages is the likeliest mistake.
    """
    if params.forecasts.scale != "percent" or params.forecasts.scale_confirmed:
        return
    names, sizes = zip(*cells.table.files, strict=True)
    starts = ", ".join(
        f"({place}, {start})" for place, start in enumerate(accumulate([0, *sizes[:-1]])) if sizes[place]
    )
    source = f"{found.query.sql} ASOF JOIN (VALUES {starts}) files(file, rows_before) ON row > rows_before"
    if len(names) == 1:
        source = f"(SELECT *, 0 AS file FROM {found.query.sql})"
    for slot, name in _slots(params):
        model = found.columns.get("model", "NULL") if slot == columns.FIRST else "NULL"
        cell = cells.table[name]
        number = f"try_cast(replace({cell}, ',', '.') AS DOUBLE)"
        census = rows(
            cells.connection,
            f"""SELECT file, {model}, count(*), count(*) FILTER ({number} <= 1), coalesce(max({number}), 0)
            FROM {source} WHERE {found.columns[slot.value]} IS NOT NULL GROUP BY ALL ORDER BY ALL""",
        )
        groups = [_Values(*row) for row in census]
        for group in (each for each in groups if each.small and each.largest > 0):
            ids = f"SELECT {found.columns['id']} FROM {source} WHERE file = {group.file} AND {number} <= 1"
            support = _support(cells, (columns.model(group.model - 1) if group.model else slot).value, ids)
            if group.small < group.count:
                is_doubtful, holds = support < -_DAMNING, f"has {counted(group.small, 'value')} up to 1"
            else:
                is_doubtful = support < -_TELLING or (support < _TELLING and not _is_like_other_files(group, groups))
                holds = "has no value above 1"
            if is_doubtful:
                whose = f" for {quoted(found.models[group.model - 1])}" if group.model else ""
                raise InputError(
                    f"{names[group.file]}, column {quoted(name)}, {holds}{whose} and no percent sign on them, "
                    "so they seem to be fractions, but forecasts.scale is percent.",
                    "If they are fractions, remove forecasts.scale or write every column and file on one scale. "
                    "If they are all percentages up to 1%, add forecasts.scale_confirmed: true.",
                )


def _support(cells: Cells, slot: str, ids: str) -> float:
    """The log of how much likelier the outcomes are if the values are percentages than if they are fractions."""
    # A probability over a half can only be the complement of one of these small values.
    written = f"least({slot}::DOUBLE, 1 - {slot}::DOUBLE) AS p, (outcome = 1) <> ({slot}::DOUBLE > 0.5) AS hit"
    ratio = "CASE WHEN hit THEN 0.01 ELSE (1 - p) / greatest(1 - 100 * p, 0.01) END"
    relation = f"(SELECT {written} FROM records WHERE status = 'scored' AND id IN ({ids}))"
    total = f"SELECT coalesce(sum(ln({ratio})), 0) FROM {relation} WHERE p BETWEEN 1e-300 AND 0.0101"
    return float(value(cells.connection, total))


def _is_like_other_files(group: _Values, groups: list[_Values]) -> bool:
    proven = [each for each in groups if each.model == group.model and each.small < each.count]
    share = (sum(each.small for each in proven) + 0.5) / (sum(each.count for each in proven) + 1)
    return bool(proven) and (share >= _USUAL_SHARE or share**group.count >= _LEAST_CHANCE)
