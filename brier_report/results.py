"""Every figure of a report, as frozen values. The dump of `Results` is results.json."""

import json
from dataclasses import dataclass, field, is_dataclass
from typing import Any, Literal

# How a score stands against another: the interval of their difference lies below 0, above 0, or around it.
Verdict = Literal["lower", "higher", "unclear"]
Severity = Literal["problem", "caution", "good"]
Miscalibration = Literal["too_low", "too_high", "too_extreme", "too_cautious"]
Cause = Literal[Miscalibration, "certain_misses", "reversed", "scale", "unmatched", "passed_over", "repeats"]
BaselineKind = Literal["constant", "history", "column", "default", "own_rate"]


@dataclass(frozen=True)
class Estimate:
    """A statistic, with what is known of its error.

    Attributes:
        value: None if the statistic is undefined. `why` then says why.
        se: Its standard error.
        low, high: The ends of its interval, at the report's level. `method` says how they were found.
        p_value: Two-sided, against the value of no effect: 0 for a difference, and 1 for a ratio or a slope.
        why_no_interval: Why a statistic that has a value has no interval.

    >>> plain(undefined("there is no event"))
    {'value': None, 'why': 'there is no event'}
    """

    value: float | None
    se: float | None = None
    low: float | None = None
    high: float | None = None
    p_value: float | None = None
    method: str | None = None
    why: str | None = None
    why_no_interval: str | None = None


def undefined(why: str) -> Estimate:
    return Estimate(None, why=why)


# The default of a figure that only some kinds of forecast, or only later releases, give. results.json leaves it out.
NOT_GIVEN = undefined("this report does not give it")
NOTHING_SCORED = undefined("no record is scored")


@dataclass(frozen=True)
class Counts:
    """Records by status: `scored`, `pending`, `void`, `no_forecast` and `invalid` add up to `records`."""

    records: int
    scored: int
    pending: int
    void: int
    no_forecast: int
    invalid: int
    events: int
    unmatched_outcomes: int  # of the whole run
    rounded: int
    zero_weight: int


@dataclass(frozen=True)
class LedgerLine:
    """The `n` records that have one status for one reason."""

    status: str
    reason: str | None
    n: int
    ids: list[str]  # the first few
    details: list[str | None]


@dataclass(frozen=True, kw_only=True)
class Uncertainty:
    """What the intervals assume, or why there are none."""

    kind: str
    level: float
    weighted: bool
    units: int  # records, clusters or dates
    degrees_of_freedom: int | None
    effective_size: float | None
    event_units: int = 0
    non_event_units: int = 0
    why_none: str | None
    effective_events: float | None = None  # under weights
    effective_non_events: float | None = None


@dataclass(frozen=True)
class Bounds:
    """The score if every open record ends as well as it can, and as badly; or the ends of a range of numbers."""

    low: float | None
    high: float | None


@dataclass(frozen=True)
class Timing:
    """When the forecasts were issued, and when the open windows end, as ISO dates."""

    first_issued: str | None = None  # of the scored records
    last_issued: str | None = None
    first_maturity: str | None = None  # of the pending ones
    last_maturity: str | None = None
    period: str | None = None  # of the figures over time


@dataclass(frozen=True)
class PendingProfile:
    """How pending records differ from scored ones. The segment is the one whose share differs most."""

    mean_forecast: float
    column: str | None = None
    value: str | None = None
    pending_share: float | None = None
    scored_share: float | None = None


@dataclass(frozen=True)
class Contribution:
    """One record's arithmetic. The texts are exact decimals."""

    id: str
    probability: str
    written: str | None
    label: str | None
    outcome: int
    weight: str
    difference: str
    square: str
    contribution: float


@dataclass(frozen=True)
class Concentration:
    """The share of the whole error that the worst few records make."""

    records: int  # those with the largest contributions
    error_share: float


@dataclass(frozen=True)
class Band:
    """The scored records with forecasts from `low` up to `high`, or in the band `name`. `rate` is their event rate."""

    low: float | None
    high: float | None
    name: str | None
    n: int
    events: int
    weight_share: float
    mean_forecast: float | None
    rate: Estimate
    binomial_p: float | None = None  # of a grade: one-sided, for a forecast that is too low
    jeffreys_p: float | None = None
    light_p: float | None = None  # one-sided too, and allows for weights and dependence


