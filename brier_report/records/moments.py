"""Dates and times in SQL: how they compare, and where a window ends."""

from collections.abc import Collection
from dataclasses import dataclass

from brier_report.base.database import Connection, from_zone, rows, to_zone
from brier_report.base.errors import InputError
from brier_report.base.text import quoted, suggestion
from brier_report.params.values import horizon_parts

_SQL_UNITS = {"h": "HOUR", "d": "DAY", "w": "WEEK", "mo": "MONTH", "y": "YEAR"}


@dataclass(frozen=True)
class Moment:
    """SQL for a time. A bare date stands for its whole day, so comparing with one compares calendar days."""

    start: str  # in UTC
    bare: str
    local: str  # on the clock of the stated time zone; with none, as it is written
    unreadable: str = "false"

    @classmethod
    def in_columns(cls, name: str, columns: Collection[str]) -> "Moment | None":
        """The moment that `as_columns` stored under this name."""
        if f"{name}_at" not in columns:
            return None
        return cls(f"{name}_at", f"{name}_bare", f"{name}_local" if f"{name}_local" in columns else f"{name}_at")

    def as_columns(self, name: str) -> dict[str, str]:
        local = {} if self.local == self.start else {f"{name}_local": self.local}
        return {f"{name}_at": self.start, f"{name}_bare": self.bare, **local}

    @property
    def end(self) -> str:
        """Its last instant, in UTC."""
        rest_of_day = f"({self.local}::DATE + TIME '23:59:59.999999' - {self.local})"
        return f"CASE WHEN {self.bare} THEN {self.start} + {rest_of_day} ELSE {self.start} END"

    @property
    def text(self) -> str:
        date, time = f"strftime({self.local}, '%Y-%m-%d')", f"strftime({self.start}, '%Y-%m-%d %H:%M:%S UTC')"
        return f"CASE WHEN {self.bare} THEN {date} ELSE {time} END"

    def after(self, other: "Moment") -> str:
        by_day = f"{self.local}::DATE > {other.local}::DATE"
        return f"(CASE WHEN {self.bare} OR {other.bare} THEN {by_day} ELSE {self.start} > {other.start} END)"

    def plus(self, horizon: str, zone: str | None) -> "Moment":
        """Hours are counted as they pass, and longer units on the calendar."""
        local = f"({self.local} + {interval(horizon)})"
        if self.local == self.start:
            return Moment(local, self.bare, local)
        if not zone:
            return Moment(f"({self.start} + ({local} - {self.local}))", self.bare, local)
        if horizon_parts(horizon)[1] != "h":
            return Moment(from_zone(local, zone), self.bare, local)
        start = f"({self.start} + {interval(horizon)})"
        return Moment(start, self.bare, f"CASE WHEN {self.bare} THEN {local} ELSE {to_zone(start, zone)} END")


def interval(horizon: str) -> str:
    count, unit = horizon_parts(horizon)
    return f"INTERVAL {count} {_SQL_UNITS[unit]}"


def require_zone(connection: Connection, zone: str) -> None:
    """Only a place's name will do. The database takes EST or BST too, but not always for the zone that is meant."""
    names = [name for (name,) in rows(connection, "SELECT name FROM pg_timezone_names()")]
    places = [name for name in names if "/" in name or name in ("UTC", "GMT")]
    if zone.lower() not in map(str.lower, places):
        raise InputError(
            f"timezone is {quoted(zone)}, which is not the name of a time zone.{suggestion(zone, places)}",
            "Name it by its place, as in Europe/Berlin or America/New_York.",
        )
