"""Sums of decimals as written, with no rounding. Digits are split into integers small enough for SQL to multiply."""

import operator
from collections import defaultdict
from dataclasses import astuple, dataclass
from fractions import Fraction
from itertools import combinations_with_replacement, product
from typing import Any

from brier_report.base.database import Connection, rows

_DIGITS = 9
_BASE = 10**_DIGITS
_HALF = 30  # the bits of one limb
_LONGEST_FRACTION = 60


@dataclass(frozen=True)
class Moments:
    """Of some records: their number, and the sums of w, w p and w p²."""

    n: int = 0
    weight: Fraction = Fraction(0)
    first: Fraction = Fraction(0)
    second: Fraction = Fraction(0)

    def __add__(self, other: "Moments") -> "Moments":
        return Moments(*map(operator.add, astuple(self), astuple(other)))

    def squared_error(self, outcome: int) -> Fraction:
        """The sum of w (p - y)² if every one of these records has this outcome."""
        return self.second - 2 * outcome * self.first + outcome * self.weight


def readable(fraction: Fraction | None) -> str | None:
    """A fraction as text, unless it is too long to read."""
    if fraction is None or fraction.denominator >= 10**_LONGEST_FRACTION:
        return None
    return text if len(text := str(fraction)) <= _LONGEST_FRACTION else None


def moments(
    connection: Connection, relation: str, probability: str, weight: str | None, by: list[str]
) -> dict[tuple[Any, ...], Moments]:
    """Moments for each value of the expressions `by`. The columns hold unsigned decimal text, and no NULL."""
    p_scale, p_limbs = _limbs(connection, relation, probability, at_most_one=True)
    w_scale, w_limbs = _limbs(connection, relation, weight, at_most_one=False) if weight else ("0", ["1"])
    # Each term is a sum in SQL: (the power of p, its multiplier in the total, the product).
    terms = []
    for power, w in product(range(3), range(len(w_limbs))):
        for places in combinations_with_replacement(range(len(p_limbs)), power):
            factors = " * ".join(f"p{place}" for place in places) or "1"
            multiplier = _BASE ** (w + sum(places)) * max(1, len(set(places)))
            if not weight:
                terms.append((power, multiplier, f"sum({factors})"))
            elif power < 2:
                terms.append((power, multiplier, f"sum(w{w} * {factors})"))
            else:
                # Three limbs overflow 64 bits. Two halves are quicker than one product of 128.
                terms.append((power, multiplier, f"sum(w{w} * (({factors}) & {2**_HALF - 1}))"))
                terms.append((power, multiplier << _HALF, f"sum(w{w} * (({factors}) >> {_HALF}))"))
    keys = [f"k{index}" for index in range(len(by))]
    parts = [f"{sql} AS {name}" for name, sql in zip(keys, by, strict=True)]
    parts += [f"{p_scale} AS p_scale", f"{w_scale} AS w_scale"]
    parts += [f"{sql} AS p{place}" for place, sql in enumerate(p_limbs)]
    parts += [f"{sql} AS w{place}" for place, sql in enumerate(w_limbs)]
    query = f"""SELECT {", ".join([*keys, "p_scale", "w_scale", "count(*)", *(sql for *_, sql in terms)])}
        FROM (SELECT {", ".join(parts)} FROM {relation}) GROUP BY ALL"""
    found: dict[tuple[Any, ...], Moments] = defaultdict(Moments)
    for row in rows(connection, query):
        p_places, w_places, count, *sums = row[len(by) :]
        totals = [0, 0, 0]
        for (power, multiplier, _), total in zip(terms, sums, strict=True):
            totals[power] += multiplier * total
        scaled = (total / Fraction(10) ** (w_places + power * p_places) for power, total in enumerate(totals))
        found[row[: len(by)]] += Moments(count, *scaled)
    return found


def _limbs(connection: Connection, relation: str, text: str, at_most_one: bool) -> tuple[str, list[str]]:
    """SQL for a decimal's number of places, and for its digits in base 10^9, lowest first."""
    # The first tests spare most numbers the cast.
    too_long = f"""CASE WHEN strlen({text}) <= {2 * _DIGITS} THEN false
        WHEN strlen({text}) > {2 * _DIGITS} + 2 OR NOT prefix({text}, '0.')
        THEN coalesce(try_cast(replace({_mantissa(text)}, '.', '') AS BIGINT) >= {_BASE**2}, true) ELSE false END"""
    shape = f"SELECT max(strlen({text})), bool_or(contains({text}, 'e')), bool_or({too_long}) FROM {relation}"
    longest, exponents, needs_three = rows(connection, shape)[0]
    if at_most_one and not exponents and (longest or 0) <= _DIGITS + 1:
        # With nine places or fewer, a float is so near that rounding it gives back the very digits.
        return str(_DIGITS), [f"({text}::DOUBLE * {_BASE})::BIGINT"]
    if exponents and not at_most_one:
        # A weight too small for a float is 0 everywhere else, so it must be here.
        text = f"CASE WHEN {text}::DOUBLE = 0 THEN '0' ELSE {text} END"
    mantissa = _mantissa(text) if exponents else text
    point = f"instr({mantissa}, '.')"
    places = f"CASE WHEN {point} = 0 THEN 0 ELSE strlen({mantissa}) - {point} END"
    if exponents:
        places += f" - CASE WHEN contains({text}, 'e') THEN split_part({text}, 'e', 2)::INTEGER ELSE 0 END"
    digits = f"replace({mantissa}, '.', '')"
    count = -(-(longest or 1) // _DIGITS)
    if count == 1:
        return places, [f"{digits}::BIGINT"]
    if not needs_three:
        return places, [f"{digits}::BIGINT % {_BASE}", f"{digits}::BIGINT // {_BASE}"]
    padded = f"lpad(ltrim({digits}, '-'), {count * _DIGITS}, '0')"
    return places, [f"substr({padded}, {place * _DIGITS + 1}, {_DIGITS})::BIGINT" for place in reversed(range(count))]


def _mantissa(text: str) -> str:
    return f"CASE WHEN contains({text}, 'e') THEN split_part({text}, 'e', 1) ELSE {text} END"
