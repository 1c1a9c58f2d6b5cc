"""Hypothesis strategies for the objects that lemmas speak of.

They build valid instances and filter none. Numbers have six decimals, and everything shrinks towards few
states, self-loops and round numbers.
"""

import math
from functools import cache
from typing import Any

import numpy as np
from hypothesis import strategies as st

from ..mdps import Gaussian, Gram, KernelMDP, Linear, TabularMDP
from ..mdps._inputs import Floats
from ..mdps.kernels import finite_gram

__all__ = [
    "arrays",
    "discounts",
    "distributions",
    "gram_matrices",
    "kernel_mdps",
    "perturbed_mdps",
    "point_sets",
    "policies",
    "reals",
    "ridges",
    "tabular_mdps",
    "value_vectors",
]


@cache
def reals(low: float = 0.0, high: float = 1.0) -> st.SearchStrategy[float]:
    """Unlike `st.floats`, it gives no number so small that it is all rounding."""
    return st.floats(low, high).map(lambda x: min(max(round(x, 6), low), high) + 0.0)


@cache
def magnitudes(low: float, high: float) -> st.SearchStrategy[float]:
    """Positive numbers, spread evenly over the powers of ten."""
    return st.floats(math.log10(low), math.log10(high)).map(
        lambda x: min(max(float(f"{10**x:.3g}"), low), high)
    )


@cache
def lengths(most: int) -> st.SearchStrategy[int]:
    """Whole numbers from 1, most of them far below `most`."""
    return st.floats(0, math.log(most)).map(lambda x: min(round(math.exp(x)), most))


@cache
def arrays(*shape: int, low: float = 0.0, high: float = 1.0) -> st.SearchStrategy[Floats]:
    entries: st.SearchStrategy[Any] = reals(low, high)
    for size in reversed(shape):
        entries = st.tuples(*[entries] * size)
    return entries.map(np.array)


def discounts(most: float = 0.999) -> st.SearchStrategy[float]:
    return reals(0.0, most)


def ridges(low: float = 1e-4, high: float = 1e3) -> st.SearchStrategy[float]:
    """Below the default range, rounding in (K + λI)⁻¹ passes the default tolerance."""
    return magnitudes(low, high)


# Tabular MDPs

_integers = cache(st.integers)  # Drawing is most of the cost of a cheap claim, so strategies are made once.


@cache
@st.composite
def _pairs(draw: st.DrawFn, state: int, n_states: int, branches: int) -> tuple[float, Floats]:
    """A reward and a row. Up to `branches` other states each take a share of what the first one has left."""
    reward = draw(reals())
    first = (state + draw(_integers(0, n_states - 1))) % n_states
    row = np.zeros(n_states)
    row[first] = 1
    start = draw(_integers(0, n_states - 2)) if 0 < branches < n_states - 1 else 0
    for branch in range(branches):
        share = min(round(draw(reals()) * row[first], 6), row[first])
        row[(first + 1 + (start + branch) % (n_states - 1)) % n_states] = share
        row[first] = round(row[first] - share, 6)
    return reward, row


@cache
def _states(state: int, n_states: int, n_actions: int, branches: int) -> st.SearchStrategy[tuple[Any, ...]]:
    """Whether the state is absorbing, which is seldom, and its pairs."""
    return st.tuples(_integers(0, 7).map(lambda n: n == 7), *[_pairs(state, n_states, branches)] * n_actions)


@st.composite
def tabular_mdps(
    draw: st.DrawFn,
    max_states: int = 4,
    max_actions: int = 3,
    *,
    min_states: int = 1,
    min_actions: int = 1,
    gammas: st.SearchStrategy[float] | None = None,
    deterministic: bool = False,
    bernoulli: bool = True,
) -> TabularMDP:
    """Deterministic, sparse or dense dynamics, some states absorbing, and rewards in [0, 1].

    With `deterministic` there is only the first kind. Without `bernoulli`, a step always pays its mean.
    """
    n_states, n_actions = (
        draw(_integers(min_states, max_states)),
        draw(_integers(min_actions, max_actions)),
    )
    gamma = draw(discounts() if gammas is None else gammas)
    branches = 0 if deterministic else min(draw(st.sampled_from([0, 1, max_states])), n_states - 1)
    coins = bernoulli and not deterministic and draw(_integers(0, 3)) == 3
    transitions, rewards = np.zeros((n_states, n_actions, n_states)), np.zeros((n_states, n_actions))
    for state in range(n_states):
        absorbing, *pairs = draw(_states(state, n_states, n_actions, branches))
        rewards[state], transitions[state] = zip(*pairs, strict=True)
        if absorbing:
            transitions[state] = np.eye(n_states)[state]
    return TabularMDP(transitions, rewards, gamma, bernoulli=coins)


def policies(mdp: TabularMDP, stochastic: bool = False) -> st.SearchStrategy[Any]:
    """An action for each state or, if `stochastic`, a distribution over the actions, as [S, A]."""
    choice = distributions(mdp.n_actions) if stochastic else st.integers(0, mdp.n_actions - 1)
    return st.tuples(*[choice] * mdp.n_states).map(np.array)


def value_vectors(mdp: TabularMDP, low: float = 0.0, high: float | None = None) -> st.SearchStrategy[Floats]:
    """A value for each state. `high` is 1/(1 − γ) unless given."""
    span = (1 / (1 - mdp.gamma) if high is None else high) - low
    return arrays(mdp.n_states).map(lambda shares: low + span * shares)


