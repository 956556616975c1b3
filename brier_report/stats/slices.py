"""Weak slices: values of a column, or of two, whose records are further from calibration than the rest.

The candidates do not depend on the outcomes, so Bonferroni's bound over all of them holds with no split of the records.
Sums by cell only choose which candidates to test. Each test is made on the candidate's own rows, under the design.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from statistics import NormalDist

import numpy as np

from brier_report.base.threads import Task, results_of
from brier_report.results import Miscalibration
from brier_report.stats.calibration import observed_to_expected
from brier_report.stats.cell_sums import Addends, Sums
from brier_report.stats.logistic import Line
from brier_report.stats.sample import Sample, ScoredEvents
from brier_report.stats.student import two_sided_p
from brier_report.stats.uncertainty import Codes, Design, Flags, Floats

LEAST_SHIFT = math.log(1.2)  # of a group's odds, from its forecasts and from the rest
FEWEST_SEARCHED = 20  # records in a slice that nobody named
MOST_PAIRED = 30  # of a column's values, largest first
MOST_FOUND = 6

_FEWEST_MISCOUNTED = 1.5  # records: one surprise alone does not make a group weak
_MOST_TESTED = 25  # in each round
_SCREEN_SLACK = 0.5  # standard errors, by which the sums may understate a test
_PAIR_Z = 2.5  # by which a pair must differ from the remainder of each of its values


@dataclass(frozen=True)
class Column:
    codes: Codes  # from 0. A row with a code of `size` is in no group
    size: int
    is_searched: bool = False


@dataclass(frozen=True)
class Slice:
    cell: tuple[tuple[int, int], ...]  # for each of its one or two columns: the column's place, and the code
    rows: Flags
    fault: Miscalibration
    added_error: float  # to the cohort's score


@dataclass(frozen=True)
class _Table:
    """The cells of one column or of two."""

    places: tuple[int, ...]
    codes: tuple[Codes, ...]  # for each column, the codes that it has cells for
    sums: Sums
    is_candidate: Flags

    def cell(self, index: int) -> tuple[tuple[int, int], ...]:
        steps = np.unravel_index(index, [len(each) for each in self.codes])
        return tuple((place, int(own[at])) for place, own, at in zip(self.places, self.codes, steps, strict=True))


@dataclass(frozen=True)
class _Rows:
    addends: Addends
    columns: Sequence[Column]

    def subset(self, index: Codes) -> "_Rows":
        return _Rows(self.addends[index], [replace(each, codes=each.codes.take(index)) for each in self.columns])

    def sums(self, places: tuple[int, ...], codes: tuple[Codes, ...]) -> Sums:
        """Each column has one more step, for the rows with none of its `codes`. Those cells are dropped."""
        cells: Codes = np.zeros(1, np.int16)  # ample for the groups of one column, and for the cells of a pair
        for place, kept in zip(places, codes, strict=True):
            column = self.columns[place]
            steps = column.codes
            if len(kept) < column.size:
                step_of = np.full(column.size + 1, len(kept), np.int16)
                step_of[kept] = np.arange(len(kept))
                steps = step_of.take(steps)
            cells = cells * (len(kept) + 1) + steps
        shape = [len(each) + 1 for each in codes]
        inner = np.arange(math.prod(shape)).reshape(shape)[(slice(-1),) * len(shape)].ravel()
        return self.addends.by_cell(cells.astype(np.intp), math.prod(shape))[inner]


def weak_slices(scored: ScoredEvents, chances: Floats, columns: Sequence[Column], rate: float) -> list[Slice]:
    """The first model's, strongest first. Each is tested on the records that the earlier ones leave.

    Args:
        chances: The forecasts, less any fault of the whole cohort other than a shift in their odds.
        rate: The most that the chance of finding any may be, if there is none.
    """
    search, found = _Search(scored, chances, columns, rate), list[Slice]()
    while len(found) < MOST_FOUND and (strongest := search.strongest()):
        found.append(strongest)
        search.remove(strongest.rows)
    return found


def matched(line: Line, design: Design, p: Floats, mean: float) -> Line:
    """The line, moved until the forecasts that it maps have this mean."""
    for _ in range(30):
        mapped = line.mapped(p)
        step = (mean - design.mean(mapped)) / max(design.mean(mapped * (1 - mapped)), 1e-100)
        line = Line(line.intercept + min(1, max(-1, step)), line.slope)
        if abs(step) < 1e-2:  # the next would be about its square
            break
    return line


def bias_p_value(scored: ScoredEvents, rows: Codes, chances: Floats) -> float:
    """Of these rows' events against their `chances`, under the design."""
    design = scored.design.subset(rows)
    correlation = scored.correlations[0] if design.shortage else None
    p_value = observed_to_expected(Sample(design, chances, correlation)).p_value
    return 1.0 if p_value is None else p_value


