"""One cohort's way from the study's records to a published archive."""

import hashlib
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import duckdb

from brier_report.archive import layout, sums, write
from brier_report.archive.load import read_manifest, read_results
from brier_report.archive.run_folder import RunFolder
from brier_report.base.database import parquet
from brier_report.base.errors import InputError
from brier_report.base.provenance import file_digest
from brier_report.base.text import joined, printable
from brier_report.evidence import columns
from brier_report.evidence.cohorts import Cohort
from brier_report.execution.process import ExecutionError
from brier_report.params.files import dump_params
from brier_report.pipeline.finished import CohortRun
from brier_report.pipeline.job import Job
from brier_report.presentation.headline import Headline, State
from brier_report.presentation.words import score
from brier_report.records.classify import write_records
from brier_report.study.discretion import Discretion
from brier_report.study.study import Study

Builder = Callable[[Path], list[str]]

_FEW_COHORTS = 4


class CohortMaker:
    """`make` may be called from several threads."""

    def __init__(
        self, study: Study, spool: Path, run: RunFolder, job: Job, builder: Builder, wanted: list[Cohort]
    ) -> None:
        self._study, self._run, self._job, self._builder = study, run, job, builder
        self._all_records = spool / layout.RECORDS
        self._discretion = Discretion(study)
        self._template = hashlib.sha256(job.template.encode()).hexdigest()
        self._abandoned = False
        self._source = "records"
        if len(wanted) > _FEW_COHORTS:
            # In this order a cohort's records lie together, so that finding them does not mean reading the rest.
            slots = ", ".join(map(columns.cohort, range(len(study.params.cohorts.by))))
            by_cohort = f"SELECT * FROM {parquet(self._all_records)} ORDER BY {slots}, file_row_number"
            study.connection.execute(f"CREATE TABLE by_cohort AS {by_cohort}")
            self._source = "by_cohort"
        study.connection.execute("DROP TABLE IF EXISTS forecasts; DROP TABLE IF EXISTS outcomes")

    def abandon(self) -> None:
        """The run is being stopped, so what fails from now on is not worth keeping."""
        self._abandoned = True

    def make(self, cohort: Cohort) -> CohortRun:
        folder, place = self._run.staging(cohort.folder), self._run.folder / cohort.folder
        try:
            recipe = self._lay_out(cohort, folder)
            if self._run.already_built(cohort.folder, recipe):
                return self._filed(cohort, "unchanged", ["It was already built by the batch that did not finish."])
            notices = self._builder(folder)
            changed, earlier = self._run.publish(cohort.folder, recipe)
            notices += [_replacement(earlier, place)] if earlier else []
            notices += [f"{extra}, so verify will report it." for extra in sums.extras(place)]
            return self._filed(cohort, "written" if changed else "unchanged", notices)
        except Exception as error:  # whatever befalls one cohort, the others go on
            return CohortRun(cohort.folder, cohort.key, cohort.records, "failed", notices=self._failure(cohort, error))
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def passed_over(self, cohort: Cohort) -> CohortRun:
        """A cohort that this run did not build. Its archive counts only if it came from the same inputs."""
        if not cohort.gets_report(self._study.params):
            return CohortRun(cohort.folder, cohort.key, cohort.records, "too_small")
        place = self._run.folder / cohort.folder
        with suppress(OSError, ValueError, LookupError):
            filed, ours = read_manifest(place), self._discretion.manifest(self._study.manifest, cohort)
            same = (filed.inputs, filed.brand) == (ours.inputs, ours.brand) and all(file.sha256 for file in ours.inputs)
            if same and (place / layout.PARAMS).read_bytes() == dump_params(self._discretion.params(cohort)).encode():
                return self._filed(cohort, "not_run", [])
        return CohortRun(cohort.folder, cohort.key, cohort.records, "not_run")

    def _lay_out(self, cohort: Cohort, folder: Path) -> str:
        """Write the evidence. Returns a digest of everything that the archive will depend on."""
        folder.mkdir()
        records = folder / layout.RECORDS
        with self._study.connection.cursor() as connection:
            if cohort.key or self._study.manifest.clustered_by:
                source = self._source if cohort.key else "records"
                write_records(connection, self._study.query_for(cohort, source), records)
            else:
                shutil.copyfile(self._all_records, records)
            manifest = self._study.evidence(cohort, parquet(records), connection).manifest
        manifest = self._discretion.manifest(manifest, cohort).model_copy(update={"template_sha256": self._template})
        write.beside_records(folder, self._discretion.params(cohort), manifest)
        parts = [*(file_digest(folder / name) for name in layout.EVIDENCE), *self._job.formats]
        return hashlib.sha256(" ".join(parts).encode()).hexdigest()

    def _filed(self, cohort: Cohort, state: State, notices: list[str]) -> CohortRun:
        place = self._run.folder / cohort.folder
        digest, headline = sums.digest_of(place), Headline.of(read_results(place))
        return CohortRun(cohort.folder, cohort.key, cohort.records, state, place, digest, headline, notices)

    def _failure(self, cohort: Cohort, error: Exception) -> list[str]:
        if isinstance(error, ExecutionError):
            cause = error.message
        elif isinstance(error, OSError):
            cause = f"a file could not be written: {error.strerror or error}"
        elif isinstance(error, InputError | duckdb.IOException):
            cause = str(error)
        else:
            cause = f"{type(error).__name__}: {error}"
        notices = [f"It failed: {printable(' '.join(cause.split()))[:700].rstrip('.')}."]
        if isinstance(error, ExecutionError) and error.notebook and not self._abandoned:
            with suppress(OSError):
                folder = self._run.staging(cohort.folder)
                (folder / layout.NOTEBOOK).write_text(error.notebook, encoding="utf-8")
                for listing in (layout.WORKSHEET, layout.WORKBOOK, layout.RECORDS_PAGE):
                    (folder / listing).unlink(missing_ok=True)
                kept = self._run.keep_failed(cohort.folder) / layout.NOTEBOOK
                notices.append(f"Its notebook is {printable(str(kept))}.")
        if sums.is_archive(self._run.folder / cohort.folder):
            notices.append("The archive of an earlier run is still in its place.")
        return notices


def _replacement(earlier: Path, current: Path) -> str:
    """In one line: what differs from the archive that was replaced, and where that went."""
    before, after = sums.listed_digests(earlier), sums.listed_digests(current)
    parts = {layout.RECORDS: "records", layout.PARAMS: "parameters", layout.MANIFEST: "manifest"}
    changed = joined([words for name, words in parts.items() if before.get(name) != after[name]] or ["report files"])
    what = f"The {changed} changed" if before != after else "The earlier archive was damaged"
    with suppress(OSError, InputError, LookupError):
        was, now = (read_results(folder).models[0].brier.value for folder in (earlier, current))
        if was != now:
            what += f"; the score went from {score(was)} to {score(now)}"
        elif before != after:
            what += "; the score did not"
    return f"{what}. The earlier archive is now {printable(str(earlier))}."
