"""Past records for baselines and recalibration, less any that could leak the outcomes under evaluation."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from brier_report.base.database import Connection, connect, literal, parquet, rows, value
from brier_report.base.errors import InputError, MissingColumnError
from brier_report.base.provenance import InputFile
from brier_report.base.spelling import group_key, name_key
from brier_report.base.text import printable
from brier_report.evaluation import arrays
from brier_report.evidence import columns
from brier_report.evidence.cohorts import Cohort, cohort_groupings
from brier_report.evidence.evidence import Evidence
from brier_report.evidence.manifest import History, Manifest, Recalibration
from brier_report.kinds.binary import BINARY, recalibration
from brier_report.params.files import load_params
from brier_report.params.schema import Cohorts, Params
from brier_report.records.classify import classify
from brier_report.records.ids import refuse_near_matches
from brier_report.records.moments import interval

_FEWEST_COMPARED, _MOST_COMPARED = 30, 100_000  # forecasts, to tell whether the history is a copy
_FEWEST_DIFFERENCES = 20
_DECIMALS = (9, 6, 4, 3, 2)  # to which a copy may have been rounded


@dataclass(frozen=True)
class Past:
    """The table `history` holds its scored records, each with a column `excluded` that says why it does not count."""

    evidence: Evidence
    evaluated: Params
    models: list[str]  # those under evaluation
    timing_checked: bool
    ids_checked: bool
    notes: list[str]

    @property
    def inputs(self) -> list[InputFile]:
        return [file.model_copy(update={"role": f"history {file.role}"}) for file in self.evidence.manifest.inputs]

    def of(self, cohort: Cohort, connection: Connection) -> History:
        if not cohort.key:
            return self.pooled
        tests = [
            f"{group_key(columns.cohort(index))} = {group_key(literal(cohort.key[grouping.column]))}"
            for index, grouping in enumerate(self.evidence.params.cohorts.by)
        ]
        own = self._summary(connection, " AND ".join(tests)) if tests else None
        if own is None or own.rate is None:
            return self.pooled.model_copy(update={"pooled": True, "maps_pooled": True})
        return own if own.maps else own.model_copy(update={"maps": self.pooled.maps, "maps_pooled": True})

    @cached_property
    def pooled(self) -> History:
        return self._summary(self.evidence.connection, "true")

    def _summary(self, connection: Connection, condition: str) -> History:
        usable = f"(FROM history WHERE {condition} AND excluded IS NULL)"
        evidence = Evidence(connection, usable, self.evidence.params, self.evidence.manifest)
        records, events, late, overlapping = rows(
            connection,
            f"""SELECT count(*) FILTER (excluded IS NULL), count(*) FILTER (excluded IS NULL AND outcome = 1),
                count(*) FILTER (excluded = 'late'), count(*) FILTER (excluded = 'evaluated')
            FROM history WHERE {condition}""",
        )[0]
        rate = BINARY.totals(evidence, columns.FIRST.value).rate
        return History(
            records=records,
            events=events,
            rate=None if rate is None else str(rate),
            pooled=False,
            timing_checked=self.timing_checked,
            ids_checked=self.ids_checked,
            event=self.evidence.params.event.statement,
            not_knowable=late,
            under_evaluation=overlapping,
            maps=self._maps(evidence, records) if self.evaluated.recalibrate else {},
        )

    def _maps(self, evidence: Evidence, records: int) -> dict[str, list[Recalibration]]:
        scored = arrays.load(evidence, BINARY, "scored", records).scored
        if scored.design.why_no_inference:
            return {}
        known = [name_key(name) for name in evidence.manifest.models]
        maps = {}
        for name in self.models:
            if name_key(name) in known or len(known) == len(self.models) == 1:
                sample = scored.sample(known.index(name_key(name)) if len(known) > 1 else 0)
                fits = [recalibration.fit(sample.tally, method) for method in self.evaluated.recalibrate]
                maps[name] = [fitted for fitted in fits if isinstance(fitted, Recalibration)]
        return maps


def load_past(connection: Connection, params: Params, manifest: Manifest, folder: Path, scratch: Path) -> Past:
    assert params.history
    path = folder / os.path.expanduser(params.history)
    # A period cannot recur, so a cohort's own history is that of its other columns.
    matching = [grouping for grouping in cohort_groupings(params, manifest) if not grouping.period]
    sink = scratch / "history.parquet"
    try:
        stated = load_params(path).model_copy(
            update={"baselines": [], "segments": [], "search": [], "bands": 10, "recalibrate": params.recalibrate}
        )
        for by in [matching, []] if matching else [[]]:
            own = stated.model_copy(update={"cohorts": Cohorts(by=by, min_records=1)})
            try:
                with connect(scratch / "history-spill") as separate:
                    classified = classify(separate, own, BINARY, path.parent, scratch, sink=sink, as_history=True)
                break
            except MissingColumnError:
                if not by:
                    raise
    except InputError as error:
        raise InputError(f"In the history, {printable(path.name)}:", str(error)) from None

    found = classified.manifest
    first = None
    if params.forecasts.issued_at:
        first = value(connection, "SELECT min(issued_at)::VARCHAR FROM records WHERE status <> 'invalid'")
    # History that states no window of its own is taken to have the one under evaluation.
    assumed = f"issued_by + {interval(params.event.horizon)}" if params.event.horizon and not own.has_window else "NULL"
    # The later of the two: counting early events while their non-events wait would raise the rate.
    known = f"greatest(known_at, {assumed})"
    late = f"coalesce({known}, issued_by) >= TIMESTAMP '{first}'" if first else "false"
    comparable = _ids_are_comparable((params, manifest), (own, found), path)
    overlap = _overlap(connection, params, own, sink, path) if comparable else "false"
    connection.execute(
        f"""CREATE TABLE history AS SELECT * EXCLUDE (file_row_number) FROM (
            SELECT *, file_row_number, {known} IS NOT NULL AS dated,
                CASE WHEN {overlap} THEN 'evaluated' WHEN {late} THEN 'late' END AS excluded
            FROM {parquet(sink)} WHERE status = 'scored') ORDER BY file_row_number"""
    )
    dated = not value(connection, "SELECT count(*) FROM history WHERE excluded IS NULL AND NOT dated")
    checked = bool(first and (dated or (found.as_of and found.as_of[:10] < first[:10])))
    notes = [f"In the history: {note}" for note in classified.notes]
    past = Past(Evidence(connection, "history", own, found), params, manifest.models, checked, comparable, notes)
    _refuse_a_copy(connection, path)
    if past.pooled.rate is None:
        raise InputError(
            f"No record of the history, {printable(path.name)}, can be used: {past.pooled.under_evaluation:,} are "
            f"under evaluation, {past.pooled.not_knowable:,} were not knowable before the first forecast, and no "
            "other is scored.",
            "Name a parameter file of earlier records, with ids of their own, in history.",
        )
    return past


def _ids_are_comparable(evaluated: tuple[Params, Manifest], past: tuple[Params, Manifest], path: Path) -> bool:
    """Row numbers match only within one file. Two readings of one file must know its records by the same id."""
    ours, theirs = ([file.sha256 for file in side.inputs if file.role == "forecasts"] for _, side in (evaluated, past))
    our_id, their_id = ([*map(name_key, side.forecasts.id)] for side, _ in (evaluated, past))
    if set(ours) & set(theirs) and (our_id != their_id or (not our_id and ours != theirs)):
        raise InputError(
            f"The history, {printable(path.name)}, reads a file that is under evaluation, but not by the same id.",
            "Give both the same forecasts.id, so that the records under evaluation can be kept out of the history.",
        )
    return bool(our_id and their_id) or ours == theirs


def _overlap(connection: Connection, params: Params, past_params: Params, sink: Path, path: Path) -> str:
    """SQL: whether a past record, or its outcome, is under evaluation. Ids that nearly match are refused."""
    keys = [("id", "id")]
    # Where events recur, an id's earlier windows have outcomes of their own.
    if (past_params.shares_outcomes or params.shares_outcomes) and not params.event.recurring:
        theirs, ours = ("outcome_id" if side.shares_outcomes else "id" for side in (past_params, params))
        keys.append((theirs, ours))
    if params.forecasts.id and not params.outcomes.exact_ids:
        for theirs, ours in keys:
            past, now = f"(SELECT {theirs} AS key FROM {parquet(sink)})", f"(SELECT {ours} AS key FROM records)"
            only = "(FROM {} ANTI JOIN {} USING (key))".format
            origins = f"the forecasts and the history, {printable(path.name)},"
            refuse_near_matches(connection, only(now, past), only(past, now), origins, widely=True)
    return " OR ".join(f"{theirs} IN (SELECT {ours} FROM records)" for theirs, ours in keys)


def _refuse_a_copy(connection: Connection, path: Path) -> None:
    """The records under evaluation show through any change of id, rounding or selection, by their outcomes."""
    if any(_is_copied(connection, decimals) for decimals in _DECIMALS):
        raise InputError(
            f"The history, {printable(path.name)}, holds the forecasts and outcomes that are under evaluation, so "
            "nothing fitted to it would be out of sample.",
            "Name a parameter file of earlier records in history, or give these records the same ids in both.",
        )


def _is_copied(connection: Connection, decimals: int) -> bool:
    """Compare the events of the forecasts that both sides make equally often.

    In separate samples they differ about as often as those of neighbouring forecasts do. Where events are too rare for
    that to tell, at most about 37% of one sample's lone forecasts are lone in the other too.
    """
    step = 1 + min(10**decimals, value(connection, "SELECT count(*) FROM records")) // _MOST_COMPARED
    ours, theirs = (
        f"""(SELECT round({columns.FIRST.value}::DOUBLE, {decimals}) AS p, count(*) AS n, sum(outcome) AS events
        FROM {source} AND hash(p) % {step} = 0 GROUP BY p)"""
        for source in ("records WHERE status = 'scored'", "history WHERE excluded IS NULL")
    )
    lone, shared, events, differing, by_chance = rows(
        connection,
        f"""SELECT count(*) FILTER (n = 1), count(past) FILTER (n = 1), sum(past) FILTER (n = 1),
            count(*) FILTER (events <> past), count(*) FILTER (neighbour <> past)
        FROM (SELECT n, r.events, h.events AS past,
                lag(r.events) OVER (PARTITION BY n, h.events IS NULL ORDER BY p) AS neighbour
            FROM {ours} r LEFT JOIN {theirs} h USING (p, n))""",
    )[0]
    if by_chance >= _FEWEST_DIFFERENCES * (1 + differing):
        return True
    return bool(not differing and shared >= max(_FEWEST_COMPARED, 0.75 * lone) and 0 < events < shared)