@dataclass(frozen=True)
class Comparison:
    """A model against one baseline, on the same records.

    Attributes:
        brier: The baseline's score.
        difference: The model's score less the baseline's, so below 0 is better.
        skill: 1 - the model's score / the baseline's.
        brier_exact, difference_exact: The same as fractions, unless they are too long to read.
        verdict: How the model's score stands against the baseline's, or None if that cannot be tested.
    """

    name: str
    kind: BaselineKind
    basis: str | None
    constant: float | None
    brier: Estimate
    brier_exact: str | None
    difference: Estimate
    difference_exact: str | None
    skill: Estimate
    verdict: Verdict | None


@dataclass(frozen=True, kw_only=True)
class Segment:
    """A model on the scored records whose `column` has one `value`, or on those of one period.

    Attributes:
        difference, skill: Against the headline baseline.
        own_rate_skill: Against these records' own event rate.
        flags: Any of "worse_than_baseline", "forecasts_too_low" and "forecasts_too_high", after Holm's adjustment.
    """

    column: str
    value: str
    n: int
    events: int = 0
    weight_share: float
    error_share: float | None
    prevalence: Estimate = NOT_GIVEN
    mean_forecast: float | None = None
    brier: Estimate
    difference: Estimate
    skill: Estimate
    own_rate_skill: Estimate
    auc: Estimate = NOT_GIVEN
    observed_to_expected: Estimate = NOT_GIVEN
    flags: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Decision:
    """What acting on forecasts at or above `at` would have done. Counts are of records, and rates are weighted."""

    at: float
    purpose: str | None
    true_positives: int
    false_positives: int
    false_negatives: int
    true_negatives: int
    precision: Estimate
    recall: Estimate
    specificity: Estimate
    npv: Estimate
    net_benefit: Estimate
    net_benefit_of_all: Estimate


@dataclass(frozen=True)
class Recalibrated:
    """The score after mapping the forecasts, each by a map that was not fitted to its own record."""

    method: str
    fitted_on: Literal["history", "cross_fit"]
    brier: Estimate
    difference: Estimate  # recalibrated minus as issued
    verdict: Verdict | None
    map: dict[str, Any] | None


@dataclass(frozen=True)
class Workload:
    """The events to come in one group of pending records: as forecast, and corrected for recent bias."""

    column: str | None  # None: the period in which the records mature
    value: str
    pending: int
    expected: Estimate
    adjusted: Estimate = NOT_GIVEN


@dataclass(frozen=True)
class CertainForecasts:
    """Pending forecasts of 0, or of 1, which no shift can move. They get the event rate of like scored `records`."""

    forecast: int
    pending: int
    records: int
    rate: Estimate


@dataclass(frozen=True)
class Adjustment:
    """The recent scored records whose bias corrects the pending forecasts."""

    since: str | None  # the first of their periods, or None if they are all the scored records
    records: int  # those that the intercept rests on, so none with a forecast of 0 or 1
    intercept: Estimate
    certain: list[CertainForecasts] = field(default_factory=list)


@dataclass(frozen=True)
class Curve:
    """The points of a line in a chart."""

    x: list[float]
    y: list[float]


@dataclass(frozen=True)
class Curves:
    """Chart data, of a bounded size at any number of records."""

    reliability: Curve
    consistency_low: Curve | None
    consistency_high: Curve | None
    spread: Curve  # bin edges, and the share of forecasts in each bin
    roc: Curve | None
    precision_recall: Curve | None
    murphy: Curve
    net_benefit: Curve
    net_benefit_of_all: Curve
    events_caught: Curve | None = None  # records with the event whose forecast is at or above each threshold
    false_alarms: Curve | None = None  # and those without it


@dataclass(frozen=True)
class Coverage:
    """A model on every record that it forecast and that has an outcome, whatever the other models did."""

    n: int
    brier: Estimate


