"""The time to read a large edge list."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pytest

from gammaregret.mdps import read_mdp


def write_edges(path, edges, untidy):
    """Four actions with two next states each, in random order. `untidy` has names and decimal commas."""
    rng = np.random.default_rng(0)
    rows, chances = rng.permutation(edges), rng.random(edges // 2)
    columns = {
        "idstatefrom": rows // 8,
        "idaction": rows // 2 % 4,
        "idstateto": rng.integers(edges // 8, size=edges),
        "probability": np.abs(rows % 2 - chances[rows // 2]),
        "reward": rng.normal(size=edges),
    }
    for name, column in columns.items() if untidy else ():
        text = pa.array(column).cast(pa.string())
        columns[name] = pc.replace_substring(text, ".", ",") if name[0] != "i" else pc.utf8_lpad(text, 9, "s")
    pyarrow.csv.write_csv(pa.table(columns), path, pyarrow.csv.WriteOptions(delimiter=";" if untidy else ","))


@pytest.mark.parametrize(("edges", "untidy"), [(10**6, False), (10**6, True), (10**7, False)])
def test_reading_an_edge_list(benchmark, figure, tmp_path, edges, untidy):
    benchmark.group = "reading"
    write_edges(path := tmp_path / "edges.csv", edges, untidy)
    mdp = benchmark.pedantic(read_mdp, (path, 0.99), rounds=1)
    path.unlink()
    form = ", names and decimal commas" if untidy else ""
    figure(
        f"Reading {edges:,} edges{form}: seconds", benchmark.stats.stats.min, f"at most {edges // 200_000}"
    )
    assert (mdp.n_states, mdp.n_actions, mdp.notes) == (edges // 8, 4, ())
