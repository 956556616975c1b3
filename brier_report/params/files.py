"""Parameters from YAML or from Python values, and back to YAML."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path, PurePath, PureWindowsPath
from typing import Any

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from brier_report import limits
from brier_report.base.encoding import encoding_of
from brier_report.base.errors import InputError
from brier_report.base.text import printable, quoted
from brier_report.params.schema import Params
from brier_report.params.values import keyword

Settings = Mapping[str, Any] | Sequence[str]

_NULLS = ("", "~", "null", "Null", "NULL")
_NO_BREAK = "\xa0"
_QUOTED = r"""'[^'\n]*'|"(?:\\.|[^"\\\n])*\""""
# A line's indent, dashes and key; then its value, if that is in brackets.
_LAYOUT = re.compile(rf"(?m)^([- \xa0]*)(?:({_QUOTED}|[^\s:'\"#\[{{][^:\n]*)(:[ \xa0]+))?([\[{{].*)?")
_EXPECTATIONS = {
    "missing": "is required",
    "string_type": "must be a single value. If it holds a colon, a comma or brackets, put it in quotes",
    "string_too_short": "is empty",
    "model_type": "must hold keys and values",
    "dict_type": "must hold keys and values",
    "bool_parsing": "must be true or false",
    "int_parsing": "must be a whole number",
}


