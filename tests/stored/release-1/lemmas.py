"""False claims of a user. Commit 3da005d wrote the witnesses in this folder."""

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

from gammaregret import at_most, claim, equal
from gammaregret.mdps import solve
from gammaregret.theory.strategies import distributions, kernel_mdps, policies, tabular_mdps, value_vectors


@claim("V ≤ 1", over={"mdp": tabular_mdps(min_states=2), "values": value_vectors, "policy": policies})
def values_are_small(mdp, values, policy):
    return at_most(solve(mdp).values, 1)


@claim(over={"world": kernel_mdps()})
def one_dimension(world):
    return at_most(np.linalg.matrix_rank(world.gram.matrix), 1)


@claim(
    over={"p": distributions(), "q": st.fractions(0, 1), "names": st.dictionaries(st.text(), st.booleans())}
)
def mixed(p, q, names):
    return at_most(len(p) * q * len(names), 1)


@claim(over={"x": hnp.arrays(np.float32, 3, elements=st.floats(0, 1, width=32))})
def single_precision(x):
    return equal(x.sum(), x.max())


@claim(over={"x": st.floats(0, 1)})
def often(x, rng):
    return at_most(rng.random(), 1 - x / 2).with_probability(0.9)
