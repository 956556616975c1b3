"""In what ways two reports do not measure the same thing."""

from brier_report.base.spelling import keys_of, label_key, name_key
from brier_report.evidence.evidence import Evidence
from brier_report.params.schema import Above
from brier_report.params.values import horizon_parts
from brier_report.records.labels import PENDING

EVENT, HORIZON, RUBRIC = "the event", "the horizon", "the rubric"
LABELS, ABSENCE = "the meaning of the labels", "the meaning of an absent outcome"
KEPT_FORECAST, KEPT_OUTCOME = "which of an id’s forecasts counts", "which version of an outcome counts"
TIMEZONE, RECURRING = "the time zone", "whether the event can recur"

_SAME_UNITS = {"w": (168, "h"), "d": (24, "h"), "y": (12, "mo")}


def differing(old: Evidence, new: Evidence) -> list[str]:
    """What only one of the two states, such as a rubric, is no difference."""
    was, now = _stated(old), _stated(new)
    found = [name for name in was if was[name] != now[name] and None not in (was[name], now[name])]
    before, after = _roles(old), _roles(new)
    if any(before[label] != after[label] for label in before.keys() & after.keys()) or _cut(old) != _cut(new):
        found.append(LABELS)
    return found


def _stated(evidence: Evidence) -> dict[str, object]:
    event, forecasts, outcomes = evidence.params.event, evidence.params.forecasts, evidence.params.outcomes
    names = {name_key(evidence.manifest.models[0]), name_key(forecasts.probability[0])}
    return {
        EVENT: name_key(event.statement),
        HORIZON: (_length(event.horizon), forecasts.window_from, forecasts.window_to),
        RUBRIC: event.rubric and name_key(event.rubric),
        "the scale": forecasts.scale == "percent",
        "which label the probability is for": bool(names & {*map(name_key, forecasts.complement)}),
        "the weights": name_key(forecasts.weight or ""),
        ABSENCE: outcomes.absent,
        KEPT_FORECAST: forecasts.keep,
        KEPT_OUTCOME: outcomes.keep,
        TIMEZONE: name_key(evidence.params.timezone or "UTC"),
        RECURRING: event.recurring,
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
