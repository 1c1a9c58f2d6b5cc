"""Every lemma makes and solves thousands of these."""

import subprocess
import sys

import numpy as np
import pytest
from scipy import sparse

from gammaregret.mdps import AverageReward, Discounted, Episodic, TabularMDP, solve

SETTINGS = [Discounted(0.9), Episodic(3), AverageReward()]
# State 0 chooses between two closed classes, of which one is periodic.
TRANSITIONS = np.eye(4)[[[1, 2], [1, 1], [3, 3], [2, 2]]]
REWARDS = [[0, 0], [0.25, 0], [1, 0], [0, 0]]


def test_a_dense_one_needs_neither_the_parts_of_scipy_nor_numba():
    program = f"""
import sys
from gammaregret.mdps import *
for setting in {SETTINGS}:
    assert solve(TabularMDP({TRANSITIONS.tolist()}, {REWARDS}, setting)).policy.flat[0] == 1
assert not set(["scipy.sparse", "scipy.linalg", "scipy.spatial", "numba"]) & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("setting", SETTINGS, ids=str)
def test_a_sparse_one_has_the_values_of_its_dense_twin(setting):
    dense, thin = (
        solve(TabularMDP(each, REWARDS, setting))
        for each in (TRANSITIONS, sparse.csr_array(TRANSITIONS.reshape(8, 4)))
    )
    assert (thin.q_values.tolist(), thin.policy.tolist()) == (dense.q_values.tolist(), dense.policy.tolist())
