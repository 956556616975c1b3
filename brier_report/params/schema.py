"""Every key of the parameter file. The descriptions reach editors through the JSON Schema."""

import codecs
import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import pairwise
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Discriminator, Field, Tag, model_validator

from brier_report import limits
from brier_report.base.spelling import name_key
from brier_report.base.text import listed, quoted, suggestion
from brier_report.params.values import Choice, Edges, Horizon, Many, Name, Number, Share, Text, keyword

MODEL_STATISTICS = (
    *("brier", "mcb", "dsc", "unc", "slope", "intercept", "observed_to_expected", "spiegelhalter_z", "ece", "ici"),
    *("auc", "average_precision", "log_loss"),
)
COMPARISON_STATISTICS = ("skill", "difference")
COUNTS = ("records", "scored", "events", "pending", "void", "no_forecast", "invalid")


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, str_strip_whitespace=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        known = [field.alias or name for name, field in cls.model_fields.items()]
        tidy = {keyword(key): value for key, value in given.items()}
        if len(tidy) < len(given):
            raise ValueError("has the same key twice, in two spellings")
        for key, value in given.items():
            if keyword(key) not in known:
                mend = suggestion(key, known) or f" The keys here are {', '.join(known)}."
                if value is None:
                    mend += " If it is part of a value with a comma in it, put that value in quotes."
                raise ValueError(f"has an unknown key {quoted(key)}.{mend}")
        return {key: value for key, value in tidy.items() if value is not None}


class Abbreviated(Section):
    """A section for which the value of its main key may stand alone."""

    main_key: ClassVar[str]
    main_types: ClassVar[str | list[str]]  # in JSON Schema's words

    @model_validator(mode="before")
    @classmethod
    def _from_main_value(cls, given: Any) -> Any:
        stands_alone = isinstance(given, str) or (isinstance(given, list) and "array" in cls.main_types)
        return {cls.main_key: given} if stands_alone else given

    @classmethod
    def __get_pydantic_json_schema__(cls, core: Any, handler: Any) -> Any:
        return {"anyOf": [{"type": cls.main_types}, handler(core)]}


def _mapping_or_list(value: Any) -> str:
    return "<mapping>" if isinstance(value, dict | BaseModel) else "<list>"


def _shape(value: Any) -> str:
    return _mapping_or_list(value) if isinstance(value, dict | BaseModel | list) else "<scalar>"


def _filled(fields: Any) -> Any:
    return {key: value for key, value in fields.items() if value is not None} if isinstance(fields, dict) else fields


def _stated(test: Any) -> Any:
    if test in (None, []):
        raise ValueError('lists no value. To select empty cells, write ""')
    return test


def _known_encoding(name: str) -> str:
    try:
        "".encode(codecs.lookup(name).name)
    except LookupError:
        raise ValueError("must name an encoding, such as utf-8, cp1251 or shift_jis") from None
    return name


class Above(Section):
    above: Number = Field(description="The event is an amount strictly above this.")


class Range(Section):
    start: Name | None = Field(None, alias="from", description="The first date or number, included.")
    to: Name | None = Field(None, description="The last date or number, included.")

    @model_validator(mode="after")
    def _has_an_end(self) -> Self:
        if self.start is None and self.to is None:
            raise ValueError("needs from, to or both")
        return self


Positive = Annotated[
    Annotated[Above, Tag("<mapping>")] | Annotated[Many[Name], Tag("<list>")], Discriminator(_mapping_or_list)
]
Filter = Annotated[
    Annotated[Range, Tag("<mapping>")] | Annotated[Many[Text], Tag("<list>")], Discriminator(_mapping_or_list)
]
Encoding = Annotated[str, AfterValidator(_known_encoding)]


class Event(Section):
    statement: Name = Field(description="The event that each probability is for, as a sentence.")
    positive: Positive = Field([], description="Outcome values that mean the event happened, or {above: AMOUNT}.")
    negative: Many[Name] = Field([], description="Outcome values that mean it did not.")
    pending: Many[Text] = Field([], description="More outcome values that mean not known yet.")
    void: Many[Name] = Field([], description="Outcome values that will never be scored.")
    horizon: Horizon | None = Field(None, description="The length of each record's window, such as 30d.")
    closed: bool = Field(False, description="The author states that every window has ended.")
    recurring: bool = Field(False, description="An id can have the event again: each window looks at its own events.")
    unit: Text | None = Field(None, description="What one record is, such as order.")
    population: Text | None = Field(None, description="Which records the files cover.")
    prediction_moment: Text | None = Field(None, description="When each forecast is made.")
    rubric: Text | None = Field(None, description="The rules by which outcomes are decided.")


