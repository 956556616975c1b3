"""The stable codes for what became of a record, and their meaning in words."""

STATUSES = ("scored", "pending", "void", "no_forecast", "invalid")

# reason -> (status, words)
REASONS = {
    "blank_id": ("invalid", "the id is blank"),
    "conflicting_forecasts": ("invalid", "rows of this id disagree"),
    "bad_probability": ("invalid", "the probability is not a number in range"),
    "bad_date": ("invalid", "a date is missing or cannot be read"),
    "bad_weight": ("invalid", "the weight is not a number of 0 or more"),
    "bad_filter_value": ("invalid", "a value that the filter needs cannot be read"),
    "conflicting_outcomes": ("invalid", "outcome rows of this id disagree"),
    "unknown_label": ("invalid", "no list names the outcome"),
    "event_before_forecast": ("invalid", "the event occurred before its forecast"),
    "forecast_after_outcome": ("invalid", "the forecast was made once the outcome was settled"),
    "missing_forecast": ("no_forecast", "a model or baseline has no forecast"),
    "void_outcome": ("void", "the outcome will never be scored"),
    "window_not_started": ("pending", "the window has not started"),
    "window_open": ("pending", "the window is still open"),
    "no_outcome": ("pending", "there is no outcome yet"),
    "outcome_after_as_of": ("pending", "the outcome is dated after the cut-off"),
    "event_after_window": ("scored", "the event came after the window, so it counts as 0"),
    "no_event_listed": ("scored", "the window ended with no event listed, so it counts as 0"),
}
