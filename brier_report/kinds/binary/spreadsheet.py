"""worksheet.xlsx, for a reviewer who works in a spreadsheet."""

import tempfile
from datetime import datetime
from pathlib import Path

from brier_report.evidence.evidence import Evidence


def write_xlsx(evidence: Evidence, path: Path) -> None:
    """Live formulas from subtraction to average. Each also stores its value, for viewers that do not calculate."""
    import xlsxwriter
    from xlsxwriter.utility import xl_col_to_name

    names = evidence.manifest.models
    forecasts = ", ".join(f"{name}::DOUBLE" for name in evidence.model_columns)
    found = evidence.connection.execute(
        f"SELECT id, status, reason, outcome, try_cast({evidence.weight or 1} AS DOUBLE), {forecasts} FROM "
        f"{evidence.records}"
    )
    header = ["Id", "Status", "Reason", "Outcome", "Weight", "Weight if scored"]
    header += [f"{step}: {name}" for name in names for step in ("Probability", "Difference", "Square", "Weighted")]
    with tempfile.TemporaryDirectory(dir=path.parent.parent) as spool:
        book = xlsxwriter.Workbook(
            path, {"constant_memory": True, "tmpdir": spool, "nan_inf_to_errors": True, "use_zip64": True}
        )
        book.set_properties({"created": datetime(2000, 1, 1)})
        bold = book.add_format({"bold": True, "text_wrap": True, "valign": "top"})
        as_text = book.add_format({"num_format": "@"})
        summary, sheet = book.add_worksheet("Score"), book.add_worksheet("Records")
        sheet.freeze_panes(1, 1)
        sheet.set_column(0, len(header) - 1, 16)
        for column, name in enumerate(header):
            sheet.write_string(0, column, name, bold)
        letters = [[xl_col_to_name(6 + 4 * model + step) for step in range(4)] for model in range(len(names))]
        row, total_weight, errors = 0, 0.0, [0.0] * len(names)
        while batch := found.fetchmany(10_000):
            for key, status, reason, outcome, weight, *probabilities in batch:
                row += 1
                line = row + 1
                for column, text in enumerate((key, status, reason or "")):
                    sheet.write_string(row, column, text, as_text)
                sheet.write_row(row, 3, (outcome, weight))
                if status == "scored":
                    sheet.write_formula(row, 5, f"E{line}", None, weight)
                    total_weight += weight
                for model, (p, (given, gap, square, _)) in enumerate(zip(probabilities, letters, strict=True)):
                    sheet.write(row, 6 + 4 * model, p)
                    if status == "scored":
                        error = (p - outcome) ** 2
                        sheet.write_formula(row, 7 + 4 * model, f"{given}{line}-D{line}", None, p - outcome)
                        sheet.write_formula(row, 8 + 4 * model, f"{gap}{line}^2", None, error)
                        sheet.write_formula(row, 9 + 4 * model, f"{square}{line}*F{line}", None, error * weight)
                        errors[model] += error * weight
        summary.set_column(0, 3, 26)
        totals = ["Model", "Brier score", "Sum of weighted squares", "Total weight of scored records"]
        summary.write_row(0, 0, totals, bold)
        for line, (name, error, (*_, weighted)) in enumerate(zip(names, errors, letters, strict=True), start=2):
            summary.write_string(line - 1, 0, name, as_text)
            score = error / total_weight if total_weight else "absent"
            summary.write_formula(line - 1, 1, f'IF(D{line}>0,C{line}/D{line},"absent")', None, score)
            summary.write_formula(line - 1, 2, f"SUM(Records!{weighted}2:{weighted}{row + 1})", None, error)
            summary.write_formula(line - 1, 3, f"SUM(Records!F2:F{row + 1})", None, total_weight)
        summary.write_string(len(names) + 2, 0, f"Event: {evidence.params.event.statement}")
        note = "Only scored records have formulas on the Records sheet. An unknown outcome is never 0."
        summary.write_string(len(names) + 3, 0, note)
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
