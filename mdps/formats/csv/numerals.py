"""Numbers as people and spreadsheets write them. A file has one decimal mark, which its cells must show."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...._base.checks import Floats
from .table import Table, flags

NAMES = "probability", "reward"
EITHER_WAY = r"^[-+−]?[1-9]\d{0,2}[.,]\d{3}$"  # 1,250 is 1.25 or 1250.
SPACES = " '’\u00a0\u2009\u202f"  # These too separate thousands.


def read_numbers(table: Table, notes: list[str]) -> tuple[Floats, Floats]:
    """The probabilities and the rewards."""
    mark = _decimal_mark(table)
    probabilities, rewards = (_column(table, name, mark, notes) for name in NAMES)
    table.refuse("probability", (probabilities < 0) | (probabilities > 1.001), "it must be from 0 to 1")
    return probabilities, rewards


def _matches(cells: pa.Array, pattern: str) -> Any:
    return flags(pc.match_substring_regex(cells, pattern))


def _decimal_mark(table: Table) -> str:
    probabilities, rewards = (table.columns[name] for name in NAMES)
    if table.separator == "," and not any(_matches(cells, ",").any() for cells in (probabilities, rewards)):
        return "."
    if (marked := _matches(probabilities, "[.,]")).any():
        return "," if "," in probabilities[marked.argmax()].as_py() else "."
    doubtful = _matches(rewards, EITHER_WAY)
    # The mark is the last of its cell, and the only one of its kind.
    points, commas = (_matches(rewards, rf"^[^{mark}]*[{mark}][^.,]*$") & ~doubtful for mark in ".,")
    if (shown := points | commas).any():
        return "," if commas[shown.argmax()] else "."
    for mark, other in ".,", ",.":  # A sign that is twice in a cell separates thousands.
        if _matches(rewards, f"[{other}].*[{other}]").any():
            return mark
    table.refuse(
        "reward", doubtful, "no cell shows if that mark is for decimals or thousands: add a 0, or remove it"
    )
    return "."


def _column(table: Table, name: str, mark: str, notes: list[str]) -> Floats:
    cells, other = table.columns[name], "," if mark == "." else "."
    try:
        if mark == "," and _matches(cells, r"\.").any():
            raise pa.ArrowInvalid
        numbers = _floats(cells, mark)
    except pa.ArrowInvalid:
        cells = pc.replace_substring(cells, "−", "-")
        percent = _matches(cells, "%$") & (name == "probability")
        cells = pc.if_else(percent, pc.utf8_rtrim(cells, "%" + SPACES), cells)
        grouped = _matches(cells, rf"^[-+]?[1-9]\d{{0,2}}([{other}{SPACES}]\d{{3}})+([{mark}]\d*)?$")
        grouped &= name == "reward"
        plain = _matches(cells, rf"^[-+]?(\d+[{mark}]?\d*|[{mark}]\d+)([eE][-+]?\d+)?$")
        table.refuse(name, ~plain & ~grouped, f"it must be a finite number, such as 0{mark}25 in this file")
        if grouped.any():
            row = grouped.argmax()
            notes.append(f"thousands separators were dropped, as in {cells[row]} on line {table.lines[row]}")
        numbers = _floats(pc.replace_substring_regex(cells, f"[{other}{SPACES}]", ""), mark)
        numbers = numbers / np.where(percent, 100, 1)
    table.refuse(name, ~np.isfinite(numbers), "it must be a finite number")
    return numbers


def _floats(cells: pa.Array, mark: str) -> Floats:
    pointed = cells if mark == "." else pc.replace_substring(cells, mark, ".")
    return np.asarray(pointed.cast(pa.float64()))
