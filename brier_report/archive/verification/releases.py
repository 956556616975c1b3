"""What each release changed, and so what `verify` cannot ask of an archive from before it.

A pattern is a path in results.json. `*` stands for one step, `**` for any number, and `(a|b)` for either.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from brier_report.base.version import __version__
from brier_report.evidence.evidence import Evidence


@dataclass(frozen=True)
class Changes:
    added: tuple[str, ...] = ()  # keys that earlier archives lack
    added_to_evidence: tuple[str, ...] = ()  # the same, for params.yaml and manifest.json
    methods: tuple[str, ...] = ()  # figures that are now worked out in another way
    reordered: tuple[str, ...] = ()  # lists whose entries now come in another order
    withheld: tuple[str, ...] = ()  # figures that are given in other cases, but are the same where both give them
    criteria: tuple[str, ...] = ()  # statistics whose criteria may now be judged otherwise
    files: tuple[str, ...] = ()  # those that the same figures no longer rebuild
    columns: tuple[str, ...] = ()  # those that earlier runs' summary.csv lacks


_INFERENCE = "(low|high|p_value|method)"

RELEASES = {
    "0.1.0": Changes(),
    "0.1.1": Changes(files=("report.ipynb", "report.html", "report.pdf")),
    "0.2.0": Changes(
        added=(
            "models.*.(certain_misses|adjusted_pending_events|pending_adjustment)",
            "criteria.*.(model|infinite)",
            "uncertainty.(effective_events|effective_non_events)",
            "workload.*.adjusted",
            "change.(reissued|newly_scored)",
            "findings",
            "models.*.auc_versus_first",
            "models.*.bands.*.(binomial_p|jeffreys_p|light_p)",
            "models.*.curves.(events_caught|false_alarms)",
        ),
        added_to_evidence=(
            "params.(timezone|search|brand)",
            "params.segments.*.quantiles",
            "params.cohorts.by.*.quantiles",
            "params.(event|forecasts|outcomes).(recurring|scale_confirmed|complete|exact_ids)",
            "manifest.(default_baseline|passed_over|cuts|brand)",
            "manifest.run_counts.(issued_after_outcome|outcomes_after_as_of)",
        ),
        methods=(
            f"models.*.(slope|intercept|observed_to_expected|auc|versus_first).{_INFERENCE}",
            f"models.*.(baselines|recalibrated).*.(difference|skill).{_INFERENCE}",
            f"models.*.(segments|periods).*.(difference|skill|own_rate_skill|auc|observed_to_expected).{_INFERENCE}",
            f"models.*.thresholds.*.(precision|recall|specificity|npv|net_benefit|net_benefit_of_all).{_INFERENCE}",
            f"**.(brier|log_loss|prevalence|rate).{_INFERENCE}",
            f"prevalence.{_INFERENCE}",
            "models.*.expected_pending_events.(low|high|method)",
            "workload.*.expected.(low|high|method)",
            "**.why_no_interval",
            "models.*.(baselines|recalibrated).*.verdict",
            "models.*.(versus_first_holm_p|versus_first_verdict)",
            "models.*.(segments|periods).*.flags",
            "uncertainty.(degrees_of_freedom|why_none)",
        ),
        criteria=("*.(se|low|high|p_value)",),
        reordered=("models.*.bands",),
        withheld=("**.se", f"**.{_INFERENCE}"),
        files=("report.ipynb", "report.html", "report.pdf", "index.html"),
        columns=("verdict", "problems", "findings", "first_finding"),
    ),
}

# Drawn from NumPy's random stream, which NumPy does not promise to keep.
RANDOM = ("models.*.curves.(consistency_low|consistency_high).y.*",)


def is_known(release: str | None) -> bool:
    return release in RELEASES or release == __version__


def changes_since(release: str | None) -> Changes:
    """Nothing, for a release that this one does not know."""
    names = list(RELEASES)
    later = [RELEASES[name] for name in names[names.index(release) + 1 :]] if release in names else []
    return Changes(**{kind: tuple(item for each in later for item in vars(each)[kind]) for kind in vars(Changes())})


def later_key(results: Any, evidence: Evidence) -> str | None:
    """A key that the archive holds, though the release that its manifest names never wrote it."""
    changes = changes_since(evidence.manifest.versions.get("brier-report"))
    files = {"params": evidence.params, "manifest": evidence.manifest}
    written = results | {name: file.model_dump(exclude_unset=True) for name, file in files.items()}
    return next((path for path in _paths(written) if matches(path, changes.added + changes.added_to_evidence)), None)


def _paths(filed: Any, steps: tuple[str, ...] = ()) -> Iterator[str]:
    if isinstance(filed, dict):
        for key, item in filed.items():
            yield ".".join((*steps, key))
            yield from _paths(item, (*steps, key))
    elif isinstance(filed, list) and filed:
        yield from _paths(filed[0], (*steps, "0"))


def matches(path: str, patterns: tuple[str, ...]) -> bool:
    return any(re.fullmatch(_expression(pattern), path) for pattern in patterns)


def _expression(pattern: str) -> str:
    return r"\.".join({"*": "[^.]+", "**": ".+"}.get(step, step) for step in pattern.split("."))