class Source(Section):
    path: Name | None = Field(None, description="A local file or a glob, relative to the parameter file.")
    sheet: Name | None = Field(None, description="The sheet of a workbook.")
    encoding: Encoding | None = Field(None, description="Only for text that is not UTF-8, UTF-16 or Windows-1252.")
    id: Many[Name] = Field([], description="The column or columns that identify a row.")
    where: dict[Name, Annotated[Filter, BeforeValidator(_stated)]] = Field(
        {}, description="Rows to use: a column's values, or {from: ..., to: ...}."
    )
    keep: Choice[Literal["first", "last"]] | None = Field(None, description="Which of an id's dated rows counts.")


class Forecasts(Source):
    path: Name = Field(description="A local file or a glob, relative to the parameter file.")
    probability: Many[Name] = Field(description="Probability columns. The first is the model under review.")
    model: Name | None = Field(None, description="Long layout: the column that names each row's model.")
    models: Many[Name] = Field([], description="Long layout: which models, in what order.")
    complement: Many[Name] = Field([], description="Columns that give the probability of the opposite label.")
    held_out: bool | None = Field(None, description="None of these records was used to fit the model.")
    scale: Choice[Literal["fraction", "percent"]] | None = Field(None, description="How probabilities are written.")
    scale_confirmed: bool = Field(False, description="The author vouches for percentages that never pass 1.")
    missing: Many[Text] = Field([], description="More codes that mean no forecast.")
    method: Choice[Literal["classifier", "transformed_score", "verbal_confidence", "judgement", "market"]] | None = (
        Field(None, description="How the probabilities were made.")
    )
    issued_at: Name | None = Field(None, description="The column that dates each forecast.")
    window_from: Name | None = Field(None, description="The column where the horizon starts. Default: issued_at.")
    window_to: Name | None = Field(None, description="A column of deadlines, instead of a horizon.")
    weight: Name | None = Field(None, description="A column of sampling weights.")
    cluster: Name | None = Field(None, description="A column shared by records that are not independent.")


class Outcomes(Source):
    outcome: Name | None = Field(None, description="The outcome column.")
    occurred_at: Name | None = Field(None, description="The column that dates each outcome.")
    version: Name | None = Field(None, description="The column that dates or numbers revisions of an outcome.")
    absent: Choice[Literal["pending", "negative"]] = Field(
        "pending", description="What a forecast with no outcome row is. Use negative for a file of events only."
    )
    complete: bool = Field(False, description="The author vouches that a file of events lacks none.")
    exact_ids: bool = Field(False, description="The author vouches that ids which merely look alike are different.")
    provenance: Text | None = Field(None, description="Where the outcomes come from, and who resolved them.")


class Baseline(Section):
    name: Name | None = Field(None, description="What the report calls this baseline.")
    constant: Share | None = Field(None, description="One probability for every record.")
    history: bool = Field(False, description="The event rate of the history.")
    column: Name | None = Field(None, description="A column of an existing rule's probabilities.")
    basis: Text | None = Field(None, description="How and when it was chosen.")

    @model_validator(mode="after")
    def _one_choice(self) -> Self:
        if (self.constant is not None) + self.history + (self.column is not None) != 1:
            raise ValueError("needs exactly one of constant, history: true and column")
        return self


class Grouping(Abbreviated):
    main_key, main_types = "column", "string"
    column: Name = Field(description="A column of the forecasts' file.")
    period: Choice[Literal["year", "quarter", "month", "week", "day"]] | None = Field(
        None, description="Group dates by this period."
    )
    edges: Edges | None = Field(None, description="Group numbers at these edges, closed on the left.")
    quantiles: Annotated[int, Field(ge=2, le=limits.QUANTILES)] | None = Field(
        None, description="Group numbers into this many groups of about equal size."
    )

    @model_validator(mode="after")
    def _one_choice(self) -> Self:
        if sum(map(bool, (self.period, self.edges, self.quantiles))) > 1:
            raise ValueError("takes only one of period, edges and quantiles")
        return self

    def intervals(self) -> list[str]:
        """The names of the groups that the edges make, in order."""
        return interval_names(self.edges or [])

    @property
    def is_by_value(self) -> bool:
        return not (self.period or self.edges or self.quantiles)

    def cut_at(self, edges: list[str] | None) -> Self:
        """With the edges that were found for it, if there are any."""
        return self.model_copy(update={"edges": [*map(Decimal, edges)], "quantiles": None}) if edges else self


