"""Blocks to a document: a title, then sections with anchors, numbered figures and tables, and their code."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from brier_report.presentation.blocks import Title, as_data, to_section

Data = dict[str, Any]


def assemble(cells: Iterable[tuple[str, list[Data]]]) -> Data:
    """Each cell is its code, if any, and the blocks that it showed."""
    title = as_data(Title("Brier score report", "", "", []))
    sections: list[Data] = [{"heading": "", "anchor": "opening", "blocks": [], "code": []}]
    seen: Counter[str] = Counter()
    waiting_code: list[str] = []
    for code, blocks in cells:
        waiting_code += [code] if code.strip() else []
        for block in blocks:
            kind = block["kind"]
            if kind == "title":
                title |= block
            elif kind == "heading" and block["level"] == 1:
                slug = to_section(block["text"]).removeprefix("#")
                seen[f"#{slug}"] += 1
                anchor = slug if seen[f"#{slug}"] == 1 else f"{slug}_{seen[f'#{slug}']}"
                sections.append({"heading": block["text"], "anchor": anchor, "blocks": [], "code": []})
            else:
                numbered = {"table": [block], "figures": block.get("figures")}
                for item in numbered.get(kind) or []:
                    seen[kind] += 1
                    item["number"] = seen[kind]
                sections[-1]["blocks"].append(block)
        if blocks:  # code that shows nothing belongs with the next that does
            sections[-1]["code"] += waiting_code
            waiting_code = []
    sections[-1]["code"] += waiting_code
    return {"title": title, "sections": [section for section in sections if section["heading"] or section["blocks"]]}