@st.composite
def perturbed_mdps(
    draw: st.DrawFn, mdp: TabularMDP, rewards: float = 0.1, transitions: float = 0.1
) -> TabularMDP:
    """`mdp`, with each reward moved by at most `rewards`, and each row by at most `transitions` in L1.

    A reward in [0, 1] stays there.
    """
    moves = rewards * draw(arrays(*mdp.rewards.shape, low=-1.0))
    shares = min(transitions / 2, 1) * draw(arrays(*mdp.rewards.shape, 1))
    others = np.reshape(draw(st.tuples(*[distributions(mdp.n_states)] * moves.size)), mdp.transitions.shape)
    paid = np.clip(mdp.rewards + moves, np.minimum(mdp.rewards, 0), np.maximum(mdp.rewards, 1))
    return TabularMDP(
        (1 - shares) * mdp.transitions + shares * others, paid, mdp.gamma, bernoulli=mdp.bernoulli
    )


@cache
def distributions(size: int | None = None, max_size: int = 5) -> st.SearchStrategy[Floats]:
    """Probability vectors, of one size if that is given. Some entries may be 0."""
    if size is None:
        return st.integers(1, max_size).flatmap(distributions)
    return arrays(size).map(lambda weights: weights / weights.sum() if weights.any() else np.eye(size)[0])


# Kernels


@st.composite
def point_sets(
    draw: st.DrawFn,
    max_points: int = 6,
    max_dimension: int = 3,
    *,
    min_points: int = 1,
    min_dimension: int = 1,
) -> Floats:
    """Points of the unit ball, as rows."""
    size, dimension = (
        draw(st.integers(min_points, max_points)),
        draw(st.integers(min_dimension, max_dimension)),
    )
    points = draw(arrays(size, dimension, low=-1.0))
    return np.asarray(points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1))


@st.composite
def gram_matrices(draw: st.DrawFn, max_size: int = 6, *, min_size: int = 1) -> Floats:
    """Positive semi-definite arrays with K(x, x) ≤ 1, of any rank, from a linear or a Gaussian kernel."""
    points = draw(point_sets(max_size, max_size, min_points=min_size))
    kernel = Gaussian(draw(magnitudes(0.01, 30))) if draw(st.booleans()) else Linear()
    return kernel(points, points)


@st.composite
def kernel_mdps(
    draw: st.DrawFn,
    max_states: int = 3,
    max_actions: int = 3,
    *,
    min_states: int = 1,
    min_actions: int = 1,
    gammas: st.SearchStrategy[float] | None = None,
    deterministic: bool = False,
) -> KernelMDP:
    """MDPs that meet Liu (2022), §5.2.

    A kernel of full rank makes any MDP exact, and one of low rank seldom does. So the last kind is a linear
    MDP, whose rewards may then be moved a little.
    """
    mdp = draw(
        tabular_mdps(
            max_states,
            max_actions,
            min_states=min_states,
            min_actions=min_actions,
            gammas=gammas,
            deterministic=deterministic,
            bernoulli=False,
        )
    )
    pairs = mdp.rewards.size
    match draw(st.sampled_from(["blend", "gaussian", "any", "thin", "linear"])):
        case "blend":  # Of I with any other matrix, which keeps ρ small.
            share = draw(reals(0.0, 0.9))
            gram = (1 - share) * np.eye(pairs) + share * _normalized(
                draw(gram_matrices(pairs, min_size=pairs))
            )
        case "gaussian":
            gram = finite_gram(Gaussian(draw(magnitudes(0.1, 3))), mdp.n_states, mdp.n_actions).matrix
        case "any":
            gram = _normalized(draw(gram_matrices(pairs, min_size=pairs)))
        case "thin":  # Features that nearly lie on one line, which makes ρ large.
            signs, jitter = draw(arrays(pairs, low=-1.0)), draw(magnitudes(1e-6, 0.1))
            line = np.copysign(0.5, signs) + signs / 2
            gram = (1 - jitter) * np.outer(line, line) + jitter * np.diag(line**2)
        case _:
            return draw(_linear_mdps(mdp))
    return KernelMDP(mdp, Gram(gram))


@st.composite
def _linear_mdps(draw: st.DrawFn, mdp: TabularMDP) -> KernelMDP:
    """P = Φμ and r = Φθ, where μ and θ are the first pairs of `mdp`, and each row of Φ blends two of them."""
    pairs = mdp.rewards.size
    rank = draw(st.integers(1, min(pairs, 4)))
    corners, features = np.eye(rank), np.eye(pairs, rank)
    for pair in range(rank, pairs):
        one, other, share = draw(st.tuples(*[st.integers(0, rank - 1)] * 2, reals(0.0, 0.5)))
        features[pair] = corners[one] + (0 if mdp.deterministic else share) * (corners[other] - corners[one])
    transitions = features @ mdp.transitions.reshape(pairs, -1)[:rank]
    error = draw(st.just(0.0) | magnitudes(1e-4, 0.1))
    rewards = (1 - error) * features @ mdp.rewards.ravel()[:rank] + error * mdp.rewards.ravel()
    linear = TabularMDP(
        transitions.reshape(mdp.transitions.shape), rewards.reshape(mdp.rewards.shape).clip(0, 1), mdp.gamma
    )
    return KernelMDP(linear, Gram(features @ features.T))


def _normalized(gram: Floats) -> Floats:
    """Raise the diagonal to ¼ where it is lower."""
    return np.asarray(gram + np.diag(np.maximum(0.25 - np.diag(gram), 0)))
