"""Linear MDPs: P_h = φᵀμ_h and r_h = φᵀθ_h. An MDP that has no features is linear in one-hot ones."""

import itertools
import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st

from ...._base.checks import Floats
from ....mdps import Episodic, TabularMDP
from ...strategies import arrays, distributions, linear_mdps, reals
from ...strategies.linear import assembled, rows
from ..jin18.episodes import SHORT, horizon

SLACK = 1e-9  # For rounding, in a hypothesis.
MOST_STATES = 12  # The hypothesis on μ is checked on every set of states.


class Norms(NamedTuple):
    """The largest over the stages, for the shortest θ and μ that give the MDP."""

    rewards: float  # ‖θ‖
    whole: float  # ‖Σ_s μ(s)‖
    parts: float  # ‖Σ_s g(s)μ(s)‖, for g with values in [0, 1]


def features(mdp: TabularMDP) -> Floats:
    """A row for each pair."""
    pairs = mdp.n_states * mdp.n_actions
    return np.eye(pairs) if mdp.features is None else mdp.features.reshape(pairs, -1)


def dimension(mdp: TabularMDP) -> int:
    return mdp.n_states * mdp.n_actions if mdp.features is None else int(mdp.features.shape[-1])


def shortest_weights(mdp: TabularMDP, functions: Floats) -> Floats:
    """For each row, a function of the pairs, the shortest w for which φᵀw is nearest to it."""
    return np.asarray(np.linalg.lstsq(features(mdp), functions.T, rcond=1e-12)[0].T)


def _sets(states: int) -> Floats:
    """A norm is convex, so over g in [0, 1] it is largest at one of these. The last is all ones."""
    return np.array(list(itertools.product((0.0, 1.0), repeat=states)))


@lru_cache(maxsize=64)
def norms(mdp: TabularMDP) -> Norms | None:
    """None unless ‖φ‖ ≤ 1 and the MDP is linear in φ. Past `MOST_STATES`, `parts` is an upper bound."""
    if not (few := mdp.n_states <= MOST_STATES) and mdp.features is None:
        return None  # One-hot features are too many to write out.
    if np.linalg.norm(phi := features(mdp), axis=1).max() > 1 + SLACK:
        return None
    sets = _sets(mdp.n_states) if few else np.vstack([np.eye(mdp.n_states), np.ones(mdp.n_states)])
    stages = []
    for stage in range(horizon(mdp) if mdp.staged else 1):
        matrix, rewards = mdp.at_stage(stage)
        functions = np.vstack([rewards.ravel(), (matrix @ sets.T).T])
        weights = shortest_weights(mdp, functions)
        if np.abs(weights @ phi.T - functions).max() > SLACK:
            return None
        lengths = np.linalg.norm(weights, axis=1)
        parts = lengths[1:].max() if few else np.linalg.norm(np.abs(weights[1:-1]).sum(axis=0))
        stages.append((lengths[0], lengths[-1], parts))
    return Norms(*np.max(stages, axis=0).tolist())


def is_linear(mdp: TabularMDP, *, every_part: bool = True) -> bool:
    """‖θ‖ and ‖Σ g(s)μ(s)‖ are at most √d, for every g with values in [0, 1], or else just for g = 1."""
    found, most = norms(mdp), math.sqrt(dimension(mdp)) + SLACK
    return found is not None and max(found.rewards, found.parts if every_part else found.whole) <= most


def assume_linear(mdp: TabularMDP, *, every_part: bool = True) -> None:
    assume(is_linear(mdp, every_part=every_part))


def mixtures() -> st.SearchStrategy[TabularMDP]:
    return linear_mdps(settings=SHORT)


@st.composite
def signed_mdps(draw: st.DrawFn, most: int = 4, *, every_part: bool = True) -> TabularMDP:
    """The first feature is a constant. Each other has either sign and its own scale, and tilts the rows.

    With `every_part`, the tilts are cut down until ‖Σ g(s)μ(s)‖ ≤ √d for every g with values in [0, 1].
    """
    setting = draw(SHORT)
    states, actions, d = draw(st.integers(1, 3)), draw(st.integers(2, 3)), draw(st.integers(2, most))
    stages = draw(st.sampled_from([1, setting.horizon]))  # That have tables of their own.
    constant = math.sqrt(1 / d + draw(reals(0.0, 0.9)) * (1 - 1 / d))
    scales = 10 ** draw(arrays(d - 1, low=-2.0, high=0.0))
    scales *= math.sqrt(1 - constant**2) / np.linalg.norm(scales)
    varying = scales * draw(arrays(states, actions, d - 1, low=-1.0))
    tables = []
    for _ in range(stages):
        slopes = draw(arrays(d - 1, low=-1.0))
        slopes /= max(np.ptp(varying @ slopes), 1)
        paid = varying @ slopes
        theta = np.append((draw(reals()) * (1 - np.ptp(paid)) - paid.min()) / constant, slopes)
        theta /= max(float(np.linalg.norm(theta)) / math.sqrt(d), 1)

        shares = draw(distributions(d - 1))[:, None]
        up, down = (shares * draw(rows(d - 1, states)) / 2 for _ in range(2))
        centre, tilts = (up + down).sum(axis=0) / constant, (up - down) / scales[:, None]
        if every_part:
            room = np.sqrt(np.maximum(d - (_sets(states) @ centre) ** 2, 0))
            taken = np.linalg.norm(_sets(states) @ tilts.T, axis=1)
            tilts *= np.min(room[taken > SLACK] / taken[taken > SLACK], initial=1)
        tables.append((theta, np.vstack([centre, tilts])))
    phi = np.concatenate([np.full((states, actions, 1), constant), varying], axis=-1)
    return assembled(phi, tables, setting, draw(st.booleans()))


def has_few_features(mdp: TabularMDP) -> bool:
    return mdp.n_states > 1 and horizon(mdp) > 1 and dimension(mdp) < mdp.n_states * mdp.n_actions


FEW = {"several states, H ≥ 2, fewer features than pairs": has_few_features}


def two_kinds() -> TabularMDP:
    """Two states, steps and features. In each state one action pays 1, and mostly leads to the second."""
    phi = np.eye(2)[[[0, 1], [1, 0]]]
    return assembled(phi, [(np.array([0.0, 1.0]), np.array([[0.8, 0.2], [0.2, 0.8]]))], Episodic(2), False)
