"""Where the template notebook is."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]


def own_template() -> Path:
    """A wheel holds it inside the package, and a checkout beside it."""
    packaged = _PACKAGE / "report.ipynb"
    return packaged if packaged.exists() else _PACKAGE.parent / "notebooks" / "report.ipynb"
