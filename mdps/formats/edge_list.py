"""The CSV edge list: a row for each state, action and next state, with its probability and reward."""

import csv
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from ..._base.checks import Ints, spell
from ..._base.errors import InputError
from ..settings import Setting
from ..tabular import Id, TabularMDP
from ..transitions import ROUNDING, Mask, rescaling_notes
from .choices import NEAR_MISS, divisors, means
from .csv_table import Table, flags, read_table
from .headers import COLUMNS
from .labels import cell_of, id_of, look_alikes, ordered_ids, require_one_spelling
from .limits import require_size
from .numerals import read_numbers
from .words import listed, quoted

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
        lively = np.bincount(
            states, probabilities * ((successors != states) | (rewards != 0)), len(state_ids)
        )
        _require_idle_ends(table, (lively[successors] > 0) & (probabilities > 0))
    # From here on, `pairs` numbers the pairs that have rows, in order of state and then of action.
    keys, pairs = np.unique(states * len(action_ids) + actions, return_inverse=True)
    owners, actions = np.divmod(keys, len(action_ids))
    sums = np.bincount(pairs, probabilities).astype(float)
    if (wrong := np.abs(sums - 1) >= NEAR_MISS - ROUNDING).any():
        row = np.flatnonzero(wrong[pairs])[table.lines[wrong[pairs]].argmin()]
        pair = pairs[row]
        raise InputError(
            f"line {table.lines[row]}: the probabilities of state {quoted(state_ids[owners[pair]])}, "
            f"action {quoted(action_ids[actions[pair]])} sum to {spell(sums[pair])}: they must sum to 1"
            + "".join(f", and {note}" for note in notes if note.startswith(KEPT_APART))
        )
    notes += rescaling_notes(sums)
    probabilities /= divisors(sums)[pairs]

    counts = np.bincount(owners, minlength=len(state_ids))
    shape, firsts = (len(state_ids), int(counts.max())), counts.cumsum() - counts
    copies = (shape[1] - counts[counts > 0]) @ np.bincount(pairs)[firsts[counts > 0]]
    require_size(*shape, edges=len(pairs) + int(copies))
    labels = np.array(action_ids, dtype=object)
    # Unless one state has every action, a column means a different action in each state.
    shared = len(action_ids) == shape[1]
    rows = owners * shape[1] + (actions if shared else np.arange(len(keys)) - firsts[owners])
    if ends := [state_ids[state] for state in np.flatnonzero(counts == 0)]:
        notes.append(f"states with no rows of their own are absorbing and pay 0: {listed(ends)}")
    return TabularMDP(
        sparse.coo_array((probabilities, (rows[pairs], successors)), (shape[0] * shape[1], shape[0])),
        _spread(means(pairs, probabilities, rewards, len(keys)), rows, shape),
        setting,
        bernoulli=_setting(table, "bernoulli", [0, 1]) == 1,
        available=_spread(np.ones(len(rows), bool), rows, shape),
        state_ids=state_ids,
        action_ids=labels if shared else _spread(labels[actions], rows, shape),
        start=_setting(table, "idstatestart", state_ids),
        notes=notes,
    )


def write_edge_list(mdp: TabularMDP, path: Path) -> None:
    edges = sparse.coo_array(mdp.matrix)
    own = mdp.available.ravel()[edges.row]
    pairs, successors, probabilities = edges.row[own], edges.col[own], edges.data[own]
    # A state that no row would name gets an edge of probability 0.
    unnamed = np.setdiff1d(np.flatnonzero(~mdp.available.any(axis=1)), successors)
    pairs = np.append(pairs, np.full(len(unnamed), pairs[-1]))
    successors, probabilities = np.append(successors, unnamed), np.pad(probabilities, (0, len(unnamed)))

    states = np.array([cell_of(label) for label in mdp.state_ids], dtype=object)
    labels = np.array(mdp.extras.get("action_ids", range(mdp.n_actions)), dtype=object)
    actions = np.broadcast_to(labels, mdp.rewards.shape).ravel()[pairs]
    cells = {label: cell_of(label) for label in set(actions)}
    for ids in mdp.state_ids, cells:
        require_one_spelling(ids)
    # Without this column, the start is the first state in order of id.
    first = mdp.start == 0 and (isinstance(mdp.state_ids, range) or _sorts_first(states))
    settings = {} if first else {"idstatestart": states[mdp.start]}
    settings |= {"bernoulli": 1} if mdp.bernoulli else {}
    columns = (
        states[pairs // mdp.n_actions],
        map(cells.get, actions),
        states[successors],
        map(float, probabilities),
        map(float, mdp.rewards.ravel()[pairs]),
        *([value] * len(pairs) for value in settings.values()),
    )
    plain = all(str(cell).isascii() for cell in (*states, *cells.values()))
    # Without the byte-order mark, spreadsheets garble what is not ASCII.
    with path.open("w", encoding="utf-8" if plain else "utf-8-sig", newline="") as file:
        file.write(",".join([*COLUMNS, *settings]) + "\n")
        csv.writer(file, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n").writerows(
            zip(*columns, strict=True)
        )


def _sorts_first(cells: Any) -> bool:
    def refuse(cell: str, cause: str) -> NoReturn:
        raise InputError(f"a CSV cell cannot hold the id {cell!r}, but an .npz file can")

    return bool(ordered_ids([normalize("NFC", str(cell)) for cell in cells], refuse)[1][0] == 0)


def _coded(table: Table, notes: list[str], *names: str) -> tuple[list[Id], Ints]:
    """The ids of these columns together, in order, and each column as places among them."""

    def refuse(cell: str, cause: str) -> NoReturn:
        found = [(pc.index(table.columns[name], cell).as_py(), name) for name in names]
        row, name = min(place for place in found if place[0] >= 0)
        table.refuse_row(name, row, cause)

    cells = pa.concat_arrays([chunk for name in names for chunk in table.columns[name].chunks])
    with suppress(pa.ArrowInvalid):  # Plain integers are the usual case, and need no Python for each id.
        if (integers := cells.cast(pa.int64())).cast(pa.string()).equals(cells):
            coded = integers.dictionary_encode()
            ordered, ranks = np.unique(np.asarray(coded.dictionary), return_inverse=True)
            return ordered.tolist(), ranks[np.asarray(coded.indices)].reshape(len(names), -1)
    coded = cells.dictionary_encode()
    ids, places = ordered_ids(coded.dictionary.to_pylist(), refuse)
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


def _spread(values: Any, rows: Ints, shape: tuple[int, int]) -> Any:
    table = np.zeros(shape, values.dtype)
    table.flat[rows] = values
    return table
