"""The MDP of a file's statements. A POMDP stands for its underlying MDP, with

r(s, a) = Σ T(a, s, s') O(a, s', o) R(a, s, s', o), summed over next states s' and observations o.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import chain

import numpy as np
from scipy import sparse

from ...._base.checks import Floats, Ints
from ...._base.errors import InputError
from ...settings import Setting
from ...tabular import TabularMDP
from ...transitions import rescaling_notes
from ..edges import UNDERLYING, divisors, mdp_of_edges, start_notes
from ..limits import require_at_most, require_size
from ..text import BadWord, number, probability, quoted
from .syntax import ENTRIES, STARTS, Axis, Statement, axis_of, located, start_of, statements
from .wildcards import ALL, IDENTITY, RESET, WRITTEN_OUT, Table

PLACES = {
    "uniform": "a whole row or matrix of T: or O:",
    "identity": "a whole square matrix of T: or O:",
    "reset": "a whole row or matrix of T:, since it means the probabilities of the start states",
}


@dataclass
class Preamble:
    discount: float | None = None
    costs: bool = False
    states: Axis = field(default_factory=lambda: Axis("state", 0, {}))
    actions: Axis = field(default_factory=lambda: Axis("action", 0, {}))
    observations: Axis = field(default_factory=lambda: Axis("observation", 0, {}))
    start: Floats | None = None


def read_cassandra(content: str, settle: Callable[[float | None], tuple[Setting, list[str]]]) -> TabularMDP:
    """`settle` turns the file's discount, if it has one, into the setting and notes."""
    head, entries = _preamble(statements(content), content)
    setting, notes = settle(head.discount)
    states, actions, observations = head.states, head.actions, head.observations
    axes = {"T": [actions, states, states], "O": [actions, states, observations]}
    axes["R"] = [*axes["T"], observations]
    tables = {keyword: Table(*(axis.size or 1 for axis in axes[keyword])) for keyword in ENTRIES}
    for entry in entries:
        try:
            if entry.keyword not in ENTRIES:
                raise InputError(f"{entry.keyword}: must come before the first T:, O: or R:")
            _enter(entry, tables[entry.keyword], axes[entry.keyword], head)
        except InputError as error:
            raise located(error, entry, content) from None

    start = np.full(states.size, 1 / states.size) if head.start is None else head.start
    rows, successors, probabilities = tables["T"].nonzero(np.arange(states.size), start)
    place = _place("transition", tables["T"], head)
    sums = np.bincount(rows, probabilities, states.size * actions.size).astype(float)
    divisors(sums, place)  # Here a state cannot lack an action.
    cells = rows % actions.size, rows // actions.size, successors
    paid = tables["R"].values[tables["R"].latest(*cells)]
    if observations.size:
        notes.append(UNDERLYING)
        paid = _averaged(paid, cells, tables, head, notes)
    if len(tables["R"].values) == 1:
        notes.append("it has no R: entry, so every reward is 0")
    elif head.costs:
        notes.append("its costs were read as negative rewards, so a value is minus a cost")
    first = int(start.argmax())
    if head.start is not None:
        notes += start_notes(int(np.count_nonzero(start)), states.id(first))
    edges = rows, successors, probabilities, 0 - paid if head.costs else paid
    labels = {"state_ids": states.ids, "action_ids": actions.ids, "start": first}
    return mdp_of_edges((states.size, actions.size), edges, setting, place, notes, **labels)


def _preamble(stream: Iterator[Statement], content: str) -> tuple[Preamble, Iterator[Statement]]:
    head, seen = Preamble(), dict[str, Statement]()
    for statement in stream:
        keyword = "start" if statement.keyword in STARTS else statement.keyword
        word = " ".join(statement.words)
        try:
            if keyword in ENTRIES:
                if not head.states.size or not head.actions.size:
                    raise InputError("states: and actions: must come before the first T:, O: or R:")
                stream = chain([statement], stream)
                if "start" in seen:
                    head.start = start_of(statement := seen["start"], head.states)
                return head, stream
            if seen.setdefault(keyword, statement) is not statement:
                raise InputError(f"{keyword}: was already given on line {seen[keyword].line}")
            if keyword == "discount":
                head.discount = number(word)
                if not 0 <= head.discount <= 1:
                    raise BadWord(word, "is not a discount, which is from 0 to 1")
            elif keyword == "values":
                if word.lower().removesuffix("s") not in ("reward", "cost"):
                    raise BadWord(word, "is neither reward nor cost")
                head.costs = word.lower().startswith("cost")
            elif keyword != "start":
                setattr(head, keyword, axis_of(statement))
                require_size(head.states.size, head.actions.size)
        except InputError as error:
            raise located(error, statement, content) from None
    raise InputError(f"line {statement.line}: no T: entry follows, so the file may be cut short")


