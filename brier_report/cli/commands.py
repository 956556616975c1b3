"""One function for each command. Each imports only what it needs, and returns its exit status."""

import json
import sys
from argparse import Namespace
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from brier_report.base.errors import InputError
from brier_report.base.text import listed, printable
from brier_report.cli.arguments import parser
from brier_report.cli.terminal import columns, progress_bar
from brier_report.pipeline.start import Options, kernels

_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet", ".jsonl")


def refuse(error: InputError) -> int:
    print("\n".join(map(printable, str(error).split("\n"))), file=sys.stderr)
    return 2


def run(given: Namespace) -> int:
    sources, out, formats = _sources(given), Path(given.out), given.formats.split(",")
    template = Path(given.template) if given.template else None
    with kernels(ahead=not given.scheduler) as pool:
        from brier_report.cli import print_run
        from brier_report.pipeline.batch import run_batch
        from brier_report.study.study import request

        requests = [request(source, given.set) for source in sources]
        names = [each.params.name.casefold() for each in requests]
        if repeated := {name for name in names if names.count(name) > 1}:
            raise InputError(
                f"Several parameter files have the name {listed(repeated)}, so one run would supersede another.",
                "Give each a name of its own.",
            )
        statuses = set()
        for asked in requests:
            try:
                with progress_bar(asked.params.name) as progress:
                    options = Options(
                        out, given.cohort, formats, given.jobs, template, given.scheduler, given.timeout, progress
                    )
                    done = run_batch(asked, options, pool)
            except InputError as error:
                statuses.add(refuse(error))
            else:
                print_run.run(done, float(asked.params.level))
                statuses.add(done.exit_status)
    return next(status for status in (2, 1, 3, 0) if status in statuses)


def _sources(given: Namespace) -> list[str | Mapping[str, Any]]:
    """The parameter files, or the parameters that the options for one table amount to."""
    needed = {"--probability": given.probability, "--outcome": given.outcome, "--event": given.event}
    is_table = Path(given.params[0].lower().removesuffix(".gz")).suffix in _TABLE_SUFFIXES
    if not (any(needed.values()) or given.positive or given.id or is_table):
        return list(given.params)
    if len(given.params) > 1 or given.params[0].lower().endswith((".yaml", ".yml")):
        raise InputError(
            "--probability, --outcome and --event go with one table of records. To change a parameter file's keys, "
            "use --set."
        )
    if missing := [option for option, found in needed.items() if not found]:
        raise InputError(
            f"A report from one table also needs {', '.join(missing)}.",
            "Or draft a parameter file with `brier-report init`.",
        )
    table = {
        "name": _stem(given.params[0]),
        "event": {"statement": given.event, "positive": given.positive},
        "forecasts": {"path": given.params[0], "probability": given.probability, "id": given.id},
        "outcomes": {"outcome": given.outcome},
    }
    return [table]


def _stem(path: str) -> str:
    return Path(path.removesuffix(".gz")).stem.replace("*", "").strip() or "report"


def init(given: Namespace) -> int:
    from brier_report.draft.propose import propose

    target = Path(given.output or f"{_stem(given.data)}.yaml")
    draft = propose(Path(given.data), Path(given.outcomes) if given.outcomes else None, target.absolute().parent)
    _create(target, draft.encode())
    print(
        f"Wrote {printable(str(target))}. Fill in the lines marked REQUIRED, check the others, then give it to "
        "brier-report run."
    )
    return 0


def check(given: Namespace) -> int:
    from brier_report.cli import print_run
    from brier_report.study.dry_run import dry_run
    from brier_report.study.study import request

    found = dry_run(request(given.params, given.set))
    print_run.notes(found.notes)
    if given.json:
        print_run.criteria_beside_json(found)
        sys.stdout.buffer.write(found.results.to_json().encode())
        sys.stdout.buffer.flush()
    else:
        print_run.check(found)
    return found.exit_status


def verify(given: Namespace) -> int:
    from brier_report.api.archives import verify as verify_archives
    from brier_report.cli import print_verify

    found = verify_archives(given.archive, given.rerun)
    print_verify.verify(found, given.rerun)
    return 0 if all(each.ok for each in found) else 1


def show(given: Namespace) -> int:
    from brier_report.archive.look_up import look_up

    for place, facts in enumerate(look_up(given.archive, given.id)):
        if place:
            print()
        columns([(printable(label), printable(text)) for label, text in facts], "ll")
    return 0


def diff(given: Namespace) -> int:
    from brier_report.api.archives import diff as diff_archives
    from brier_report.cli import print_diff

    found = diff_archives(given.old, given.new)
    if given.json:
        print(json.dumps(found.as_dict(), indent=1))
    else:
        print_diff.diff(found)
    return 0


def template(given: Namespace) -> int:
    from brier_report.kinds.binary import BINARY

    _create(Path(given.file), BINARY.notebook.read_bytes())
    print(f"Wrote {printable(given.file)}. Add your cells, then name it in --template.")
    return 0


def schema(given: Namespace) -> int:
    from brier_report.params.schema import Params

    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    print(json.dumps(dialect | Params.model_json_schema(), indent=1))
    return 0


def completion(given: Namespace) -> int:
    import shtab

    print(shtab.complete(parser(), shell=given.shell))
    return 0


def _create(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(content)
    except FileExistsError:
        raise InputError(
            f"{printable(str(path))} already exists, and is never overwritten. Name another file."
        ) from None
    except OSError as error:
        raise InputError(f"Cannot write {printable(str(path))}: {error.strerror}.") from None
