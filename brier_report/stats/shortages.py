"""What records can have too few of to bear an interval, and the words for each."""

from enum import Enum, auto

FEWEST_EVENTS = 10
FEWEST_UNITS = 3


class Shortage(Enum):
    EVENTS = auto()
    NON_EVENTS = auto()
    CLUSTERS_WITH_EVENTS = auto()
    CLUSTERS_WITH_NON_EVENTS = auto()
    DATES = auto()
    EFFECTIVE_RECORDS = auto()
    EFFECTIVE_CLUSTERS = auto()
    EFFECTIVE_DATES = auto()
    EFFECTIVE_EVENTS = auto()
    EFFECTIVE_NON_EVENTS = auto()

    @property
    def words(self) -> str:
        """They fit after "there are" and "with"."""
        return _WORDS[self]


_WORDS = {
    Shortage.EVENTS: f"fewer than {FEWEST_EVENTS} events",
    Shortage.NON_EVENTS: f"fewer than {FEWEST_EVENTS} non-events",
    Shortage.CLUSTERS_WITH_EVENTS: f"fewer than {FEWEST_EVENTS} clusters with events",
    Shortage.CLUSTERS_WITH_NON_EVENTS: f"fewer than {FEWEST_EVENTS} clusters with non-events",
    Shortage.DATES: f"fewer than {FEWEST_UNITS} dates",
    Shortage.EFFECTIVE_RECORDS: f"fewer than {FEWEST_UNITS} effective records",
    Shortage.EFFECTIVE_CLUSTERS: f"fewer than {FEWEST_UNITS} effective clusters",
    Shortage.EFFECTIVE_DATES: f"fewer than {FEWEST_UNITS} effective dates",
    Shortage.EFFECTIVE_EVENTS: f"fewer than {FEWEST_EVENTS} effective events",
    Shortage.EFFECTIVE_NON_EVENTS: f"fewer than {FEWEST_EVENTS} effective non-events",
}