def is_biased(scored: ScoredEvents, rows: Flags, chances: Floats, rate: float) -> bool:
    """Whether these rows are clearly off their chances, by a gap that would matter in a group."""
    index = np.flatnonzero(rows)
    sums = Addends.of(scored.design, chances)[index].total()
    matters = abs(sums.shift[0]) >= LEAST_SHIFT and abs(sums.miscounted[0]) >= _FEWEST_MISCOUNTED
    return bool(matters) and bias_p_value(scored, index, chances[index]) < rate


class _Search:
    def __init__(self, scored: ScoredEvents, chances: Floats, columns: Sequence[Column], rate: float) -> None:
        self._scored, self._chances, self._columns = scored, chances, columns
        self._rows = _Rows(Addends.of(scored.design, chances), columns)
        self._whole = self._rows.addends.total()  # of the remaining rows
        self._remaining = np.ones(len(chances), bool)
        singles = [self._single(place) for place in range(len(columns))]
        searched = [table for table, column in zip(singles, columns, strict=True) if column.is_searched]
        named = [table for table, column in zip(singles, columns, strict=True) if not column.is_searched]
        pairs = results_of([Task(self._pair, *two) for two in combinations(searched, 2)])
        self._tables = [*singles, *pairs]
        # Named groups, searched values and pairs get equal shares, so that many pairs do not drown a few segments.
        tiers = [(tier, sum(int(each.is_candidate.sum()) for each in tier)) for tier in (named, searched, pairs)]
        share = rate / max(1, sum(count > 0 for _, count in tiers))
        self._limits = {table.places: share / max(1, count) for tier, count in tiers for table in tier}

    def _single(self, place: int) -> _Table:
        column = self._columns[place]
        codes = (np.arange(column.size),)
        sums = self._rows.sums((place,), codes)
        fewest = FEWEST_SEARCHED if column.is_searched else 1
        return _Table((place,), codes, sums, (sums.n >= fewest) & (sums.n < len(self._chances)))

    def _pair(self, one: _Table, other: _Table) -> _Table:
        places = one.places + other.places
        largest = (np.argsort(-each.sums.n, kind="stable")[:MOST_PAIRED] for each in (one, other))
        codes = tuple(np.sort(each) for each in largest)
        sums = self._rows.sums(places, codes)
        smaller_value = np.minimum.outer(one.sums.n[codes[0]], other.sums.n[codes[1]]).ravel()
        return _Table(places, codes, sums, (sums.n >= FEWEST_SEARCHED) & (sums.n < smaller_value))

    def remove(self, rows: Flags) -> None:
        gone = self._rows.subset(np.flatnonzero(rows & self._remaining))
        self._remaining &= ~rows
        self._whole -= gone.addends.total()
        self._tables = [replace(each, sums=each.sums - gone.sums(each.places, each.codes)) for each in self._tables]

    def strongest(self) -> Slice | None:
        promising = [each for table in self._tables for each in self._promising(table, self._whole)]
        promising.sort(key=lambda each: -each[0])
        tests = _Tests(self._scored, self._chances, self._rows.addends, self._remaining)
        for _, table, index in promising[:_MOST_TESTED]:
            cell = table.cell(index)
            rows = np.logical_and.reduce([self._columns[place].codes == code for place, code in cell])
            if tests.is_weak(rows, self._limits[table.places]):
                design = self._scored.design
                share = design.mean(rows)
                gap = design.mean(rows * (design.y - self._scored.forecasts[0])) / share
                return Slice(cell, rows, "too_low" if gap > 0 else "too_high", share * gap * gap)
        return None

    def _promising(self, table: _Table, whole: Sums) -> Iterator[tuple[float, _Table, int]]:
        """The cells worth a test, each with its strength."""
        places = np.flatnonzero(table.is_candidate & (table.sums.n > 0) & (table.sums.n < whole.n))
        sums = table.sums[places]
        strength = sums.strength_within(whole)
        critical = -NormalDist().inv_cdf(self._limits[table.places] / 2)
        is_promising = strength > critical - _SCREEN_SLACK
        if not is_promising.any():
            return
        is_promising &= _is_further(sums, whole - sums)
        if len(table.places) > 1:
            steps = np.unravel_index(places, [len(each) for each in table.codes])
            for place, codes, step in zip(table.places, table.codes, steps, strict=True):
                value = self._tables[place].sums[codes[step]]
                is_promising &= (sums.strength_within(value) > _PAIR_Z) & _is_further(sums, value - sums)
        for at in np.flatnonzero(is_promising):
            yield float(strength[at]), table, int(places[at])


