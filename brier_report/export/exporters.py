"""The nbconvert exporters: `jupyter nbconvert --to brier-html`, `--to brier-pdf` and `--to brier-docx`."""

from typing import Any

from nbconvert.exporters.exporter import Exporter, FilenameExtension
from traitlets import List

from brier_report.export import html, pdf
from brier_report.export.notebook import document_of


class _ReportExporter(Exporter):
    # The stock ones are all disabled, and only cost time to set up.
    default_preprocessors: Any = List([]).tag(config=True)

    def _prepared(self, notebook: Any, resources: Any) -> tuple[Any, dict[str, Any]]:
        """The base class copies the notebook three times, which only a configured preprocessor needs."""
        if self.preprocessors:
            return Exporter.from_notebook_node(self, notebook, resources)
        return notebook, {**(resources or {}), "output_extension": self.file_extension}


class HTMLExporter(_ReportExporter):
    """One offline file."""

    output_mimetype = "text/html"
    export_from_notebook = "Brier report (HTML)"
    file_extension = FilenameExtension(".html").tag(config=True)

    def from_notebook_node(self, nb: Any, resources: Any = None, **kw: Any) -> tuple[Any, dict[str, Any]]:
        notebook, resources = self._prepared(nb, resources)
        return html.page(document_of(notebook), resources.get("beside", ())), resources


class PDFExporter(_ReportExporter):
    """PDF/A and PDF/UA. The resources' `notices` say if any character had no glyph."""

    output_mimetype = "application/pdf"
    export_from_notebook = "Brier report (PDF)"
    file_extension = FilenameExtension(".pdf").tag(config=True)

    def from_notebook_node(self, nb: Any, resources: Any = None, **kw: Any) -> tuple[Any, dict[str, Any]]:
        notebook, resources = self._prepared(nb, resources)
        made, resources["notices"] = pdf.render(document_of(notebook))
        return made, resources


class WordExporter(_ReportExporter):
    """A Word document."""

    output_mimetype = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
    export_from_notebook = "Brier report (Word)"
    file_extension = FilenameExtension(".docx").tag(config=True)

    def from_notebook_node(self, nb: Any, resources: Any = None, **kw: Any) -> tuple[Any, dict[str, Any]]:
        from brier_report.export import word

        notebook, resources = self._prepared(nb, resources)
        return word.render(document_of(notebook)), resources
