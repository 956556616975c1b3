"""Blocks to a document: a title, then sections with anchors, numbered figures and tables, and their code."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from brier_report.presentation.blocks import Title, as_data, to_section

Data = dict[str, Any]

_ONLY_SHOWS = re.compile(r'\s*report\.section\("\w+"\)\s*')


def assemble(cells: Iterable[tuple[str, list[Data]]]) -> Data:
    """Each cell is its code, if any, and the blocks that it showed.

    A section's sliders are kept apart from its blocks, since paper has no use for them. Code that only asks for a
    section is left out, since there is nothing in it to check.
    """
    title = as_data(Title("Brier score report", "", "", []))
    sections = [_section("", "opening")]
    numbers: Counter[str] = Counter()
    anchors = Counter(["opening"])
    waiting_code: list[str] = []
    for code, blocks in cells:
        if code.strip() and not _ONLY_SHOWS.fullmatch(code):
            waiting_code.append(code)
        for block in blocks:
            kind = block["kind"]
            if kind == "title":
                title |= block
            elif kind == "heading" and block["level"] == 1:
                sections.append(_section(block["text"], _new_anchor(block["text"], anchors)))
            elif kind == "slider":
                sections[-1]["sliders"].append({**block, "anchor": _new_anchor(block["heading"], anchors)})
            else:
                numbered = {"table": [block], "figures": block.get("figures")}
                for item in numbered.get(kind) or []:
                    numbers[kind] += 1
                    item["number"] = numbers[kind]
                sections[-1]["blocks"].append(block)
        if blocks:  # code that shows nothing belongs with the next that does
            sections[-1]["code"] += waiting_code
            waiting_code = []
    sections[-1]["code"] += waiting_code
    filled = [section for section in sections if section["heading"] or section["blocks"] or section["sliders"]]
    return {"title": title, "sections": filled}


def _section(heading: str, anchor: str) -> Data:
    return {"heading": heading, "anchor": anchor, "blocks": [], "sliders": [], "code": []}


def _new_anchor(heading: str, taken: Counter[str]) -> str:
    anchor = to_section(heading).removeprefix("#")
    taken[anchor] += 1
    return anchor if taken[anchor] == 1 else f"{anchor}_{taken[anchor]}"
