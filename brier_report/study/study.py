"""One parameter file's inputs, read once, and the evidence that each of its cohorts gets from them."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from brier_report.archive.comparison import Previous
from brier_report.base.database import Connection, connect
from brier_report.base.provenance import versions
from brier_report.evaluation.criteria import require_known_models
from brier_report.evidence.cohorts import Cohort, list_cohorts
from brier_report.evidence.evidence import Evidence
from brier_report.evidence.manifest import Brand, Manifest
from brier_report.kinds import kind_of
from brier_report.params.files import Settings, load_params, make_params
from brier_report.params.schema import Params
from brier_report.records.classify import classify
from brier_report.records.inputs import Frames
from brier_report.study.clusters import renumbered
from brier_report.study.history import Past, load_past

ParamsSource = str | os.PathLike[str] | Mapping[str, Any]


@dataclass(frozen=True)
class Request:
    """Parameters, the folder from which their paths start, and any frames that stand in for files."""

    params: Params
    folder: Path
    frames: Frames


def request(source: ParamsSource, settings: Settings = (), forecasts: Any = None, outcomes: Any = None) -> Request:
    frames, settings = Frames(forecasts, outcomes), [settings] if isinstance(settings, str) else settings
    stand_ins = {f"{role}.path": f"({role} frame)" for role, frame in vars(frames).items() if frame is not None}
    if isinstance(settings, Mapping):
        settings = {**settings, **stand_ins}
    else:
        settings = [*settings, *map("=".join, stand_ins.items())]
    if isinstance(source, Mapping):
        return Request(make_params(source, settings), Path.cwd(), frames)
    return Request(load_params(Path(source), settings), Path(source).absolute().parent, frames)


@dataclass(frozen=True)
class Study:
    connection: Connection  # holds `records`
    params: Params
    manifest: Manifest  # what the cohorts share
    cohorts: list[Cohort]
    past: Past | None
    previous: Previous | None
    notes: list[str]  # for the terminal: they may quote the files, so no archive holds them

    def query_for(self, cohort: Cohort, source: str = "records") -> str:
        """For the cohort's records as its archive holds them. `source` is a quicker way to all the records."""
        query = f"FROM {source} WHERE {cohort.condition}"
        return renumbered(f"({query})", self.manifest) if self.manifest.clustered_by else query

    def evidence(self, cohort: Cohort, records: str | None = None, connection: Connection | None = None) -> Evidence:
        """`records` is where `query_for` was saved, and `connection` another thread's cursor.

        Without `records`, the evidence is good until the next call.
        """
        connection = connection or self.connection
        if not records and self.manifest.clustered_by:
            records = "renumbered"
            connection.execute(f"CREATE OR REPLACE TABLE {records} AS {self.query_for(cohort)}")
        records = records or (f"({self.query_for(cohort)})" if cohort.key else "records")
        history = self.past.of(cohort, connection) if self.past else None
        found: dict[str, Any] = {"cohort": cohort.key, "history": history}
        if self.previous:
            found |= self.previous.compare(cohort.key, Evidence(connection, records, self.params, self.manifest))
        return Evidence(connection, records, self.params, self.manifest.model_copy(update=found))


def _brand(asked: Request) -> Brand:
    if not asked.params.brand:
        return Brand()
    from brier_report.study.brand import load_brand

    return load_brand(asked.params.brand, asked.folder)


def prepare(asked: Request, scratch: Path, sink: Path | None = None) -> Study:
    """With a `sink`, the records go to that Parquet file, and large steps spill into `scratch`."""
    params = asked.params
    connection = connect(scratch / "spill" if sink else None)
    try:
        previous = Previous(asked.folder / os.path.expanduser(params.previous)) if params.previous else None
        brand = _brand(asked)
        classified = classify(
            connection, params, kind_of(params), asked.folder, scratch, frames=asked.frames, sink=sink
        )
        manifest = classified.manifest
        require_known_models(params.criteria, manifest.models)
        past = load_past(connection, params, manifest, asked.folder, scratch) if params.history else None
        inputs = manifest.inputs + (past.inputs if past else [])
        manifest = manifest.model_copy(
            update={"inputs": inputs, "versions": versions(), "default_baseline": "own_rate", "brand": brand}
        )
        notes = classified.notes + (past.notes if past else [])
        return Study(connection, params, manifest, list_cohorts(connection, params, manifest), past, previous, notes)
    except BaseException:
        connection.close()
        raise
