"""Rows that sum up those above them: totals, subtotals and closing statistics. A record with such a name stays."""

import math
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from brier_report.base.database import Connection, rows, value
from brier_report.base.errors import InputError
from brier_report.base.spelling import name_key
from brier_report.base.text import quoted
from brier_report.sources.layout import Layout, Line, Mark
from brier_report.sources.sample import STATISTICS, Sample, are_codes, number_in, says_total

_TOTALS = ("sum", "avg", "count")
_ALSO_NAMES = ("min", "max")
_MOST_SUMMARIES = 10_000
_MOST_MISSES = 20  # then rows with such labels are the table's own, and only the odd ones are looked into


@dataclass(frozen=True)
class _Suspect:
    """A row whose label is that of a summary."""

    rowid: int
    line: Line
    statistics: tuple[str, ...]  # SQL aggregates, of which each figure should be one
    recurs: bool  # as a value of its column would, such as the model "median"
    is_odd: bool  # no record of this table has such a label, or such figures

    @property
    def is_sure(self) -> bool:
        """Whether figures that agree are proof, and no coincidence."""
        is_only_a_statistic = self.statistics != _TOTALS and name_key(_label(self.line)[1]) not in _ALSO_NAMES
        return self.is_odd or (is_only_a_statistic and not self.recurs)


def proven_summaries(
    connection: Connection, own: str, start: int, layout: Layout, closing: Collection[int]
) -> dict[int, Line]:
    """By rowid, the rows whose figures sum up all the rows above, or those since the last subtotal.

    `own` is SQL for the file's rows, and `closing` has the rowids of those below its last plain record.
    """
    proven: list[_Suspect] = []
    missed: list[_Suspect] = []
    for suspect in _suspects(connection, own, start, layout, closing):
        if len(missed) > _MOST_MISSES and (suspect.recurs or not suspect.is_sure):
            continue
        above = f"{own} AND rowid < {suspect.rowid}"
        stretches = [f"{above} AND rowid > {last.rowid}" for last in proven[-1:]]
        stretches.append(f"{above} AND rowid NOT IN ({', '.join(str(each.rowid) for each in proven) or -1})")
        is_in_place = suspect.statistics == _TOTALS or suspect.rowid in closing
        if is_in_place and any(_sums_up(connection, layout.sample, suspect, each) for each in stretches):
            proven.append(suspect)
        elif not (suspect.rowid in closing and says_total(suspect.line.cells)):  # `is_total` asks less of those
            missed.append(suspect)
    sure = [each for each in proven if each.is_sure]
    statistics = [each for each in proven if each.statistics != _TOTALS and not each.recurs]
    if not missed and (sure or len(statistics) > 1):
        sure = proven
    doubtful = [each for each in missed if each.is_odd and (sure or not each.recurs)]
    if doubtful := doubtful + [each for each in statistics if each not in sure]:
        raise InputError(
            f"{layout.place(doubtful[0].line)}, could be a record or a summary of those above it:",
            quoted(doubtful[0].line.text),
            "Delete it, and any like it, if it is a summary. If it is a record, give it another name.",
        )
    return {each.rowid: each.line for each in sure}


def _suspects(connection: Connection, own: str, start: int, layout: Layout, closing: Collection[int]) -> list[_Suspect]:
    sample, labelled = layout.sample, f"mark IN ({Mark.SAYS_TOTAL}, {Mark.SAYS_SUMMARY})"
    marked = rows(connection, f"SELECT rowid, * EXCLUDE (mark) {own} AND {labelled} LIMIT {_MOST_SUMMARIES + 1}")
    if not marked or len(marked) > _MOST_SUMMARIES:
        return []
    misfits = {
        rowid
        for rowid, *cells in marked
        for at, cell in zip(sample.positions, cells, strict=True)
        if number_in(cell or "") is not None and not sample.fits(at, cell)
    }
    # Finding a row's line is slow, and a name such as Max in the midst of others does not call for it.
    if not (misfits or are_codes(sample.values(0)) or any(rowid in closing for rowid, *_ in marked)):
        return []
    lines = layout.find([rowid - start for rowid, *_ in marked])
    uses = Counter(_label(line) for line in lines.values())
    found = []
    for place, line in sorted(lines.items()):
        at, label = _label(line)
        has_an_id = any(
            sample.fits(each, cell) and number_in(cell) is None
            for each, cell in enumerate(line.cells)
            if each != at and are_codes(sample.values(each))
        )
        if _figures(sample, line) and not has_an_id:
            statistics = (names for words, names in STATISTICS.items() if re.fullmatch(words, label, re.IGNORECASE))
            recurs = uses[at, label] > 1
            is_odd = start + place in misfits or (are_codes(sample.values(at)) and not recurs)
            found.append(_Suspect(start + place, line, next(statistics, _TOTALS), recurs, is_odd))
    return found