@dataclass(frozen=True, kw_only=True)
class Model:
    """The figures of one column of forecasts. docs/methods.md defines each.

    Attributes:
        brier: The weighted mean of (p - y)² over the scored records. `brier_exact` is the same as a fraction.
        baselines: The headline comparison comes first.
        expected_pending_events: The sum of the pending forecasts.
        adjusted_pending_events: That sum, corrected by `pending_adjustment`.
        mcb, dsc, unc: Miscalibration, discrimination and uncertainty. The score is mcb - dsc + unc.
        slope, intercept: Of calibration. They are 1 and 0 for calibrated forecasts.
        versus_first: This model's score less the first model's.
        periods: Only the first model has them.
    """

    name: str
    brier_exact: str | None
    brier: Estimate
    pending_bounds: Bounds
    pending_and_void_bounds: Bounds
    coverage: Coverage
    baselines: list[Comparison] = field(default_factory=list)
    expected_pending_events: Estimate = NOT_GIVEN
    adjusted_pending_events: Estimate = NOT_GIVEN
    expected_events: Estimate = NOT_GIVEN
    mean_forecast: Estimate = NOT_GIVEN
    mcb: Estimate = NOT_GIVEN
    dsc: Estimate = NOT_GIVEN
    unc: Estimate = NOT_GIVEN
    slope: Estimate = NOT_GIVEN
    intercept: Estimate = NOT_GIVEN
    observed_to_expected: Estimate = NOT_GIVEN
    spiegelhalter_z: Estimate = NOT_GIVEN
    ece: Estimate = NOT_GIVEN
    ici: Estimate = NOT_GIVEN
    auc: Estimate = NOT_GIVEN
    average_precision: Estimate = NOT_GIVEN
    log_loss: Estimate = NOT_GIVEN
    highest_forecast: float | None = None
    certain_forecasts: int = 0  # of 0 or 1, which the slope and intercept leave out
    certain_misses: int = 0  # those that were wrong: one makes the log loss infinite
    pending_adjustment: Adjustment | None = None
    versus_first: Estimate | None = None
    auc_versus_first: Estimate | None = None  # this model's minus the first's
    versus_first_holm_p: float | None = None
    versus_first_verdict: Verdict | None = None
    bands: list[Band] = field(default_factory=list)
    segments: list[Segment] = field(default_factory=list)
    periods: list[Segment] = field(default_factory=list)
    thresholds: list[Decision] = field(default_factory=list)
    recalibrated: list[Recalibrated] = field(default_factory=list)
    curves: Curves | None = None


@dataclass(frozen=True)
class Judgement:
    """One criterion: a statistic's value against the author's limits. `why` explains an undetermined one."""

    statistic: str
    min: float | None
    max: float | None
    value: int | float | None
    status: Literal["met", "not_met", "undetermined"]
    why: str | None
    model: str | None = None  # None for a count or the event rate
    infinite: bool = False  # so it has no value


@dataclass(frozen=True)
class Portion:
    """Some of the scored records. `rate` and `mean_forecast` are weighted, and `bands` split them by forecast."""

    n: int
    events: int
    rate: float
    mean_forecast: float
    bands: list[Band] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Finding:
    """Something that the figures show.

    Attributes:
        code: docs/methods.md lists them. Later releases may add others.
        lead, text: The claim, and the claim followed by its size.
        section: The heading of the part of the report that holds its evidence.
        where: The value of each column that a weak group's records have.
        cause: What is wrong with a weak group, or what makes the records suspect.
        added_error: How much of the Brier score the fault accounts for. Problems are ranked by it.
        criterion: Its place in `Results.criteria`.
        records, rest: The records concerned, and for a weak group those that are in none.
        highest, lowest: Those with the highest and the lowest forecasts, where forecasts are too extreme or cautious.
    """

    code: str
    severity: Severity
    lead: str = ""
    text: str = ""
    section: str = ""
    model: str | None = None
    where: dict[str, str | Bounds] | None = None
    cause: Cause | None = None
    added_error: float | None = None
    criterion: int | None = None
    records: Portion | None = None
    rest: Portion | None = None
    highest: Portion | None = None
    lowest: Portion | None = None


@dataclass(frozen=True, kw_only=True)
class Results:
    """Every figure of one cohort's report. The first of `models` is the one under review."""

    format: int
    kind: str
    cohort: dict[str, str]
    counts: Counts
    prevalence: Estimate = NOT_GIVEN
    total_weight: float
    observed_events: float = 0.0  # weighted
    uncertainty: Uncertainty
    timing: Timing
    ledger: list[LedgerLine]
    pending: PendingProfile | None = None
    worked_row: Contribution | None = None
    contributions: list[Contribution] = field(default_factory=list)
    concentration: list[Concentration]
    workload: list[Workload] = field(default_factory=list)
    models: list[Model]
    findings: list[Finding] = field(default_factory=list)  # most serious first
    criteria: list[Judgement] = field(default_factory=list)
    change: dict[str, Any] | None = None

    def to_json(self) -> str:
        """The text of results.json."""
        return json.dumps(plain(self), indent=1, ensure_ascii=False, allow_nan=False) + "\n"


def plain(value: Any) -> Any:
    """Results as dictionaries and lists. An estimate keeps its value, and its other keys where they apply."""
    if isinstance(value, Estimate):
        return {key: item for key, item in vars(value).items() if item is not None or key == "value"}
    if isinstance(value, Curve):
        return vars(value)
    if isinstance(value, list):
        return [plain(item) for item in value]
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if is_dataclass(value):
        return {key: plain(item) for key, item in vars(value).items() if item is not NOT_GIVEN}
    return value
