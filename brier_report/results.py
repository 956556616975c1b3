"""Every figure of a report, as frozen values. The dump of `Results` is results.json."""

import json
from dataclasses import dataclass, field, is_dataclass
from typing import Any, Literal

# How a score stands against another: the interval of their difference lies below 0, above 0, or around it.
Verdict = Literal["lower", "higher", "unclear"]
BaselineKind = Literal["constant", "history", "column", "default", "own_rate"]


@dataclass(frozen=True)
class Estimate:
    """A statistic. One that is undefined has no value, and says why."""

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
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Timing:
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
    records: int  # those with the largest contributions
    error_share: float


@dataclass(frozen=True)
class Band:
    low: float | None
    high: float | None
    name: str | None
    n: int
    events: int
    weight_share: float
    mean_forecast: float | None
    rate: Estimate


@dataclass(frozen=True)
class Comparison:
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
    method: str
    fitted_on: Literal["history", "cross_fit"]
    brier: Estimate
    difference: Estimate  # recalibrated minus as issued
    verdict: Verdict | None
    map: dict[str, Any] | None


@dataclass(frozen=True)
class Workload:
    column: str | None  # None: the period in which the records mature
    value: str
    pending: int
    expected: Estimate
    adjusted: Estimate = NOT_GIVEN


@dataclass(frozen=True)
class Adjustment:
    """The recent scored records whose bias corrects the pending forecasts."""

    since: str | None  # the first of their periods, or None if they are all the scored records
    records: int
    intercept: Estimate


@dataclass(frozen=True)
class Curve:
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


@dataclass(frozen=True)
class Coverage:
    """A model on every record that it forecast and that has an outcome, whatever the other models did."""

    n: int
    brier: Estimate


@dataclass(frozen=True, kw_only=True)
class Model:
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
    statistic: str
    min: float | None
    max: float | None
    value: int | float | None
    status: Literal["met", "not_met", "undetermined"]
    why: str | None
    model: str | None = None  # None for a count or the event rate
    infinite: bool = False  # so it has no value


@dataclass(frozen=True, kw_only=True)
class Results:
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
    criteria: list[Judgement] = field(default_factory=list)
    change: dict[str, Any] | None = None

    def to_json(self) -> str:
        return json.dumps(plain(self), indent=1, ensure_ascii=False, allow_nan=False) + "\n"


def plain(value: Any) -> Any:
    """Results as dictionaries and lists. An estimate keeps its value, and its other keys where they apply."""
    if isinstance(value, Estimate):
        return {key: item for key, item in vars(value).items() if item is not None or key == "value"}
    if isinstance(value, Curve):
        return vars(value)
    if isinstance(value, list):
        return [plain(item) for item in value]
    if is_dataclass(value):
        return {key: plain(item) for key, item in vars(value).items() if item is not NOT_GIVEN}
    return value
