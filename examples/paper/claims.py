"""Three statements of main.tex again, as functions."""

import numpy as np
from hypothesis import strategies as st

from gammaregret import at_most, claim
from gammaregret.mdps import solve
from gammaregret.theory.quantities import policy_values
from gammaregret.theory.strategies import tabular_mdps, value_vectors


def greedy_loss(mdp, values):
    return solve(mdp).values - policy_values(mdp, mdp.backup(values).argmax(axis=1))


@claim(label="lem:contraction", over={"mdp": tabular_mdps(), "values": value_vectors})
def lem_contraction(mdp, values):
    """‖TV − V*‖ ≤ γ‖V − V*‖."""
    optimal = solve(mdp).values
    return at_most(abs(mdp.backup(values).max(axis=1) - optimal), mdp.gamma * abs(values - optimal).max())


@claim(label="lem:greedy", over={"mdp": tabular_mdps(), "values": value_vectors})
def lem_greedy(mdp, values):
    """The policy that is greedy for V loses at most γ‖V − V*‖/(1 − γ)."""
    error, horizon = abs(values - solve(mdp).values).max(), 1 / (1 - mdp.gamma)
    return at_most(greedy_loss(mdp, values), mdp.gamma * error * horizon, trivial=horizon)


@claim(label="thm:loss", over={"mdp": tabular_mdps(), "k": st.integers(0, 20)})
def thm_loss(mdp, k):
    """After k backups from 0, the greedy policy loses at most γ^(k+1)/(1 − γ)²."""
    values, horizon = np.zeros(mdp.n_states), 1 / (1 - mdp.gamma)
    for _ in range(k):
        values = mdp.backup(values).max(axis=1)
    return at_most(greedy_loss(mdp, values), mdp.gamma ** (k + 1) * horizon**2, trivial=horizon)
