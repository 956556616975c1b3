"""What a kernel imports and sets up while the parent is still reading the inputs."""

import pandas

from brier_report.api import in_process
from brier_report.base.database import reader
from brier_report.evidence.manifest import Manifest
from brier_report.export import html
from brier_report.kinds.binary import sections
from brier_report.params.schema import Params

__all__ = ["in_process", "pandas", "sections"]

reader().close()
html.template("blocks.html")
Params.model_rebuild()
Manifest.model_rebuild()
