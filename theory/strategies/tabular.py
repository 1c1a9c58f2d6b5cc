"""Random tabular MDPs, and the policies, values and neighbours of a given one."""

import math
from functools import cache
from numbers import Real
from typing import Any

import numpy as np
from hypothesis import strategies as st

from ..._base.checks import Floats
from ..._base.errors import InputError
from ...mdps import Discounted, TabularMDP
from ...mdps.settings import Setting
from .scalars import arrays, discounts, distributions, integers, magnitudes, reals
from .settings import Settings, drawn_settings


@cache
def _pairs(state: int, n_states: int, branches: int) -> st.SearchStrategy[tuple[float, list[float]]]:
    """A reward and a row. Up to `branches` other states each take a share of what the first one has left."""
    starts = [integers(0, n_states - 2)] if 0 < branches < n_states - 1 else []

    def pair(drawn: tuple[Any, ...]) -> tuple[float, list[float]]:
        reward, step, *shares = drawn
        first, start = (state + step) % n_states, shares.pop(0) if starts else 0
        row = [0.0] * n_states
        row[first] = 1.0
        for branch, share in enumerate(shares):
            share = min(_six_places(share * row[first]), row[first])
            row[(first + 1 + (start + branch) % (n_states - 1)) % n_states] = share
            row[first] = _six_places(row[first] - share)
        return reward, row

    return st.tuples(reals(), integers(0, n_states - 1), *starts, *[reals()] * branches).map(pair)


def _six_places(number: float) -> float:
    return round(number * 1e6) / 1e6


@cache
def _states(state: int, n_states: int, n_actions: int, branches: int) -> st.SearchStrategy[tuple[Any, ...]]:
    """Whether the state is absorbing, which is seldom, and its pairs."""
    return st.tuples(integers(0, 7).map(lambda n: n == 7), *[_pairs(state, n_states, branches)] * n_actions)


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
    settings: Settings | None = None,
    staged: bool = False,
    rewards: tuple[float, float] = (0, 1),
) -> TabularMDP:
    """Deterministic, sparse or dense dynamics, some states absorbing, and mean rewards in a range.

    With `deterministic` there is only the first kind. Without `bernoulli`, a step always pays its mean,
    and so it does if `rewards` reach outside [0, 1].
    They are discounted unless `settings` are given. With `staged`, an episodic one has tables for each stage.
    """
    if gammas is not None and settings is not None:
        raise InputError("give gammas or settings, not both")
    low, high = _range_of(rewards)
    n_states, n_actions = (
        draw(integers(min_states, max_states)),
        draw(integers(min_actions, max_actions)),
    )
    if settings is None:
        setting: Setting = Discounted(draw(discounts() if gammas is None else gammas))
    else:
        setting = draw(drawn_settings(settings))
    branches = 0 if deterministic else min((0, 1, max_states)[draw(integers(0, 2))], n_states - 1)
    coins = bernoulli and not deterministic and draw(integers(0, 3)) == 3
    stages = setting.horizon if staged and setting.horizon else 1
    shape = (*[stages] * (stages > 1), n_states, n_actions)
    shares, transitions = [], []
    for state in [*range(n_states)] * stages:
        absorbing, *pairs = draw(_states(state, n_states, n_actions, branches))
        shares += [share for share, _ in pairs]
        stay = [float(other == state) for other in range(n_states)] if absorbing else None
        transitions += [stay or row for _, row in pairs]
    return TabularMDP(
        np.array(transitions).reshape(*shape, n_states),
        np.array(shares if (low, high) == (0, 1) else [_along(low, high, x) for x in shares]).reshape(shape),
        setting,
        bernoulli=coins and low >= 0 and high <= 1,
    )


def _range_of(rewards: Any) -> tuple[float, float]:
    pair = (
        isinstance(rewards, tuple | list) and len(rewards) == 2 and all(isinstance(x, Real) for x in rewards)
    )
    if not (pair and -1e100 <= rewards[0] <= rewards[1] <= 1e100):
        raise InputError(f"rewards must be a finite range (low, high), such as (-1, 1), not {rewards!r}")
    return float(rewards[0]), float(rewards[1])


def _along(low: float, high: float, share: float) -> float:
    """With few digits, as the share has."""
    if share in (0, 1) or low == high:
        return high if share else low
    return (
        min(max(round(low + share * (high - low), 6 - math.floor(math.log10(high - low))), low), high) + 0.0
    )


def _reward_range(mdp: TabularMDP) -> tuple[float, float]:
    """The least range that holds its rewards and [0, 1]."""
    return min(float(mdp.rewards.min()), 0.0), max(float(mdp.rewards.max()), 1.0)


def ergodic_mdps(*sizes: int, **options: Any) -> st.SearchStrategy[TabularMDP]:
    """`tabular_mdps`, with the same options, in which every policy mixes.

    With a chance from 0.001 to 1, each move goes to a uniformly random state.
    """

    def mixed(mdp: TabularMDP, share: float) -> TabularMDP:
        rows = (1 - share) * mdp.transitions + share / mdp.n_states
        return TabularMDP(rows, mdp.rewards, mdp.setting, bernoulli=mdp.bernoulli)

    return st.builds(mixed, tabular_mdps(*sizes, **options), magnitudes(1e-3, 1))


def policies(mdp: TabularMDP, stochastic: bool = False) -> st.SearchStrategy[Any]:
    """An action for each state or, if `stochastic`, a distribution over the actions, as [S, A].

    For an episodic MDP it has a first axis of stages.
    """
    choice = distributions(mdp.n_actions) if stochastic else st.integers(0, mdp.n_actions - 1)
    rule = st.tuples(*[choice] * mdp.n_states)
    return (st.tuples(*[rule] * mdp.setting.horizon) if mdp.setting.horizon else rule).map(np.array)


def value_vectors(
    mdp: TabularMDP, low: float | None = None, high: float | None = None
) -> st.SearchStrategy[Floats]:
    """A value for each state, from 0 to 1/(1 − γ), or to the horizon, or to 1 for average reward.

    Rewards outside [0, 1] stretch that range to all that they can earn. With `high`, `low` is 0 unless given.
    """
    steps, (least, most) = mdp.setting.horizon or 1 / (1 - (mdp.gamma or 0)), _reward_range(mdp)
    if low is None:
        low = least * steps if high is None else 0.0
    if high is None:
        high = most * steps
    span = high - low
    # The `map` of a lazy strategy would build all of it again for each MDP.
    return st.SearchStrategy.map(arrays(mdp.n_states), lambda shares: low + span * shares)


@st.composite
def perturbed_mdps(
    draw: st.DrawFn, mdp: TabularMDP, rewards: float = 0.1, transitions: float = 0.1
) -> TabularMDP:
    """`mdp`, with each reward moved by at most `rewards`, and each row by at most `transitions` in L1.

    Rewards in [0, 1] stay there. Others stay in the least range that holds them all and [0, 1].
    """
    moves = rewards * draw(arrays(*mdp.rewards.shape, low=-1.0))
    shares = min(transitions / 2, 1) * draw(arrays(*mdp.transitions.shape[:-1], 1))
    others = np.reshape(draw(st.tuples(*[distributions(mdp.n_states)] * shares.size)), mdp.transitions.shape)
    paid = np.clip(mdp.rewards + moves, *_reward_range(mdp))
    return TabularMDP(
        (1 - shares) * mdp.transitions + shares * others, paid, mdp.setting, bernoulli=mdp.bernoulli
    )
