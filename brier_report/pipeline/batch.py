"""One parameter file's run: read once, then an archive for each cohort and an index over them."""

from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, contextmanager
from itertools import islice
from pathlib import Path

from brier_report import limits
from brier_report.archive import layout, run_folder
from brier_report.archive.run_index import index_html, summary_csv
from brier_report.base import scratch
from brier_report.base.errors import InputError
from brier_report.base.text import listed, printable
from brier_report.evidence.cohorts import Cohort, choose, safe_name
from brier_report.execution.pool import KernelPool
from brier_report.pipeline.cohort_maker import Builder, CohortMaker
from brier_report.pipeline.finished import CohortRun, Run
from brier_report.pipeline.job import Job, default_jobs, make_job
from brier_report.pipeline.start import Options
from brier_report.pipeline.task import build
from brier_report.study.study import Request, Study, prepare

_WAKE_SECONDS = 0.2  # on Windows, a wait with no timeout does not notice Ctrl-C


def run_batch(asked: Request, options: Options, pool: KernelPool) -> Run:
    job = make_job(asked.params, options)
    folder = options.out / safe_name(asked.params.name)
    with ExitStack() as stack:
        spool = stack.enter_context(scratch.held(scratch.new_folder()))
        study = prepare(asked, spool, sink=spool / layout.RECORDS)
        stack.enter_context(study.connection)
        large = [cohort for cohort in study.cohorts if cohort.gets_report(study.params)]
        picked = {cohort.folder for cohort in (choose(study.cohorts, options.cohorts) if options.cohorts else large)}
        wanted = [cohort for cohort in large if cohort.folder in picked]
        if not wanted:
            raise InputError(
                f"{listed(sorted(picked))} has fewer records than cohorts.min_records, so it gets no report.",
                "Lower it with --set cohorts.min_records=1.",
            )
        _refuse_early(study, wanted, job, folder)
        builder, jobs, stop = stack.enter_context(_builders(job, options, pool, wanted))
        place = stack.enter_context(run_folder.opened(folder, lambda notice: options.progress(0, len(wanted), notice)))
        place.refuse_foreign(cohort.folder for cohort in wanted)
        current = {cohort.folder for cohort in large}
        vanished = [] if options.cohorts else [each for each in place.archives() if each.name not in current]
        place.refuse_open([*(cohort.folder for cohort in wanted), *(archive.name for archive in vanished)])
        maker = CohortMaker(study, spool, place, job, builder, wanted)
        done = _in_parallel(maker, wanted, jobs, stop, options)

        cohorts = [done.get(cohort.folder) or maker.passed_over(cohort) for cohort in study.cohorts]
        place.refuse_open(archive.name for archive in vanished)
        notices = [
            f"{printable(archive.name)} is no longer a cohort with a report. Its archive moved to "
            f"{printable(str(place.supersede(archive)))}."
            for archive in vanished
        ]
        page = index_html(study.params, cohorts, job.formats)
        place.publish_file(layout.SUMMARY, summary_csv(study.params, cohorts))
        place.publish_file(layout.INDEX, page)
        if not options.cohorts and all(cohort.state != "failed" for cohort in cohorts):
            place.finish_batch()
        return Run(folder, cohorts, notices, study.notes)


def _refuse_early(study: Study, wanted: list[Cohort], job: Job, folder: Path) -> None:
    if "xlsx" in job.formats and any(cohort.records > limits.SPREADSHEET_RECORDS for cohort in wanted):
        raise InputError(
            f"worksheet.xlsx holds {limits.SPREADSHEET_RECORDS:,} records at most. Leave xlsx out of --formats, "
            "or choose smaller cohorts with --cohort."
        )
    for archive in study.previous.archives.values() if study.previous else []:
        if archive.resolve().parent == folder.resolve():
            raise InputError(
                f"previous names {printable(str(archive.parent))}, which this run would supersede.",
                "Give this run a name of its own, as in --set name=2026-10, or another --out.",
            )


@contextmanager
def _builders(
    job: Job, options: Options, pool: KernelPool, wanted: list[Cohort]
) -> Iterator[tuple[Builder, int, Callable[[], None]]]:
    """What fills a folder, how many may do so at once, and what stops them."""
    if options.scheduler:
        try:
            from brier_report.pipeline.cluster import Cluster
        except ImportError:
            raise InputError("--scheduler needs Dask. Install brier-report with its extra named cluster.") from None
        with closing(Cluster(options.scheduler, job)) as cluster:
            yield cluster.build, options.jobs or cluster.capacity, cluster.close
        return
    jobs = max(1, min(options.jobs or default_jobs([cohort.records for cohort in wanted]), len(wanted)))
    pool.start_ahead(jobs)
    yield lambda folder: build(folder, job, pool), jobs, pool.stop


def _in_parallel(
    maker: CohortMaker, wanted: list[Cohort], jobs: int, stop: Callable[[], None], options: Options
) -> dict[str, CohortRun]:
    done: dict[str, CohortRun] = {}
    waiting = iter(wanted)
    running: set[Future[CohortRun]] = set()
    options.progress(0, len(wanted), "")
    with ThreadPoolExecutor(jobs) as threads:
        try:
            while running := running | {
                threads.submit(maker.make, cohort) for cohort in islice(waiting, jobs - len(running))
            }:
                finished, running = wait(running, _WAKE_SECONDS, FIRST_COMPLETED)
                done |= {future.result().name: future.result() for future in finished}
                if finished:
                    options.progress(len(done), len(wanted), "")
        except BaseException:
            maker.abandon()
            stop()
            raise
    return done
