"""The CSV edge list: a row for each state, action and next state, with its probability and reward."""

from collections.abc import Sequence
from contextlib import suppress
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...._base.checks import Ints
from ...._base.errors import InputError
from ...settings import Setting
from ...tabular import Id, TabularMDP
from ...transitions import Mask
from ..edges import mdp_of_edges
from ..limits import require_size
from ..text import BadWord, listed, quoted
from .headers import COLUMNS
from .labels import id_of, look_alikes, ordered_ids
from .numerals import read_numbers
from .table import Table, flags, read_table

KEPT_APART = "names that look alike were kept apart"


def read_edge_list(content: str, setting: Setting, outcome: Id | None) -> TabularMDP:
    """Names that differ only in how Unicode spells an accent are one name."""
    composed = normalize("NFC", content)
    try:
        return _mdp(read_table(composed), setting, outcome)
    except InputError:
        # Version 0.1.0 wrote such names as two, each with probabilities of its own.
        if composed != content and content.startswith(",".join(COLUMNS)):
            with suppress(InputError):
                return _mdp(read_table(content), setting, outcome)
        raise


def _mdp(table: Table, setting: Setting, outcome: Id | None) -> TabularMDP:
    notes = [f"these columns were ignored: {listed(table.ignored)}"] if table.ignored else []
    probabilities, rewards = read_numbers(table, notes)
    chosen = _rows_of_outcome(table, notes, outcome)
    table, probabilities, rewards = table.where(chosen), probabilities[chosen], rewards[chosen]

    state_ids, (states, successors) = _coded(table, notes, "idstatefrom", "idstateto")
    action_ids, (actions,) = _coded(table, notes, "idaction")
    if "done" in table.columns:
        lively = states[(probabilities > 0) & ((successors != states) | (rewards != 0))]
        _require_idle_ends(table, np.isin(successors, lively) & (probabilities > 0))
    # From here on, `pairs` numbers the pairs that have rows, in order of state and then of action.
    keys, pairs = np.unique(states * len(action_ids) + actions, return_inverse=True)
    owners, actions = np.divmod(keys, len(action_ids))
    counts = np.bincount(owners, minlength=len(state_ids))
    require_size(*(shape := (len(state_ids), int(counts.max()))))
    names = np.array(action_ids, dtype=object)
    if len(names) > shape[1]:  # No state has every action, so a column means a different one in each state.
        names, own = np.zeros(shape, object), names[actions]
        actions = np.arange(len(keys)) - (counts.cumsum() - counts)[owners]
        names[owners, actions] = own
    rows = (owners * shape[1] + actions)[pairs]
    if ends := [state_ids[state] for state in np.flatnonzero(counts == 0)]:
        notes.append(f"states with no rows of their own are absorbing and pay 0: {listed(ends)}")

    def place(row: int) -> str:
        state, action = state_ids[row // shape[1]], np.broadcast_to(names, shape).flat[row]
        line = table.lines[rows == row].min()
        twins = "".join(f" ({note})" for note in notes if note.startswith(KEPT_APART))
        return f"line {line}: the probabilities of state {quoted(state)}, action {quoted(action)}{twins}"

    labels = {
        "state_ids": state_ids,
        "action_ids": names,
        "start": _setting(table, "idstatestart", state_ids),
        "bernoulli": _setting(table, "bernoulli", [0, 1]) == 1,
    }
    return mdp_of_edges(shape, (rows, successors, probabilities, rewards), setting, place, notes, **labels)


def _coded(table: Table, notes: list[str], *names: str) -> tuple[list[Id], Ints]:
    """The ids of these columns together, in order, and each column as places among them."""
    cells = pa.concat_arrays([chunk for name in names for chunk in table.columns[name].chunks])
    with suppress(pa.ArrowInvalid):  # Plain integers are the usual case, and need no Python for each id.
        if (integers := cells.cast(pa.int64())).cast(pa.string()).equals(cells):
            coded = integers.dictionary_encode()
            ordered, ranks = np.unique(np.asarray(coded.dictionary), return_inverse=True)
            return ordered.tolist(), ranks[np.asarray(coded.indices)].reshape(len(names), -1)
    coded = cells.dictionary_encode()
    try:
        ids, places = ordered_ids(coded.dictionary.to_pylist())
    except BadWord as error:
        column, row = divmod(pc.index(cells, error.word).as_py(), len(table.lines))
        table.refuse_row(names[column], row, error.cause)
    if len(ids) < len(places):
        twice = ids[np.bincount(places).argmax()]
        titles = " and ".join(table.titles[name] for name in names)
        notes.append(f"spellings of one id in {titles} were merged, as for {quoted(twice)}")
    if twins := look_alikes(ids):
        notes.append(f"{KEPT_APART}: {listed(twins)}")
    return ids, places[np.asarray(coded.indices)].reshape(len(names), -1)


def _rows_of_outcome(table: Table, notes: list[str], outcome: Id | None) -> Mask:
    if "idoutcome" not in table.columns:
        if outcome is not None:
            raise InputError(f"there is no outcome {outcome}, since there is no column idoutcome")
        return np.ones(len(table.lines), bool)
    ids, (places,) = _coded(table, notes, "idoutcome")
    if outcome is None and len(ids) > 1:
        raise InputError(
            f"line {table.lines[(places != places[0]).argmax()]}: each of the outcomes {listed(ids)} is an "
            "MDP of its own: choose one with --outcome, or outcome= in Python"
        )
    wanted = ids[0] if outcome is None else id_of(normalize("NFC", str(outcome)))
    if wanted not in ids:
        raise InputError(f"there is no outcome {outcome}: choose from {listed(ids)}")
    return np.asarray(places == ids.index(wanted))


def _require_idle_ends(table: Table, goes_on: Mask) -> None:
    """The column may speak of the state or of the next one, so it must change nothing."""
    cells = pc.utf8_lower(table.columns["done"])
    ended = ~flags(pc.match_substring_regex(cells, "^(0([.,]0+)?|false|f|no|n|)$"))
    table.refuse(
        "done",
        ended & goes_on,
        "the episode ends, yet the next state has moves or rewards: lead this row to a state "
        "with no rows of its own, or remove the column",
    )


def _setting(table: Table, name: str, choices: Sequence[Id]) -> int:
    """The place among `choices` of a column's only value, or 0 without the column."""
    if name not in table.columns:
        return 0
    cells = table.columns[name]
    table.refuse(name, flags(pc.not_equal(cells, cells[0])), "it must be the same in every row")
    if (value := id_of(cells[0].as_py())) not in choices:
        table.refuse_row(name, 0, f"it must be one of {listed(choices)}")
    return choices.index(value)
