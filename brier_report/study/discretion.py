"""The parameters and the manifest as one cohort's archive may show them: with no other cohort's name."""

import re
from collections import Counter
from functools import cache

from brier_report.base.database import literal, value
from brier_report.base.spelling import group_key, name_key
from brier_report.base.text import printable
from brier_report.evidence.cohorts import Cohort
from brier_report.evidence.manifest import Manifest
from brier_report.params.files import portable
from brier_report.params.schema import Params, Range, Source
from brier_report.records.labels import BLANK
from brier_report.study.study import Study

_WITHHELD = "(withheld)"
_WORD = re.compile(r"[^\W_]+")
_LETTER = re.compile(r"[^\W\d_]")
_CHARACTER_CLASS = re.compile(r"\[!?.[^\]]*\]")
_NUMBER_OR_DAY = re.compile(r"-?\d+(\.\d+)?|\d{4}-\d\d-\d\d")
_QUOTATION = re.compile(r'".*"')


class Discretion:
    """Periods and intervals are no names, so only columns that are grouped by their own values count."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._columns = [by.column for by in study.params.cohorts.by if by.is_by_value]
        self._values = {column: {each.key[column] for each in study.cohorts if each.key} for column in self._columns}
        self._names = {name for values in self._values.values() for name in values} - {BLANK}
        self._mentions = cache(self._find_mentions)
        self._without_lists = cache(self._replace_lists)
        self._keys = self._group_keys()
        self._cohort_keys = {
            column: {self._keys[name] for name in values} for column, values in self._values.items() if self._keys
        }

    def params(self, cohort: Cohort) -> Params:
        params = self._study.params
        if not cohort.key:
            return params
        sources = {
            role: source.model_copy(
                update={"where": self._where(role, source, cohort), "path": self._path(role, source, cohort)}
            )
            for role, source in self._sources().items()
        }
        return params.model_copy(update=sources)

    def manifest(self, manifest: Manifest, cohort: Cohort) -> Manifest:
        """A file among several may be named after a cohort in any way, so it goes by its number."""
        if not cohort.key:
            return manifest
        totals, seen = Counter(file.role for file in manifest.inputs), Counter[str]()
        inputs, stand_ins = [], dict[str, str]()
        for file in manifest.inputs:
            seen[file.role] += 1
            is_alone = totals[file.role] == 1
            name = self._masked(file.name, cohort) if is_alone else f"file {seen[file.role]} of {totals[file.role]}"
            inputs.append(file.model_copy(update={"name": name}))
            if name != file.name:
                stand_ins.setdefault(printable(file.name), name)
        passed_over = [
            lines.model_copy(update={"file": stand_ins.get(printable(lines.file), self._masked(lines.file, cohort))})
            for lines in manifest.passed_over
        ]
        for role, source in self._sources().items():
            if source.path and (shown := self._path(role, source, cohort)) and shown != source.path:
                stand_ins[printable(portable(source.path))] = printable(portable(shown))
        choices = [self._choice(choice, stand_ins, cohort) for choice in manifest.choices]
        return manifest.model_copy(update={"inputs": inputs, "passed_over": passed_over, "choices": choices})

    def _sources(self) -> dict[str, Source]:
        return {"forecasts": self._study.params.forecasts, "outcomes": self._study.params.outcomes}

    def _group_keys(self) -> dict[str, str]:
        """What the spellings of one value share, as the filter itself matches them."""
        tests = self._study.params.outcomes.where.values()
        listed = [item for test in tests if isinstance(test, list) for item in test]
        if not (listed and self._columns):
            return {}
        texts = sorted({*listed, *self._names})
        query = f"SELECT list_transform([{', '.join(map(literal, texts))}], lambda text: {group_key('text')})"
        return dict(zip(texts, value(self._study.connection, query), strict=True)) | {BLANK: ""}

    def _where(self, role: str, source: Source, cohort: Cohort) -> dict[str, Range | list[str]]:
        where = dict(source.where)
        for name, test in source.where.items():
            for column in self._columns:
                own, is_same = cohort.key[column], name_key(name) == name_key(column)
                if isinstance(test, Range):
                    if is_same and _NUMBER_OR_DAY.fullmatch(own):
                        where[name] = Range.model_validate({"from": own, "to": own})
                elif role == "forecasts":
                    if is_same:
                        where[name] = [item for item in test if item in ("", BLANK)] if own == BLANK else [own]
                elif is_same or (source.path and self._lists_every_cohort(test, column)):
                    where[name] = self._own_outcomes(test, column, own)
        return where

    def _lists_every_cohort(self, test: list[str], column: str) -> bool:
        """The outcomes' file may have its own name for the cohorts' column. Numbers could agree by chance."""
        keys = self._cohort_keys[column]
        return len(keys) > 1 and keys <= {self._keys[item] for item in test} and all(map(_LETTER.search, keys))

    def _own_outcomes(self, test: list[str], column: str, own: str) -> list[str]:
        ours = [item for item in test if self._keys[item] == self._keys[own]]
        return ours or [item for item in test if self._keys[item] not in self._cohort_keys[column]] or [_WITHHELD]

    def _path(self, role: str, source: Source, cohort: Cohort) -> str | None:
        """A pattern that still finds the files."""
        if not source.path:
            return None
        path = source.path
        files = [file.name for file in self._study.manifest.inputs if file.role == role]
        if len(files) > 1:
            path = self._without_lists(path, tuple(files))
        return self._masked(path, cohort)

    def _replace_lists(self, path: str, files: tuple[str, ...]) -> str:
        """A ? for each list of characters that chooses among cohorts, as [AB] may. One that chooses months stays."""

        def shown(listed: re.Match[str]) -> str:
            before, after = path[: listed.start()], path[listed.end() :]
            places = [(before + character + after, len(before)) for character in listed[0][1:-1]]
            name = f"{_as_expression(before.rpartition('/')[2])}(.){_as_expression(after)}"
            places += [(file, match.start(1)) for file in files if (match := re.fullmatch(name, file))]
            is_in_name = any(start <= at < end for text, at in places for _, (start, end) in self._mentions(text))
            return "?" if is_in_name else listed[0]

        return _CHARACTER_CLASS.sub(shown, path)

    def _choice(self, choice: str, stand_ins: dict[str, str], cohort: Cohort) -> str:
        """A choice starts with its file's name, and may quote from the file, as it does a sheet's name."""
        origin = max(filter(choice.startswith, stand_ins), key=len, default="")
        if origin:
            return stand_ins[origin] + _QUOTATION.sub(_WITHHELD, choice.removeprefix(origin))
        return _QUOTATION.sub(lambda quotation: self._masked(quotation[0], cohort), choice)

    def _masked(self, text: str, cohort: Cohort) -> str:
        """With a ? for each character of another cohort's name. A number or one letter is seldom meant as that."""
        own = [span for name, span in self._mentions(text) if name in cohort.key.values()]
        for name, (start, end) in self._mentions(text):
            is_within_own = any(first <= start and end <= last for first, last in own)
            if len(name) > 1 and _LETTER.search(name) and not is_within_own:
                text = text[:start] + re.sub(r"[^/\\]", "?", text[start:end]) + text[end:]
        return text

    def _find_mentions(self, text: str) -> list[tuple[str, tuple[int, int]]]:
        """Each cohort's name that stands in a text as whole words, with its place."""
        found, lowered = [], text.lower()
        for name in self._names:
            words = _WORD.findall(name.lower())
            if words and words[0] in lowered:
                edge = r"[^\W\d_]" if _LETTER.search(name) else r"\d"
                pattern = f"(?<!{edge})" + r"[\W_]?".join(words) + f"(?!{edge})"
                found += [(name, match.span()) for match in re.finditer(pattern, text, re.IGNORECASE)]
        return found


def _as_expression(pattern: str) -> str:
    return re.escape(_CHARACTER_CLASS.sub("?", pattern)).replace(r"\?", ".").replace(r"\*", ".*")