def interval_names(edges: list[Decimal]) -> list[str]:
    written = [f"{edge:f}" for edge in edges]
    between = [f"{low} to under {high}" for low, high in pairwise(written)]
    return [f"under {written[0]}", *between, f"{written[-1]} and over"] if edges else []


class Cohorts(Abbreviated):
    main_key, main_types = "by", ["string", "array"]
    by: Many[Grouping] = Field([], description="One report for each combination of these columns' values.")
    min_records: int = Field(1, ge=1, description="Smaller cohorts get a row in the index and no archive.")


BandCount = Annotated[int, Field(ge=1, le=limits.BANDS)]


class BandRule(Section):
    quantiles: BandCount | None = Field(None, description="This many bands of about equal size.")
    column: Name | None = Field(None, description="One band for each value of this column, such as a grade.")

    @model_validator(mode="after")
    def _one_choice(self) -> Self:
        if (self.quantiles is None) == (self.column is None):
            raise ValueError("needs exactly one of quantiles and column")
        return self


Bands = Annotated[
    Annotated[BandCount, Tag("<scalar>")] | Annotated[Edges, Tag("<list>")] | Annotated[BandRule, Tag("<mapping>")],
    Discriminator(_shape),
]


class Threshold(Abbreviated):
    main_key, main_types = "at", ["number", "string"]
    at: Share = Field(description="Act when the probability is at or above this.")
    purpose: Text | None = Field(None, description="The action.")


def _known_statistic(written: str) -> str:
    statistic = written.lower()
    estimates = (*MODEL_STATISTICS, *COMPARISON_STATISTICS, "prevalence")
    known = [f"{name}{part}" for name in estimates for part in ("", ".value", ".low", ".high", ".se", ".p_value")]
    if statistic not in known and statistic.removeprefix("counts.") not in COUNTS:
        offer = suggestion(statistic, [*known, *COUNTS]) or f" Use one of {', '.join((*estimates, *COUNTS))}."
        raise ValueError(f"names no statistic.{offer}")
    return statistic


