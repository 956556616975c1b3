"""What a kernel imports and sets up while the parent is still reading the inputs."""

import pandas

from brier_report import api, sections
from brier_report.archive import load
from brier_report.database import reader
from brier_report.export import html
from brier_report.manifest import Manifest
from brier_report.params.schema import Params

__all__ = ["api", "load", "pandas", "sections"]

reader().close()
html.template("blocks.html")
Params.model_rebuild()
Manifest.model_rebuild()
