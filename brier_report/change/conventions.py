"""In what ways two reports do not measure the same thing."""

from enum import Enum

from brier_report.base.spelling import keys_of, label_key, name_key
from brier_report.evidence.evidence import Evidence
from brier_report.params.schema import Above
from brier_report.params.values import horizon_parts
from brier_report.records.labels import PENDING

_SAME_UNITS = {"w": (168, "h"), "d": (24, "h"), "y": (12, "mo")}


class Rule(Enum):
    """A part of the convention. Logic uses the members, and their values are only the words that archives store."""

    EVENT = "the event"
    HORIZON = "the horizon"
    RUBRIC = "the rubric"
    SCALE = "the scale"
    COMPLEMENT = "which label the probability is for"
    WEIGHTS = "the weights"
    ABSENCE = "the meaning of an absent outcome"
    KEPT_FORECAST = "which of an id’s forecasts counts"
    KEPT_OUTCOME = "which version of an outcome counts"
    TIMEZONE = "the time zone"
    RECURRING = "whether the event can recur"
    LABELS = "the meaning of the labels"


def differing(old: Evidence, new: Evidence) -> list[Rule]:
    """What only one of the two states, such as a rubric, is no difference."""
    was, now = _stated(old), _stated(new)
    found = [name for name in was if was[name] != now[name] and None not in (was[name], now[name])]
    before, after = _roles(old), _roles(new)
    relabelled = any(before[label] != after[label] for label in before.keys() & after.keys())
    return [*found, Rule.LABELS] if relabelled or _cut(old) != _cut(new) else found


def _stated(evidence: Evidence) -> dict[Rule, object]:
    event, forecasts, outcomes = evidence.params.event, evidence.params.forecasts, evidence.params.outcomes
    names = {name_key(evidence.manifest.models[0]), name_key(forecasts.probability[0])}
    return {
        Rule.EVENT: name_key(event.statement),
        Rule.HORIZON: (_length(event.horizon), forecasts.window_from, forecasts.window_to),
        Rule.RUBRIC: event.rubric and name_key(event.rubric),
        Rule.SCALE: forecasts.scale == "percent",
        Rule.COMPLEMENT: bool(names & {*map(name_key, forecasts.complement)}),
        Rule.WEIGHTS: name_key(forecasts.weight or ""),
        Rule.ABSENCE: outcomes.absent,
        Rule.KEPT_FORECAST: forecasts.keep,
        Rule.KEPT_OUTCOME: outcomes.keep,
        Rule.TIMEZONE: name_key(evidence.params.timezone or "UTC"),
        Rule.RECURRING: event.recurring,
    }


def _length(horizon: str | None) -> tuple[int, str] | None:
    """So that 4w is 28d."""
    if horizon is None:
        return None
    count, unit = horizon_parts(horizon)
    factor, common = _SAME_UNITS.get(unit, (1, unit))
    return count * factor, common


def _roles(evidence: Evidence) -> dict[str, str]:
    event, labels = evidence.params.event, evidence.manifest.labels
    lists = {
        "pending": [*PENDING, *event.pending],
        "positive": labels.positive,
        "negative": labels.negative,
        "void": event.void,
    }
    keys = keys_of((label for members in lists.values() for label in members), label_key)
    return {keys[label]: role for role, members in lists.items() for label in members}


def _cut(evidence: Evidence) -> Above | None:
    positive = evidence.params.event.positive
    return positive if isinstance(positive, Above) else None