class Criterion(Section):
    statistic: Annotated[str, AfterValidator(_known_statistic)] = Field(
        description="A count or a statistic, such as brier, auc.low or skill.low."
    )
    model: Name | None = Field(None, description="The model to judge. Default: the first.")
    min: Number | None = Field(None, description="The least acceptable value, included.")
    max: Number | None = Field(None, description="The greatest acceptable value, included.")

    @model_validator(mode="after")
    def _has_a_limit(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("needs min, max or both")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("has min above max")
        return self


class Params(Section):
    """Parameters of a brier-report run."""

    name: Name = Field("report", description="The folder under the output folder. Default: this file's stem.")
    title: Text | None = Field(None, description="The report's title. Default: the event.")
    about: Annotated[dict[Name, Text], BeforeValidator(_filled)] = Field(
        {}, description="Free fields for the title block."
    )
    event: Event
    as_of: Name | None = Field(None, description="Outcomes are complete through this date or time.")
    forecasts: Forecasts
    outcomes: Outcomes
    dates: Choice[Literal["day_first", "month_first", "year_first"]] | None = Field(
        None, description="How to read 01/02/03."
    )
    timezone: Name | None = Field(
        None, description="The calendar for days, windows and periods, and the zone of times with no offset."
    )
    decimal: Choice[Literal["point", "comma"]] | None = Field(None, description="How to read 1,234 in an amount.")
    max_invalid: Share = Field(Decimal("0.05"), description="The run stops above this share of invalid records.")
    history: Name | None = Field(None, description="A parameter file of past records.")
    baselines: Many[Baseline] = Field([], description="What to compare with. The first is the headline.")
    cohorts: Cohorts = Field(default_factory=lambda: Cohorts.model_validate({}))
    segments: Many[Grouping] = Field([], description="Columns by which each report breaks its score down.")
    search: Many[Name] = Field([], description="Columns whose values, and pairs of them, are searched for weak groups.")
    bands: Bands = Field(10, description="Probability bands: a count, a list of edges, quantiles or a column.")
    level: Share = Field(Decimal("0.95"), description="The level of every interval.")
    serial: bool = Field(False, description="Intervals allow for dependence along issued_at.")
    thresholds: Many[Threshold] = Field([], description="Probabilities at which someone acts.")
    recalibrate: Many[Choice[Literal["platt", "isotonic"]]] = Field([], description="Recalibrations to try.")
    criteria: Many[Criterion] = Field([], description="Limits that the results should meet.")
    previous: Name | None = Field(None, description="An earlier run's folder, to say what changed.")
    proposed_use: Text | None = Field(None, description="What the forecasts are meant to be used for.")
    limitations: Many[Text] = Field([], description="The author's own limitations.")
    brand: Name | None = Field(None, description="A brand.yml file, whose logo and primary colour the report takes.")

    @property
    def kind(self) -> str:
        """The kind of forecast that these keys describe."""
        return "binary"

    @property
    def baseline_columns(self) -> list[str]:
        return [baseline.column for baseline in self.baselines if baseline.column]

    @property
    def band_column(self) -> str | None:
        return self.bands.column if isinstance(self.bands, BandRule) else None

    def segment_serving(self, searched: str) -> int | None:
        """The place of the segment whose own periods, edges or quantiles the search of this column uses."""
        same = (place for place, each in enumerate(self.segments) if name_key(each.column) == name_key(searched))
        return next((place for place in same if not self.segments[place].is_by_value), None)

    @property
    def has_window(self) -> bool:
        return bool(self.event.horizon or self.forecasts.window_to)

    @property
    def shared_id(self) -> list[str]:
        """The forecasts' columns that name an outcome."""
        shared = [name for name in self.forecasts.id if name_key(name) in map(name_key, self.outcomes.id)]
        return shared if shared and len(shared) == len(self.outcomes.id) else self.forecasts.id

    @property
    def outcome_id(self) -> list[str]:
        """The same columns, as the outcomes' table calls them."""
        same_names = {*map(name_key, self.outcomes.id)} <= {*map(name_key, self.forecasts.id)}
        return self.shared_id if same_names else self.outcomes.id

    @property
    def shares_outcomes(self) -> bool:
        return len(self.shared_id) < len(self.forecasts.id)

    @property
    def clustered_by(self) -> list[str]:
        if self.forecasts.cluster:
            return [self.forecasts.cluster]
        return self.shared_id if self.shares_outcomes and not self.serial else []

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for problems in (self._outcome_problems, self._window_problems, self._other_problems, self._list_problems):
            if problem := next(problems(), None):
                raise ValueError(problem)
        return self

    def _list_problems(self) -> Iterator[str]:
        for key, values, most in (
            ("forecasts.probability", self.forecasts.probability, limits.MODELS),
            ("forecasts.models", self.forecasts.models, limits.MODELS),
            ("baselines", self.baselines, limits.BASELINES),
            ("segments", self.segments, limits.GROUPINGS),
            ("search", self.search, limits.SEARCH_COLUMNS),
            ("cohorts.by", self.cohorts.by, limits.GROUPINGS),
            ("thresholds", self.thresholds, limits.THRESHOLDS),
        ):
            if len(values) > most:
                yield f"{key} lists {len(values):,}, and the limit is {most}."
        for key, names in (
            ("forecasts.probability", self.forecasts.probability),
            ("forecasts.models", self.forecasts.models),
            ("forecasts.id", self.forecasts.id),
            ("cohorts.by", [group.column for group in self.cohorts.by]),
            ("segments", [group.column for group in self.segments]),
            ("search", self.search),
            ("recalibrate", list(self.recalibrate)),
        ):
            if len(set(map(name_key, names))) < len(names):
                yield f"{key} names one thing twice: {listed(names)}."

    def _outcome_problems(self) -> Iterator[str]:
        event, forecasts, outcomes = self.event, self.forecasts, self.outcomes
        if not outcomes.outcome and outcomes.absent != "negative":
            yield (
                "outcomes.outcome is required: name the outcome column. "
                "If a file lists only the events, state outcomes.absent: negative instead."
            )
        if not (outcomes.outcome or outcomes.path or outcomes.occurred_at):
            yield (
                "outcomes.outcome is required, unless outcomes.path is a file of events or "
                "outcomes.occurred_at dates them."
            )
        if not outcomes.outcome and (event.positive or event.negative or event.void or event.pending):
            yield "event lists outcome values, so outcomes.outcome must name their column."
        if event.negative and not event.positive:
            yield "event.negative needs event.positive: the positive label is never inferred."
        if outcomes.path and not forecasts.id:
            yield "forecasts.id is required with two files, which are joined by id and never by position."
        if self.outcome_id != self.shared_id and (not outcomes.path or len(outcomes.id) != len(forecasts.id)):
            yield "outcomes.id must be some of forecasts.id's columns, or the other file's names for all of them."

    def _window_problems(self) -> Iterator[str]:
        event, forecasts, outcomes = self.event, self.forecasts, self.outcomes
        if outcomes.absent == "negative" and not (self.has_window or event.closed):
            yield (
                "outcomes.absent: negative would score records that are still open as 0. "
                "Add event.horizon, forecasts.window_to or event.closed: true."
            )
        if event.horizon and forecasts.window_to:
            yield "Give event.horizon or forecasts.window_to, not both."
        if not self.as_of and (event.horizon or (forecasts.window_to and not event.closed)):
            yield "A window needs as_of, the date through which outcomes are complete. The clock is never used."
        if event.horizon and not (forecasts.issued_at or forecasts.window_from):
            yield "event.horizon needs forecasts.issued_at, the column that dates each forecast."
        if event.recurring and not (self.has_window and forecasts.id and forecasts.issued_at and outcomes.occurred_at):
            yield (
                "event.recurring needs forecasts.id, forecasts.issued_at, outcomes.occurred_at, and event.horizon or "
                "forecasts.window_to."
            )
        if event.recurring and outcomes.keep:
            yield "event.recurring cannot be combined with outcomes.keep, which leaves an id one outcome."
        if forecasts.window_from and not event.horizon:
            yield "forecasts.window_from needs event.horizon."

    def _other_problems(self) -> Iterator[str]:
        forecasts = self.forecasts
        if not forecasts.probability:
            yield "forecasts.probability names no column."
        if forecasts.keep and not (forecasts.issued_at and forecasts.id):
            yield "forecasts.keep needs forecasts.id and forecasts.issued_at. The order of rows is never used."
        if self.outcomes.keep and not self.outcomes.version:
            yield "outcomes.keep needs outcomes.version. The order of rows is never used."
        if forecasts.models and not forecasts.model:
            yield "forecasts.models needs forecasts.model, their column."
        if forecasts.model and (len(forecasts.probability) > 1 or not forecasts.id):
            yield "forecasts.model, the long layout, needs forecasts.id and exactly one probability column."
        columns = {*map(name_key, [*forecasts.probability, *self.baseline_columns, *forecasts.models])}
        if strays := [name for name in forecasts.complement if name_key(name) not in columns]:
            yield f"forecasts.complement names {listed(strays)}, which is no listed model or baseline column."
        answers = (
            [] if self.outcomes.path or self.outcomes.sheet else [self.outcomes.outcome, self.outcomes.occurred_at]
        )
        if telling := [name for name in self.search if name_key(name) in map(name_key, filter(None, answers))]:
            yield f"search names {listed(telling)}, which gives the outcome away. Search what is known beforehand."
        if self.serial and forecasts.cluster:
            yield "serial cannot be combined with forecasts.cluster. Keep the one that describes the dependence."
        if self.serial and not forecasts.issued_at:
            yield "serial needs forecasts.issued_at."
        if not self.history and any(baseline.history for baseline in self.baselines):
            yield "A baseline with history: true needs history, a parameter file of past records."
        if not Decimal("0.5") <= self.level <= Decimal("0.9999"):
            yield "level must be from 50% to 99.99%."
        if isinstance(self.bands, list) and any(not 0 <= edge <= 1 for edge in self.bands):
            yield "bands must list edges from 0 to 1."
        if any(re.match(r"[a-zA-Z][a-zA-Z0-9+.-]+://", path or "") for path in self.paths().values()):
            yield "A path is a URL. Only local files are read: download it first."

    def paths(self) -> dict[str, str | None]:
        return {
            "forecasts.path": self.forecasts.path,
            "outcomes.path": self.outcomes.path,
            "history": self.history,
            "previous": self.previous,
            "brand": self.brand,
        }