def _label(line: Line) -> tuple[int, str]:
    """The first filled cell, and its position."""
    return next(((at, cell.strip()) for at, cell in enumerate(line.cells) if cell.strip()), (0, ""))


def _figures(sample: Sample, line: Line) -> dict[int, str]:
    """The numbers in the columns that are read, as written, by position."""
    return {at: cell for at, cell in enumerate(line.cells) if at in sample.positions and number_in(cell) is not None}


def _sums_up(connection: Connection, sample: Sample, suspect: _Suspect, records: str) -> bool:
    """One figure is proof enough if no record could hold it: the others may be weighted means, say."""
    agreeing = {
        at: _figure(connection, sample, at, cell, records, suspect.statistics).sums_up
        for at, cell in _figures(sample, suspect.line).items()
    }
    misfits = (at for at in agreeing if not sample.fits(at, suspect.line.cells[at]))
    return all(agreeing.values()) or any(agreeing[at] for at in misfits)


def is_total(connection: Connection, layout: Layout, line: Line, above: str, rowid: int) -> bool:
    """A closing row that says Total must also hold gaps, or some sums or means."""
    if value(connection, f"SELECT count(*) {above} AND mark = {Mark.SAYS_TOTAL} AND rowid < {rowid} - 2"):
        return False
    sample, records = layout.sample, f"{above} AND mark IS DISTINCT FROM {Mark.SAYS_TOTAL}"
    numbers = _figures(sample, line)
    figures = [_figure(connection, sample, at, cell, records, _TOTALS) for at, cell in numbers.items()]
    cells = {at: line.cells[at] for at in sample.positions if at < len(line.cells)}
    has_gaps = not sample.is_complete(line.cells)
    summaries = [figure for figure in figures if figure.sums_up]
    if not summaries:
        return has_gaps and not any(sample.fits(at, cell) for at, cell in cells.items())
    if not all(sample.fits(at, cell) for at, cell in numbers.items()):
        return True
    if len(summaries) < len(figures) and not any(figure.is_largest for figure in summaries):
        return False
    word_at, word = _label(line)
    could_be_a_name = word.lower() == "total" and not are_codes(sample.values(word_at))
    holds_only_outcomes = all(figure.number in (0, 1) for figure in figures)
    if could_be_a_name and (holds_only_outcomes or not has_gaps):
        raise InputError(
            f"{layout.place(line)}, could be a record or the total of those above it:",
            quoted(line.text),
            "Delete it if it is a total. If it is a record, move it up.",
        )
    return True


@dataclass(frozen=True)
class _Figure:
    """A number in such a row, held against its column."""

    number: float
    sums_up: bool
    is_largest: bool


def _figure(
    connection: Connection, sample: Sample, at: int, cell: str, records: str, statistics: tuple[str, ...]
) -> _Figure:
    column = f"c{sample.positions.index(at)}"
    comma = "" if re.fullmatch(r"\s*[1-9]\d{0,2},\d{3}\s*", cell) else "."
    number = f"try_cast(replace(replace({column}, ',', '{comma}'), '%', '') AS DOUBLE)"
    finite = f"(SELECT {column} AS cell, CASE WHEN isfinite({number}) THEN {number} END AS number {records})"
    wanted = ", ".join("count(cell)" if name == "count" else f"{name}(number)" for name in statistics)
    largest, *found = rows(connection, f"SELECT max(number), {wanted} FROM {finite}")[0]
    own = number_in(cell.replace(",", comma))
    assert own is not None
    if largest is None:
        return _Figure(own, sums_up=False, is_largest=False)
    decimals = re.search(r"\.(\d{2,})\s*%?\s*$", cell.replace(",", comma))
    rounding = 0.501 / 10 ** len(decimals[1]) if decimals else 0
    sums_up = any(math.isclose(own, each, rel_tol=5e-3, abs_tol=rounding) for each in found if each is not None)
    return _Figure(own, sums_up, is_largest=own > max(largest, 1))