def load_params(path: Path, settings: Settings = ()) -> Params:
    """Read a parameter file. `settings` override its keys."""
    name = printable(path.name)
    try:
        with path.open("rb") as file:
            data = file.read(limits.PARAMETER_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{printable(str(path))}: {error.strerror}.") from None
    if len(data) > limits.PARAMETER_FILE_BYTES:
        raise InputError(f"{name}: a parameter file may hold {limits.PARAMETER_FILE_BYTES:,} bytes at most.")
    text = data.decode("ascii" if data.isascii() else encoding_of(data), "replace").lstrip("\ufeff")
    if (spaced := _with_plain_layout(text)) == text:
        return _from_text(text, settings, path)
    try:
        return _from_text(spaced, settings, path)
    except InputError as error:
        with suppress(InputError):  # what looked like a key may be the start of a sentence
            return _from_text(text, settings, path)
        raise InputError(
            str(error), f"{name} holds no-break spaces, which YAML does not take for spaces. Type plain ones."
        ) from None


def _with_plain_layout(text: str) -> str:
    """Text copied from a web page has no-break spaces where YAML needs plain ones. Those in values stay."""

    def plain(line: re.Match[str]) -> str:
        indent, key, colon, brackets = line.groups("")
        brackets = re.sub(rf"({_QUOTED})|([:,])\xa0", lambda found: found[1] or f"{found[2]} ", brackets)
        return indent.replace(_NO_BREAK, " ") + key + colon.replace(_NO_BREAK, " ") + brackets

    return _LAYOUT.sub(plain, text) if _NO_BREAK in text else text


def _from_text(text: str, settings: Settings, path: Path) -> Params:
    name = printable(path.name)
    given = _parse(text, name)
    if not isinstance(given, dict):
        raise InputError(
            f"{name} is not a parameter file: it has no event, forecasts and outcomes.",
            "For a table of records, add --probability, --outcome and --event, or run `brier-report init` on it.",
        )
    return make_params(given, settings, name=path.stem, origin=name)


def make_params(
    given: Mapping[str, Any], settings: Settings = (), name: str = "report", origin: str = "parameters"
) -> Params:
    values = _as_text(given)
    for key, value in _pairs(settings):
        _assign(values, key, value)
    if not any(keyword(key) == "name" and value for key, value in values.items()):
        _assign(values, "name", name)
    try:
        return Params.model_validate(values)
    except ValidationError as error:
        raise InputError(*(f"{origin}: {_explain(problem)}" for problem in error.errors()[:8])) from None


def dump_params(params: Params) -> str:
    """The resolved parameters, with no absolute path."""
    values = _without_empties(params.model_dump(mode="json", by_alias=True))
    for key, path in params.paths().items():
        if path:
            _assign(values, key, portable(path))
    text = yaml.dump(values, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=110)
    text = text.replace(_NO_BREAK, r"\_")  # each is within double quotes
    return f"# The parameters of this report. To build on them, copy this file to where its paths hold.\n{text}"


def portable(path: str) -> str:
    """A path as an archive may show it: one that is absolute, or leads through a user's home, keeps its last part."""
    anywhere = PureWindowsPath(path)
    through_home = ".." in anywhere.parts and {"home", "Users"} & set(anywhere.parts)
    return anywhere.name if anywhere.anchor or path.startswith("~") or through_home else path


def _represent_text(dumper: Any, text: str) -> Any:
    """Only double quotes can spell out a no-break space, or keep Unicode's other line breaks."""
    style = '"' if re.search("[\xa0\x85\u2028\u2029]", text) else None
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper: Any = type("Dumper", (getattr(yaml, "CSafeDumper", yaml.SafeDumper),), {})
_Dumper.add_representer(str, _represent_text)


def _without_empties(value: Any) -> Any:
    if isinstance(value, dict):
        kept = {key: _without_empties(item) for key, item in value.items()}
        return {key: item for key, item in kept.items() if item not in (None, [], {})}
    return [_without_empties(item) for item in value] if isinstance(value, list) else value


def _parse(text: str, origin: str) -> Any:
    """YAML with every scalar left as text, so that NO, 010 and 2024.10 survive."""
    budget = limits.PARAMETER_VALUES

    def convert(node: yaml.Node, depth: int) -> Any:
        nonlocal budget
        budget -= 1
        if budget < 0 or depth > limits.PARAMETER_DEPTH:
            raise RecursionError
        if isinstance(node, yaml.ScalarNode):
            return node.value
        if isinstance(node, yaml.SequenceNode):
            return [convert(item, depth + 1) for item in node.value]
        mapping: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for key_node, item in node.value:
            key, value = str(convert(key_node, depth + 1)), convert(item, depth + 1)
            if key == "<<" and key_node.style is None and isinstance(value, dict):
                merged |= value
            elif key in mapping:
                raise InputError(f"{origin}, line {key_node.start_mark.line + 1}: the key {quoted(key)} appears twice.")
            else:
                mapping[key] = None if value in _NULLS and item.style is None else value
        return merged | mapping

    try:
        root = yaml.compose(text, Loader=yaml.BaseLoader)
        return None if root is None else convert(root, 0)
    except RecursionError:
        raise InputError(
            f"{origin} is too large once its aliases are expanded, or nests too deeply: the limits are "
            f"{limits.PARAMETER_VALUES:,} values and {limits.PARAMETER_DEPTH} levels."
        ) from None
    except yaml.MarkedYAMLError as error:
        marks = [mark.line for mark in (error.problem_mark, error.context_mark) if mark]
        lines = text.splitlines()
        # An unclosed quote or bracket is only noticed at the end, so show where it opened.
        at = next((line for line in marks if line < len(lines)), 0)
        raise InputError(
            f"{origin}, line {at + 1}, is not valid YAML: {printable(str(error.problem))}.",
            quoted(lines[at]),
            "Indent with spaces, not tabs. Put single quotes around a value that holds a colon or a backslash, "
            "or starts with a symbol.",
        ) from None
    except yaml.YAMLError:
        raise InputError(f"{origin} is not a parameter file: it holds characters that YAML forbids.") from None


def _as_text(value: Any) -> Any:
    """Python values as a parameter file would spell them."""
    if value is None or isinstance(value, str):
        if value and "\0" in value:
            raise InputError(f"The parameter value {quoted(value)} holds a NUL character.")
        return value
    if isinstance(value, Mapping):
        return {str(key): _as_text(item) for key, item in value.items()}
    if isinstance(value, PurePath):
        return os.fspath(value)
    if isinstance(value, Iterable):
        return [_as_text(item) for item in value]
    return value.isoformat() if isinstance(value, date) else str(value)


def _pairs(settings: Settings) -> Iterable[tuple[str, Any]]:
    if isinstance(settings, Mapping):
        yield from _as_text(settings).items()
        return
    for setting in settings:
        key, equals, text = setting.partition("=")
        if not equals:
            raise InputError(f"--set {quoted(setting)} needs the form KEY=VALUE, such as as_of=2026-09-30.")
        if text.startswith(("[", "{")):
            yield key, _as_text(_parse(text, f"--set {printable(key)}"))
        else:
            yield key, None if text in _NULLS else text


def _assign(values: Any, dotted: str, value: Any) -> None:
    step, _, rest = dotted.partition(".")
    place: str | int
    if isinstance(values, list) and step.isdecimal() and int(step) < len(values):
        place = int(step)
    elif isinstance(values, dict):
        place = next((key for key in values if keyword(key) == keyword(step)), step)
        if rest and values.get(place) is None:
            values[place] = {}
    else:
        raise InputError(f"Cannot set {quoted(dotted)}: the key before it holds no such entry. Set that key whole.")
    if rest:
        _assign(values[place], rest, value)
    else:
        values[place] = value


def _explain(problem: ErrorDetails) -> str:
    key = printable(".".join(str(part) for part in problem["loc"] if not str(part).startswith("<")))
    message = _EXPECTATIONS.get(problem["type"]) or problem["msg"].removeprefix("Value error, ")
    message = message.replace("Input should", "must").replace("String should", "must")
    given = problem["input"]
    shown = f" ({quoted(given)})" if isinstance(given, str) and given and problem["type"] != "missing" else ""
    sentence = f"{key}{shown} {message}" if key else message.removeprefix("has ")
    return sentence if sentence.endswith((".", "?")) else f"{sentence}."