def _is_further(group: Sums, rest: Sums) -> Flags:
    """Whether a group is the further from calibration, by a gap that matters."""
    own, others = group.shift, rest.shift
    return (np.abs(own) > np.abs(others)) & (np.abs(own) >= LEAST_SHIFT) & (np.abs(own - others) >= LEAST_SHIFT)


@dataclass(frozen=True)
class _Tests:
    """One round's, on the records that remain."""

    scored: ScoredEvents
    chances: Floats
    addends: Addends
    remaining: Flags

    @cached_property
    def _as_forecast(self) -> Addends:
        p = self.scored.forecasts[0]
        return self.addends if self.chances is p else Addends.of(self.scored.design, p)

    @cached_property
    def _common_shift(self) -> Line:
        """The shift in the odds that makes the chances add up to the events."""
        design = self.scored.design.subset(self.remaining)
        return matched(Line(0, 1), design, self.chances[self.remaining], design.rate)

    def is_weak(self, rows: Flags, limit: float) -> bool:
        """It must differ both from its own forecasts and from the rest, so neither test needs a rate of its own."""
        inside, outside = np.flatnonzero(rows & self.remaining), np.flatnonzero(~rows & self.remaining)
        if bias_p_value(self.scored, inside, self.scored.forecasts[0][inside]) >= limit:
            return False
        group, rest, in_full = (self._as_forecast[each].total() for each in (inside, outside, np.flatnonzero(rows)))
        matters = _is_further(group, rest) & (np.abs(group.miscounted) >= _FEWEST_MISCOUNTED)
        # The report gives the whole group's figures, which must show the same fault.
        matters &= in_full.shift * np.sign(group.shift) >= LEAST_SHIFT
        return bool(matters[0]) and self._contrast_p_value(inside, outside) < limit

    def _contrast_p_value(self, inside: Codes, outside: Codes) -> float:
        """The smaller side against the common shift. That shift is partly fitted to it, which narrows its gap."""
        sides = [(self.addends[rows].total(), rows) for rows in (inside, outside)]
        (small, rows), (large, _) = sorted(sides, key=lambda side: float(side[0].information[0]))
        p_value = bias_p_value(self.scored, rows, self._common_shift.mapped(self.chances[rows]))
        z = NormalDist().inv_cdf(max(p_value / 2, 1e-300))
        return two_sided_p(z * float(small.narrowing(large)[0]), math.inf)
