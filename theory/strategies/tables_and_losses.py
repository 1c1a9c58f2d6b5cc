"""Tables that go with an MDP, and sequences of losses."""

from functools import cache

import numpy as np
from hypothesis import strategies as st

from ..._base.checks import Floats, rate, whole
from ..._base.errors import InputError
from ...mdps import TabularMDP
from .scalars import arrays, integers, reals

FULL_RANK = 0.05  # A smaller singular value of the drawn features is replaced.


def tables(mdp: TabularMDP, low: float = 0.0, high: float = 1.0) -> st.SearchStrategy[Floats]:
    """[S, A], or [H, S, A] for an episodic MDP: logits, Q-values, bonuses, or other rewards."""
    return arrays(*filter(None, [mdp.setting.horizon]), mdp.n_states, mdp.n_actions, low=low, high=high)


def positive(strategy: st.SearchStrategy[Floats], least: float = 0.01) -> st.SearchStrategy[Floats]:
    """Its distributions or policies, mixed with the uniform one so that no entry is below `least`."""
    rate("least", least)

    def mixed(shares: Floats) -> Floats:
        if shares.dtype.kind != "f":
            raise InputError("positive takes probabilities, as from policies(mdp, stochastic=True)")
        if least * shares.shape[-1] > 1:
            raise InputError(f"{shares.shape[-1]} probabilities cannot all be at least {least}")
        return np.asarray(least + (1 - least * shares.shape[-1]) * shares)

    return st.SearchStrategy.map(strategy, mixed)


def state_features(mdp: TabularMDP) -> st.SearchStrategy[Floats]:
    """Φ, [S, d], with d ≤ S independent columns and each row in the unit ball."""
    return _features(mdp.n_states)


@cache
def _features(states: int) -> st.SearchStrategy[Floats]:
    def independent(phi: Floats) -> Floats:
        left, sizes, right = np.linalg.svd(phi, full_matrices=False)
        if sizes[-1] < FULL_RANK:
            phi = (left * np.where(sizes < FULL_RANK, 1, sizes) @ right).round(6) + 0.0
        return np.asarray(phi / np.maximum(np.linalg.norm(phi, axis=1, keepdims=True), 1))

    return integers(1, states).flatmap(lambda d: arrays(states, d, low=-1.0)).map(independent)


@st.composite
def loss_sequences(draw: st.DrawFn, max_steps: int = 30, max_actions: int = 4) -> Floats:
    """[T, A] in [0, 1], with A ≥ 2: any rows, or a few rows in turn or in blocks. Half have only 0 and 1."""
    steps = draw(integers(1, whole("max_steps", max_steps)))
    actions, times = draw(integers(2, whole("max_actions", max_actions, 2))), np.arange(steps)
    entries = integers(0, 1) if draw(st.booleans()) else reals()
    count = min(steps, (1, 2, 3, 4, 30)[draw(integers(0, 4))])
    rows = np.array([draw(st.tuples(*[entries] * actions)) for _ in range(count)], np.float64)
    return np.asarray(rows[times % count if draw(st.booleans()) else times * count // steps])
