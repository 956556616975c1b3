"""What every section is written from."""

from dataclasses import dataclass

from brier_report.base.text import are, joined, named
from brier_report.evidence.manifest import Manifest
from brier_report.params.schema import Params, Range
from brier_report.presentation.words import AFTER_THE_FACT, Convention, any_of, group_name, level_name
from brier_report.results import NOT_GIVEN, Comparison, Finding, Model, Results
from brier_report.stats.uncertainty import verdict


@dataclass(frozen=True)
class EvaluatedCohort:
    results: Results
    params: Params
    manifest: Manifest
    convention: Convention

    @property
    def model(self) -> Model:
        """The model under review."""
        return self.results.models[0]

    @property
    def headline(self) -> Comparison:
        return self.model.baselines[0]

    @property
    def own_rate(self) -> Comparison:
        return next(each for each in self.model.baselines if each.kind == "own_rate")

    @property
    def baseline_name(self) -> str:
        if self.headline.kind == "default":
            return "the default baseline, a constant 0.5"
        if self.headline.kind == "own_rate":
            return f"the default baseline, the cohort’s own {self.base_rate}, {AFTER_THE_FACT}"
        return f"the baseline {named(self.headline.name)}"

    @property
    def has_score(self) -> bool:
        return self.model.brier.value is not None

    @property
    def has_event_rate(self) -> bool:
        """Only a kind of forecast with one event gives it, and with it the mean forecast, O/E and AUC."""
        return self.results.prevalence != NOT_GIVEN

    @property
    def base_rate(self) -> str:
        """What to call how often each outcome came."""
        return "event rate" if self.has_event_rate else "mix of outcomes"

    @property
    def has_intervals(self) -> bool:
        return self.results.uncertainty.why_none is None

    @property
    def is_only_total_tested(self) -> bool:
        """Records too few for an interval are still tested against the number of events that the forecasts expect."""
        ratio = self.model.observed_to_expected
        return ratio.low is None and ratio.p_value is not None

    @property
    def bias(self) -> str | None:
        """The code of what that test found, if it is clear."""
        excess = (self.results.prevalence.value or 0) - (self.model.mean_forecast.value or 0)
        events = verdict(excess, self.model.observed_to_expected.p_value, self.results.uncertainty.level)
        return {"higher": "too_low", "lower": "too_high"}[events] if events in ("higher", "lower") else None

    @property
    def is_misread(self) -> bool:
        """Whether the first model's labels or scale are suspect. Its calibration then gives no finding."""
        return any(each.code == "records_suspect" and each.model == self.model.name for each in self.results.findings)

    @property
    def level(self) -> str:
        return level_name(self.results.uncertainty.level)

    @property
    def interval_note(self) -> str:
        return f"Second lines are {self.level} intervals. " if self.has_intervals else ""

    @property
    def is_provisional(self) -> bool:
        """With no window, the records that resolve first are a biased part of the whole."""
        return bool(self.results.counts.pending) and not self.params.has_window

    @property
    def why_provisional(self) -> str:
        how = "though every window has ended" if self.params.event.closed else "with no stated horizon"
        return f"{are(self.results.counts.pending, 'record')} pending {how}"

    def group(self, finding: Finding) -> str:
        return group_name(finding, self.params.forecasts.issued_at)

    def record(self, key: str) -> str:
        return f"record {named(key)}" if self.manifest.has_ids else f"row {key}"


def filters(cohort: EvaluatedCohort) -> str:
    sentences = []
    for role, source in (("Forecasts", cohort.params.forecasts), ("Outcomes", cohort.params.outcomes)):
        tests = []
        for column, test in source.where.items():
            if isinstance(test, Range):
                ends = [f"{word} {end}" for word, end in (("from", test.start), ("up to", test.to)) if end]
                tests.append(f"{named(column)} is {' '.join(ends)} inclusive")
            else:
                tests.append(f"{named(column)} is {any_of(test)}")
        sentences += [f"{role} where {joined(tests)}."] if tests else []
        sentences += [f"Of an id’s {role.lower()}, the {source.keep} counts."] if source.keep else []
    return " ".join(sentences)
