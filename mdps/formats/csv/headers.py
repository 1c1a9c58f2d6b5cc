"""The header of a CSV edge list: which line it is, and what each of its columns holds."""

import csv
import re
from collections.abc import Callable
from dataclasses import dataclass

from ...._base.errors import InputError

SEPARATORS = ",;\t|"
# Each column under the name that we write, with its plain names. Case and punctuation do not count.
COLUMNS = {
    "idstatefrom": "state s from from_state state_from source source_state src current_state state_id",
    "idaction": "action a act action_id",
    "idstateto": "next_state s' state' sp s2 s_next next_s next state_next new_state next_state_id "
    "to to_state state_to target target_state destination dest dst successor",
    "probability": "prob p pr proba probs probabilities transition_probability transition_prob",
    "reward": "r rew rewards payoff",
}
OPTIONAL = "idoutcome", "idstatestart", "bernoulli", "done"
DONE = (
    "done dones is_done terminal is_terminal terminated is_terminated end ended episode_end final absorbing"
)


@dataclass(frozen=True)
class Header:
    """`cells` are as the file has them, and `naming` gives our name for a cell."""

    line: int
    separator: str
    cells: list[str]
    naming: Callable[[str], str]

    @property
    def names(self) -> list[str]:
        return [self.naming(cell) for cell in self.cells]

    @property
    def missing(self) -> list[str]:
        names = self.names
        return [name for name in COLUMNS if name not in names]

    @property
    def known(self) -> list[str]:
        """The columns that are read."""
        return [name for name in self.names if name in (*COLUMNS, *OPTIONAL)]


def split(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]


def best_header(lines: list[str]) -> Header:
    """Plain names count only if no line has all five of ours. Beside those, `state` may be anything."""
    header = _best(lines, _own_name)
    if header.missing and len((plain := _best(lines, _plain_name)).missing) < min(len(header.missing), 4):
        return plain
    return header


def find_header(lines: list[str]) -> Header:
    header = best_header(lines)
    if len(header.missing) == len(COLUMNS):
        raise InputError(
            "line 1: there is no header: it must name state, action, next_state, probability, reward "
            f"(or {', '.join(COLUMNS)}), with commas, semicolons or tabs between them"
        )
    _require_each_once(header)
    for number, text in enumerate(lines[: header.line - 1], 1):  # A title is skipped, but data must not be.
        cells = split(text, header.separator)
        numbers = sum(bool(re.fullmatch(r"[-+]?[.,]?\d[-+\d.,eE%]*", cell)) for cell in cells)
        if sum(map(bool, cells)) >= len(COLUMNS) and numbers >= 2 and not text.startswith("#"):
            raise InputError(
                f"line {number}: this looks like a row, but the header is below, on line {header.line}"
            )
    return header


def _name(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell).lower()


def _primed(cell: str) -> str:
    """s′ is not s, but 's' in quotes is."""
    return _name(re.sub(r"^([^'’′]+)['’′]$", r"\1prime", cell))


MEANINGS = {
    _primed(word): name for name, words in (COLUMNS | {"done": DONE}).items() for word in words.split()
}


def _plain_name(cell: str) -> str:
    return MEANINGS.get(_primed(cell), _name(cell))


def _own_name(cell: str) -> str:
    return "done" if _plain_name(cell) == "done" else _name(cell)


def _best(lines: list[str], naming: Callable[[str], str]) -> Header:
    """The first line, and the separator, that give the most of the five columns."""
    best, fewest = Header(0, "", [], naming), len(COLUMNS)
    for number, text in enumerate(lines, 1):
        for separator in SEPARATORS if fewest else "":
            header = Header(number, separator, split(text, separator), naming)
            if (missing := len(header.missing)) < fewest:
                best, fewest = header, missing
    return best


def _require_each_once(header: Header) -> None:
    names, where = header.names, f"line {header.line}: the header has"
    for name in header.known:
        if len(cells := [cell for cell, its in zip(header.cells, names, strict=True) if its == name]) > 1:
            raise InputError(f"{where} the column {name} twice, as {cells[0]!r} and as {cells[1]!r}")
    if header.missing:
        wanted = [
            f"{name} ({COLUMNS[name].split()[0]})" if name[:2] == "id" else name for name in header.missing
        ]
        costs = "reward" in header.missing and {"cost", "costs", "c", "loss", "penalty"} & set(names)
        hint = ". A cost is not a reward: change its sign, and name the column reward" if costs else ""
        raise InputError(f"{where} no column {' or '.join(wanted)}{hint}")
