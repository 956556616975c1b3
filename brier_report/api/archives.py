"""What can be asked of archives that are already written. None of their code is ever run."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from brier_report.archive.comparison import Difference, change_since, require_intact
from brier_report.archive.load import archive_at, open_evidence, read_results
from brier_report.archive.verification.archives import resembles_archive, verify_archive
from brier_report.archive.verification.runs import verify_run
from brier_report.archive.verification.verdict import Verification
from brier_report.base import scratch
from brier_report.base.database import connect
from brier_report.base.errors import InputError
from brier_report.base.interrupts import interruptible
from brier_report.base.text import listed, quoted
from brier_report.evidence.manifest import Profile, Recalibration
from brier_report.kinds.binary.recalibration import apply
from brier_report.stats.uncertainty import Floats


def verify(path: str | os.PathLike[str], rerun: bool = False) -> list[Verification]:
    """Check the checksums, and recompute each score from the worksheet in exact arithmetic.

    Args:
        path: An archive, or a run's folder.
        rerun: Also evaluate the frozen records again, and compare every figure and report.

    Returns:
        A `Verification` for each archive, and one for a run's summary.csv or index.html if that is at fault.

    Raises:
        InputError: `path` is neither an archive nor a run's folder. A damaged archive raises nothing: see `faults`.

    Example:
        >>> [(found.path.name, found.ok) for found in verify("outputs/june")]
        [('all', True)]
    """
    folder = Path(path)
    return [verify_archive(folder, rerun)] if resembles_archive(folder) else verify_run(folder, rerun)


@interruptible()
def diff(old: str | os.PathLike[str], new: str | os.PathLike[str]) -> Difference:
    """Say why the first model's score differs between two archives.

    The change is split into convention, population, new outcomes, corrected outcomes and forecasts. Each part is
    the score after that step minus the score before it, so the five add up to new - old exactly.

    Args:
        old, new: Two archives, or two runs' folders, whose whole populations are then compared.

    Returns:
        A `Difference`.

    Raises:
        InputError: One of the two is no archive, or is damaged.

    Example:
        In July, one of 40 forecasts of 0.3 is corrected to an event: (0.49 - 0.09) / 40.

        >>> found = diff("outputs/june", "outputs/july")
        >>> found.old, found.new, found.parts["corrected_outcomes"]
        (0.19, 0.2, 0.01)
    """
    earlier, later = archive_at(old), archive_at(new)
    require_intact(earlier)
    require_intact(later)
    with scratch.held(scratch.new_folder()) as folder, connect(folder / "spill") as connection:
        change = change_since(earlier, open_evidence(later, connection), name_leavers=True)
    return Difference(change, Profile.of(read_results(later)))


def recalibrate(
    archive: str | os.PathLike[str], probabilities: ArrayLike, method: str | None = None, model: str | None = None
) -> Floats:
    """Apply an archive's fitted map to new probabilities.

    Platt's map is logit q = a + b logit p (Cox 1958; Platt 1999), and leaves 0 and 1 as they are. The isotonic map
    (Ayer and others 1955) is linear between its knots, and flat beyond them.

    Args:
        archive: One whose parameters had `recalibrate`, or its run's folder.
        probabilities: Of the event, as fractions, in an array of any shape. NaN stays NaN.
        method: "platt" or "isotonic". It may be left out if the archive has only one.
        model: The model's name. The default is the first.

    Returns:
        The recalibrated probabilities, in the same shape.

    Raises:
        InputError: The archive has no such model or map, or a probability is not from 0 to 1.

    Example:
        In June, the event followed 5 of 20 forecasts of 0.3, and 15 of 20 forecasts of 0.7.

        >>> recalibrate("outputs/june", [0.3, 0.7]).round(6).tolist()
        [0.25, 0.75]
    """
    models = {each.name: each for each in read_results(archive_at(archive)).models}
    if model is not None and model not in models:
        raise InputError(f"The archive has no model {quoted(model)}. It has {listed(models)}.")
    maps = {each.method: each.map for each in models[model or next(iter(models))].recalibrated if each.map}
    if not maps:
        raise InputError(
            "The archive has no fitted map. Add recalibrate to the parameters; it needs 10 events and 10 non-events."
        )
    if method not in maps and (method or len(maps) > 1):
        raise InputError(f"Name one of the archive's maps as method: {listed(maps)}.")
    values = np.asarray(probabilities, dtype=float)
    if ((values < 0) | (values > 1)).any():
        raise InputError("Probabilities must be from 0 to 1.")
    fitted = Recalibration.model_validate(maps[method or next(iter(maps))])
    return apply(fitted, values.ravel()).reshape(values.shape)
