"""Evaluation in this process, with no kernel and no files written."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from brier_report.api.report import Report
from brier_report.archive.load import archive_at, open_pinned
from brier_report.base import scratch
from brier_report.base.errors import InputError
from brier_report.base.interrupts import interruptible
from brier_report.base.spelling import name_key
from brier_report.base.text import listed
from brier_report.evidence.cohorts import ALL, choose_one
from brier_report.params.files import Settings
from brier_report.params.schema import Event, Forecasts, Outcomes, Params
from brier_report.results import Results
from brier_report.study.dry_run import dry_run
from brier_report.study.study import ParamsSource, Request, prepare, request

_ARRAYS = ("probability", "outcome", "id", "weight", "cluster", "issued_at")


@interruptible()
def evaluate(
    data: Any = None,
    outcomes: Any = None,
    *,
    probability: Any,
    outcome: Any = None,
    event: str | Mapping[str, Any] = "The event is not stated",
    **params: Any,
) -> Report:
    """Evaluate forecasts that are already in memory.

    The score is the weighted mean of (probability - outcome)² over the scored records: from 0 to 1, and lower is
    better. That is half of the sum over both categories in Brier (1950), Monthly Weather Review 78, 1-3.

    Args:
        data: A pandas or polars frame, or a mapping of columns.
        outcomes: A second one, to join by `id`.
        probability: Its column, or several models' columns. With no `data`: the values themselves, or a mapping
            from models' names to theirs.
        outcome: Its column. With no `data`: the values themselves.
        event: What the probabilities are for, or all the keys under `event`.
        **params: Other keys of the parameter file. Those under `event`, `forecasts` and `outcomes`, such as
            `positive`, `id`, `weight` or `cluster`, need no prefix.

    Returns:
        A `Report`.

    Raises:
        InputError: The parameters or the input are bad.

    Example:
        >>> evaluate(probability=[0.1, 0.8, 0.4, 0.7], outcome=[0, 1, 0, 1]).model.brier_exact
        '3/40'
    """
    if data is None:
        data, probability, outcome = _from_arrays(probability, outcome, params)
    elif arrays := [
        key
        for key, value in {"probability": probability, "outcome": outcome, **params}.items()
        if key in _ARRAYS and hasattr(value, "dtype")
    ]:
        raise InputError(f"With a data frame, {arrays[0]} names one of its columns. Add the values to the frame.")
    given: dict[str, Any] = {
        "event": event if isinstance(event, Mapping) else {"statement": event},
        "forecasts": {"probability": probability},
        "outcomes": {"outcome": outcome},
    }
    settings = {_dotted(key): value for key, value in params.items()}
    return _in_memory(request(given, settings, data, outcomes), ALL)


@interruptible()
def open_report(params: str | os.PathLike[str] = ".", cohort: str = ALL) -> Report:
    """Evaluate an archive's frozen records, or one cohort of a run or of a parameter file.

    Args:
        params: An archive, a run's folder or a parameter file.
        cohort: Which one, such as "region=EU" or "EU". The default is an archive's own, or the whole population.

    Returns:
        A `Report`, by the methods of the installed release.

    Raises:
        InputError: There is no such cohort, the archive is damaged, or the parameters or the input are bad.

    Example:
        >>> open_report("outputs/june/all")
        <Report: Brier score 0.19 on 40 of 40 records>
    """
    if Path(params).is_dir():
        return Report(*open_pinned(archive_at(params, cohort)))
    return _in_memory(request(params), cohort)


@interruptible()
def check(params: ParamsSource, settings: Settings = ()) -> Results:
    """Read, validate and score the inputs, as `brier-report check` does.

    Args:
        params: A parameter file, or a mapping with the same keys.
        settings: Keys to override, as in {"event.horizon": "60d"} or ["event.horizon=60d"].

    Returns:
        The whole population's `Results`.

    Raises:
        InputError: The parameters or the input are bad.

    Example:
        >>> results = check("june.yaml")
        >>> results.counts.scored, results.models[0].brier.value
        (40, 0.19)
    """
    return dry_run(request(params, settings), judge_cohorts=False).results


def _in_memory(asked: Request, cohort: str) -> Report:
    with scratch.held(scratch.new_folder()) as folder:
        study = prepare(asked, folder)
    return Report(study.evidence(choose_one(study.cohorts, cohort)))


def _dotted(key: str) -> str:
    """Where a keyword belongs in the parameters. One that both files have, such as `id`, is the forecasts'."""
    for prefix, section in (("", Params), ("forecasts.", Forecasts), ("event.", Event), ("outcomes.", Outcomes)):
        if key in section.model_fields:
            return prefix + key
    return key


def _from_arrays(probability: Any, outcome: Any, params: dict[str, Any]) -> tuple[dict[str, Any], Sequence[str], str]:
    """One table of the arrays. `params` is left naming the columns that its own arrays became."""
    if isinstance(probability, str) or outcome is None or isinstance(outcome, str):
        raise InputError("Give a data frame first, or give probability and outcome as arrays.")
    models = dict(probability) if isinstance(probability, Mapping) else {"probability": probability}
    columns = [*models.items(), ("outcome", outcome)]
    for key in _ARRAYS[2:]:
        if params.get(key) is not None:
            columns.append((key, params[key]))
            params[key] = key
    if isinstance(params.get("segments"), Mapping):
        columns += params["segments"].items()
        params["segments"] = list(params["segments"])
    names = [name_key(str(name)) for name, _ in columns]
    if repeated := {name for name in names if names.count(name) > 1}:
        raise InputError(f"Two of the arrays are named {listed(repeated)}. Give the model or the segment another name.")
    return dict(columns), [str(name) for name in models], "outcome"
