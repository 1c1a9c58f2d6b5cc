"""An MDP as an edge list that reads back the same, and whose names stay text in a spreadsheet."""

import csv
from functools import partial
from pathlib import Path
from unicodedata import normalize

import numpy as np
from scipy import sparse

from ...._base.errors import InputError
from ...tabular import TabularMDP
from .headers import COLUMNS
from .labels import cell_of, look_alikes, ordered_ids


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
    composed = partial(normalize, "NFC")
    if twins := look_alikes(mdp.state_ids, composed) or look_alikes(cells, composed):
        raise InputError(f"a CSV file cannot keep two spellings of {twins[0]!r} apart, but an .npz file can")
    # Without this column, the start is the first state in order of id.
    first = mdp.start == 0 and ordered_ids([composed(str(cell)) for cell in states])[1][0] == 0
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
