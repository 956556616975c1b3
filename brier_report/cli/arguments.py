"""The commands' arguments and help."""

from argparse import ArgumentParser, RawDescriptionHelpFormatter
from typing import Any

from brier_report.base.version import __version__
from brier_report.pipeline.start import DEFAULT_FORMATS, DEFAULT_TIMEOUT

_OVERVIEW = """\
examples:
  brier-report run data.csv --probability p --outcome y --event "The order is returned"
  brier-report init data.csv -o study.yaml
  brier-report run study.yaml
  brier-report verify outputs/study

exit status:
  0  done
  1  a verification or a cohort failed
  2  bad parameters or input
  3  a criterion is not met, or cannot be judged; run still writes the reports"""


def parser() -> ArgumentParser:
    root = ArgumentParser(
        prog="brier-report",
        description="Reproducible evaluation reports for binary probability forecasts, as HTML and PDF.",
        epilog=_OVERVIEW,
        formatter_class=RawDescriptionHelpFormatter,
    )
    root.add_argument("--version", action="version", version=f"brier-report {__version__}")
    commands = root.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, *examples: str) -> ArgumentParser:
        epilog = "\n".join(["examples:", *(f"  brier-report {name} {example}" for example in examples)])
        return commands.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            epilog=epilog,
            formatter_class=RawDescriptionHelpFormatter,
        )

    run = command(
        "run",
        "write an archive with an HTML and a PDF report for each cohort",
        "study.yaml",
        "study.yaml --cohort region=EU --set as_of=2026-09-30",
        'data.csv --probability p --outcome y --event "The order is returned"',
    )
    _path(run, "params", nargs="+", metavar="PARAMS", help="parameter files, or one table of records")
    _path(run, "--out", default="outputs", metavar="DIR", help="where runs go (default: outputs)")
    run.add_argument(
        "--cohort",
        action="append",
        default=[],
        metavar="NAME",
        help="only this cohort, such as all or region=EU; may be repeated",
    )
    _settings(run)
    run.add_argument(
        "--formats",
        default=",".join(DEFAULT_FORMATS),
        metavar="LIST",
        help="of html, pdf, docx and xlsx (default: %(default)s)",
    )
    run.add_argument("--jobs", type=int, metavar="N", help="cohorts at a time (default: what cores and memory allow)")
    _path(run, "--template", metavar="NOTEBOOK", help="your own template notebook")
    run.add_argument("--scheduler", metavar="ADDRESS", help="send cohorts to this Dask scheduler")
    run.add_argument(
        "--timeout", type=int, default=DEFAULT_TIMEOUT, metavar="SECONDS", help="for each cell (default: %(default)s)"
    )
    table = run.add_argument_group("for one table, with no parameter file")
    table.add_argument(
        "--probability", action="append", metavar="COLUMN", help="the probabilities; repeat it for rival models"
    )
    table.add_argument("--outcome", metavar="COLUMN", help="what happened")
    table.add_argument("--event", metavar="TEXT", help="the event that the probabilities are for")
    table.add_argument(
        "--positive",
        action="append",
        metavar="LABEL",
        help="the outcome that means the event (default: 1, true or yes)",
    )
    table.add_argument("--id", action="append", metavar="COLUMN", help="what identifies a record (default: its row)")

    init = command(
        "init", "look at your files and draft a parameter file", "data.csv", "orders.csv returns.xlsx -o study.yaml"
    )
    _path(init, "data", metavar="DATA", help="the forecasts")
    _path(init, "outcomes", nargs="?", metavar="OUTCOMES", help="the outcomes, if they are in a file of their own")
    _path(init, "-o", "--output", metavar="PARAMS", help="the file to write (default: DATA's name, as .yaml)")

    check = command(
        "check",
        "read the inputs, print the ledger and the score, and exit as run would",
        "study.yaml",
        "study.yaml --json",
    )
    _path(check, "params", metavar="PARAMS", help="a parameter file")
    _settings(check)
    check.add_argument("--json", action="store_true", help="print only the whole population's results.json")

    verify = command(
        "verify", "check an archive's checksums and recompute its score", "outputs/study/all", "outputs/study --rerun"
    )
    _path(verify, "archive", metavar="ARCHIVE", help="an archive, or a run's folder")
    verify.add_argument(
        "--rerun", action="store_true", help="evaluate the frozen records again and compare every figure"
    )

    show = command("show", "print one record of an archive, with its contribution", "outputs/study/all W-513000")
    _path(show, "archive", metavar="ARCHIVE", help="an archive, or a run's folder")
    show.add_argument("id", metavar="ID", help="the record's id; join the parts of a composite one by |")

    diff = command("diff", "say why the score changed between two archives", "outputs/june/all outputs/july/all")
    _path(diff, "old", metavar="OLD", help="the earlier archive")
    _path(diff, "new", metavar="NEW", help="the later archive")
    diff.add_argument("--json", action="store_true", help="print the parts as JSON")

    template = command("template", "copy the template notebook, to be edited", "ours.ipynb")
    _path(template, "file", metavar="FILE", help="the notebook to write")
    command("schema", "print the JSON Schema of the parameter file, for editors", "> schema.json")
    completion = command("completion", "print a shell's completion script", "bash > brier-report.bash")
    completion.add_argument("shell", choices=["bash", "zsh", "tcsh"])
    return root


def _settings(command: ArgumentParser) -> None:
    command.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="override a parameter, such as event.horizon=60d; may be repeated",
    )


def _path(command: ArgumentParser, *names: str, **options: Any) -> None:
    """Add an argument that shtab completes as a path."""
    action: Any = command.add_argument(*names, **options)
    action.complete = {"bash": "_shtab_compgen_files", "zsh": "_files", "tcsh": "f"}