def _enter(entry: Statement, table: Table, axes: list[Axis], head: Preamble) -> None:
    line, keyword, fields, words = entry
    if keyword == "O" and not head.observations.size:
        raise InputError("an O: entry needs observations: above it")
    if len(fields) > len(axes):
        raise InputError(f"{keyword}: takes at most {len(axes)} fields, and then a number")
    key = list(map(Axis.place, axes, fields))
    rest, value_of = table.shape[len(key) :], number if keyword == "R" else probability
    if len(words) == 1 and math.prod(rest) == 1 and not words[0].isalpha():
        table.add(key + [ALL] * len(rest), value_of(words[0]), line)
    elif keyword != "R" and rest and words == ["uniform"]:
        table.add(key + [ALL] * len(rest), 1 / rest[-1], line)
    elif keyword != "R" and rest == (head.states.size,) * 2 and words == ["identity"]:
        table.add([*key, ALL, IDENTITY], 1, line)
    elif keyword == "T" and rest and words == ["reset"]:
        if head.start is None and not head.observations.size:
            raise InputError("reset needs start: above it")
        table.add([*key, *[ALL] * (len(rest) - 1), RESET], 1, line)
    elif misplaced := next((word for word in words if word in PLACES), None):
        raise BadWord(misplaced, f"can stand only for {PLACES[misplaced]}")
    else:
        values = np.array(list(map(value_of, words)))
        if len(values) != (size := math.prod(rest)):
            raise InputError(f"this entry needs {size:,} number{'s' * (size > 1)}, and has {len(values):,}")
        table.add_block(key, values.reshape(rest), line)


def _place(kind: str, table: Table, head: Preamble) -> Callable[[int], str]:
    def place(row: int) -> str:
        state, action = divmod(row, head.actions.size)
        pair = f"action {quoted(head.actions.id(action))} and state {quoted(head.states.id(state))}"
        if line := table.last_line(action, state):
            return f"line {line}: the {kind} probabilities of {pair}"
        return f"no line gives the {kind} probabilities of {pair}, which so"

    return place


def _averaged(
    paid: Floats, cells: tuple[Ints, ...], tables: dict[str, Table], head: Preamble, notes: list[str]
) -> Floats:
    """Each edge's reward over its observations. It is `paid` for those that no R: entry names."""
    sight, rewards, n_actions = tables["O"], tables["R"], head.actions.size
    columns = np.union1d(sight.named, rewards.named)
    rows, seen, chances = sight.nonzero(columns, np.zeros(0))
    unnamed = np.where(sight.keys[sight.covers, -1] == ALL, sight.values[sight.covers], 0)
    sums = np.bincount(rows, chances, len(unnamed)) + unnamed * (head.observations.size - len(columns))
    chances = chances / divisors(sums, _place("observation", sight, head))[rows]
    if not len(rewards.named):
        return paid
    notes += [f"among the observations, {note}" for note in rescaling_notes(sums)]
    kept = np.isin(seen, rewards.named)
    shape = len(sums), head.observations.size
    matrix = sparse.csr_array((chances[kept], (rows[kept], seen[kept])), shape)
    arrivals = cells[2] * n_actions + cells[0]
    require_at_most(int(np.diff(matrix.indptr)[arrivals].sum()) - len(rewards.values), WRITTEN_OUT)
    each = matrix[arrivals].tocoo()
    named = rewards.values[rewards.latest(*(axis[each.row] for axis in cells), each.col.astype(np.int64))]
    rest = 1 - np.bincount(each.row, each.data, len(paid))
    rest[np.abs(rest) < 1e-15] = 0  # Rounding must not let through a reward that is never paid.
    return np.asarray(rest * paid + np.bincount(each.row, each.data * named, len(paid)))
