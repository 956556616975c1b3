"""What a report needs besides its records and parameters. The dump of `Manifest` is manifest.json."""

from typing import Literal

from brier_report.base.provenance import Frozen, InputFile, PassedOver
from brier_report.results import Results

FORMAT = 1

ShiftName = Literal["skill", "auc", "observed_to_expected"]
Movement = Literal["worse", "better", "changed", "unclear"]  # changed: clearly, but neither for better nor for worse


class Labels(Frozen):
    """What the outcome column's values were taken to mean."""

    positive: list[str] = []
    negative: list[str] = []
    negative_inferred: bool = False


class RunCounts(Frozen):
    """Rows of the whole run that did not become records of their own."""

    forecast_rows: int = 0
    outcome_rows: int = 0
    outside_where: int = 0
    issued_after_as_of: int = 0
    issued_after_outcome: int = 0
    repeated_forecasts: int = 0
    replaced_forecasts: int = 0
    outcomes_outside_where: int = 0
    versions_after_as_of: int = 0
    outcomes_after_as_of: int = 0
    repeated_outcomes: int = 0
    replaced_outcomes: int = 0
    unmatched_outcomes: int = 0
    other_lines: int = 0


class Recalibration(Frozen):
    """A map from a probability to a recalibrated one. Platt has a line on the logit scale; isotonic has knots."""

    method: str
    intercept: float | None = None
    slope: float | None = None
    forecasts: list[float] = []
    rates: list[float] = []


class History(Frozen):
    """What past records say, for one cohort."""

    records: int
    events: int
    rate: str | None  # an exact fraction
    pooled: bool  # the cohort has no history of its own
    timing_checked: bool
    ids_checked: bool
    event: str
    not_knowable: int
    under_evaluation: int
    maps: dict[str, list[Recalibration]] = {}  # by model
    maps_pooled: bool = False


class ChangePart(Frozen):
    name: str
    value: float
    exact: str
    records: int
    ids: list[str]  # the first few


class SegmentShare(Frozen):
    column: str
    value: str
    share: float


class Profile(Frozen):
    """Figures of one side of a comparison that do not depend on matching its records."""

    scored: int
    brier: float | None
    unc: float | None
    mcb: float | None
    dsc: float | None
    mix: list[SegmentShare] = []

    @classmethod
    def of(cls, results: Results) -> "Profile":
        model = results.models[0]
        mix = [SegmentShare(column=each.column, value=each.value, share=each.weight_share) for each in model.segments]
        terms = {"unc": model.unc.value, "mcb": model.mcb.value, "dsc": model.dsc.value}
        return cls(scored=results.counts.scored, brier=model.brier.value, mix=mix, **terms)


class Shift(Frozen):
    """One figure, on the earlier records and on the newly scored ones. Skill is against each side's own rate."""

    name: ShiftName
    earlier: float | None
    later: float | None
    movement: Movement | None  # None where a side has no interval


class NewlyScored(Frozen):
    earlier: int
    later: int
    told_by: Literal["id", "issue_date"] | None  # None: the later records may include the earlier ones
    provisional: bool  # a side has pending records and no window, so the order of resolving chose its scored ones
    shifts: list[Shift]


class Change(Frozen):
    """Why the first model's score differs between two archives."""

    old: float | None
    new: float | None
    parts: list[ChangePart]  # empty where only totals can be given
    why_no_parts: str | None = None
    common_ids: int = 0
    conventions: list[str] = []  # those that differ
    realigned: bool = False
    reissued: int = 0  # ids that now have another issue date or window, and are not among `common_ids`
    newly_scored: NewlyScored | None = None
    old_digest: str = ""
    old_profile: Profile | None = None


class Brand(Frozen):
    logo: str = ""  # a data URI
    colour: str = ""  # as #rrggbb


class Manifest(Frozen):
    format: int = FORMAT
    cohort: dict[str, str] = {}
    models: list[str]
    has_ids: bool
    clustered_by: list[str] = []
    as_of: str | None = None
    labels: Labels = Labels()
    choices: list[str] = []  # what was inferred from the files
    cuts: dict[str, list[str]] = {}  # for a column of the records, the edges at which its numbers were cut
    run_counts: RunCounts = RunCounts()
    passed_over: list[PassedOver] = []
    inputs: list[InputFile] = []
    default_baseline: Literal["half", "own_rate"] = "half"  # which comes first where none is declared
    versions: dict[str, str] = {}
    template_sha256: str | None = None
    brand: Brand = Brand()
    history: History | None = None
    change: Change | None = None
    no_change_because: str | None = None
