"""Named MDPs, with rewards in [0, 1]. Each takes `gamma` or a `setting`, and numbers that have defaults."""

from collections.abc import Callable
from typing import Any

import numpy as np
import scipy  # It loads its parts, which are slow to import, on first use.
from numpy.typing import ArrayLike

from .._base.checks import Floats, Ints, finite_array, non_negative, rate, refuse_entries, whole, within
from .._base.errors import InputError
from .settings import Discounted, Setting, require_setting, setting_of
from .tabular import TabularMDP

LEFT, RIGHT = 0, 1  # The actions where the states lie in a row.


def deterministic(successors: ArrayLike, rewards: ArrayLike, gamma: float | Setting) -> TabularMDP:
    """The MDP in which action a leads from state s to `successors[s][a]`."""
    table = finite_array("successors", successors)
    if table.ndim != 2:
        raise InputError(f"successors must have shape [S, A], not {list(table.shape)}")
    states = np.arange(len(table))
    refuse_entries("successors", table, ~np.isin(table, states), f"the states are 0 to {len(table) - 1}")
    return TabularMDP(table[..., None] == states, rewards, gamma)


def garnet(
    gamma: float | None = None,
    states: int = 10,
    actions: int = 4,
    branching: int = 2,
    seed: int = 0,
    *,
    setting: Setting | None = None,
) -> TabularMDP:
    """Each pair leads to `branching` states. They, their probabilities and the reward are drawn uniformly."""
    shape = whole("states", states), whole("actions", actions)
    if whole("branching", branching) > states:
        raise InputError(f"branching must be at most the {states} states, not {branching}")
    rng = np.random.default_rng(whole("seed", seed, least=0))
    successors = np.empty((*shape, branching), np.int64)
    for taken, top in enumerate(range(states - branching, states)):  # Floyd's sampling without replacement
        drawn = rng.integers(top + 1, size=shape)
        successors[..., taken] = np.where((successors[..., :taken] == drawn[..., None]).any(-1), top, drawn)
    probabilities = rng.dirichlet(np.ones(branching), shape)
    return _sparse(successors, probabilities, rng.random(shape), setting_of(gamma, setting))


def chain(gamma: float | None = None, states: int = 6, *, setting: Setting | None = None) -> TabularMDP:
    """A row of states. Going left pays ¼ at the left end, and going right pays 1 at the right end."""
    rewards = np.zeros((whole("states", states, least=2), 2))
    rewards[0, LEFT], rewards[-1, RIGHT] = 0.25, 1
    return _row(rewards, setting_of(gamma, setting))


def riverswim(gamma: float | None = None, states: int = 6, *, setting: Setting | None = None) -> TabularMDP:
    """A chain with a current. Swimming left always works, and pays 0.005 at the left end.

    Swimming right pays 1 at the right end. It goes left, stays or goes right with probabilities 0.05, 0.6
    and 0.35. At either end it goes left with 0.4 and right with 0.6, as far as there is room.
    """
    rewards = np.zeros((whole("states", states, least=2), 2))
    rewards[0, LEFT], rewards[-1, RIGHT] = 0.005, 1
    probabilities = np.tile([[1, 0, 0], [0.05, 0.6, 0.35]], (states, 1, 1))
    probabilities[[0, -1], RIGHT] = 0.4, 0, 0.6
    return _sparse(_moves(states, [[-1, 0, 1]] * 2), probabilities, rewards, setting_of(gamma, setting))


def bandit(
    gamma: float | None = None,
    actions: int = 2,
    mean: float = 0.5,
    gap: float = 0.1,
    *,
    bernoulli: bool = True,
    setting: Setting | None = None,
) -> TabularMDP:
    """One state. Every arm pays 1 with probability `mean`, but the last, which is better by `gap`.

    Without `bernoulli`, an arm pays its mean every time.
    """
    rewards = np.full((1, whole("actions", actions)), within("mean", mean, 0, 1))
    rewards[0, -1] = within("mean + gap", mean + non_negative("gap", gap), 0, 1)
    return TabularMDP(np.ones((1, actions, 1)), rewards, gamma, setting=setting, bernoulli=bernoulli)


def crossing(
    gamma: float | None = None,
    middle: int = 3,
    stay: float = 1,
    leave: float = 0,
    rich: float = 3,
    *,
    setting: Setting | None = None,
) -> TabularMDP:
    """Liu (2022), Figure 1.1, with one state for each side and N = `middle` states between them.

    In the figure's units, the first state pays `stay` for going left and `leave` for going right, a middle
    state pays −1 and the last pays `rich`. An agent needs rewards in [0, 1], so the MDP pays (r + 1)/5.
    """
    rewards = np.full((whole("middle", middle) + 2, 2), -1.0)
    rewards[0] = within("stay", stay, 0, 1), within("leave", leave, 0, 1)
    rewards[-1] = within("rich", rich, 3, 4)
    return _row((rewards + 1) / 5, setting_of(gamma, setting))


def two_state(
    gamma: float | None = None,
    epsilon: float = 0.05,
    actions: int = 2,
    best: int = 0,
    *,
    setting: Setting | None = None,
) -> TabularMDP:
    """Liu (2022), Figure 3.1. Only state 1 pays, and action `best` (a*) gets there more often, by ε."""
    require_setting("two_state, unlike jaksch,", Discounted, setting := setting_of(gamma, setting))
    if (gamma := float(setting.gamma or 0)) < non_negative("epsilon", epsilon):
        raise InputError(f"epsilon must be in [0, gamma], or 1 − γ + ε is no probability, not {epsilon!r}")
    return TabularMDP(*two_state_tables(gamma, epsilon, actions, _best(best, actions)), gamma)


def two_state_tables(gamma: Any, epsilon: Any, actions: int, best: int) -> tuple[list[Any], list[Any]]:
    """The transitions and rewards of `two_state`, for numbers or for symbols."""
    from_0 = [[gamma, 1 - gamma]] * actions
    from_0[best] = [gamma - epsilon, 1 - gamma + epsilon]
    from_1 = [[1 - gamma, gamma]] * actions
    return [from_0, from_1], [[0] * actions, [1] * actions]


def jaksch(
    gamma: float | None = None,
    delta: float = 0.1,
    epsilon: float = 0.05,
    actions: int = 2,
    best: int = 1,
    *,
    setting: Setting | None = None,
) -> TabularMDP:
    """The two states of the lower bound of Jaksch et al. (2010). Only state 1 pays.

    Every action changes the state with probability δ, but `best`, which leaves state 0 with δ + ε.
    The diameter is 1/δ, and the best gain is (δ + ε)/(2δ + ε).
    """
    within("delta + epsilon", rate("delta", delta) + non_negative("epsilon", epsilon), 0, 1)
    tables = two_state_tables(1 - delta, min(epsilon, 1 - delta), actions, _best(best, actions))
    return TabularMDP(*tables, gamma, setting=setting)


def combination_lock(
    gamma: float | None = None,
    states: int = 4,
    actions: int = 2,
    seed: int = 0,
    *,
    setting: Setting | None = None,
) -> TabularMDP:
    """In each state one action leads on, and the others back to the start. In the last, it stays and pays 1.

    So an episode of `states` steps pays only if every action is right, which random play gets once in A^S.
    """
    shape = whole("states", states), whole("actions", actions)
    key = np.random.default_rng(whole("seed", seed, least=0)).integers(actions, size=states)
    key[0] = actions - 1  # Ties go to action 0, and must not open the lock.
    successors, rewards = np.zeros((*shape, 1), np.int64), np.zeros(shape)
    successors[np.arange(states), key], rewards[-1, key[-1]] = _moves(states, [[1]])[:, 0], 1
    return _sparse(successors, np.ones(successors.shape), rewards, setting_of(gamma, setting))


def linear_mdp(
    gamma: float | None = None,
    states: int = 10,
    actions: int = 3,
    dimension: int = 3,
    seed: int = 0,
    *,
    bernoulli: bool = False,
    setting: Setting | None = None,
) -> TabularMDP:
    """P = φᵀμ and r = φᵀθ, as in Jin et al. (2020), with φ as its `features`. One state makes a bandit.

    Each φ(s, a) is a random mixture of d kinds of pair, and each kind has a random row and a reward.
    """
    shape, d = (whole("states", states), whole("actions", actions)), whole("dimension", dimension)
    rng = np.random.default_rng(whole("seed", seed, least=0))
    features, rows = rng.dirichlet(np.full(d, 1 / d), shape), rng.dirichlet(np.full(states, 0.5), d)
    rewards = (features @ rng.permutation(np.linspace(1, 0, d))).clip(0, 1)
    return TabularMDP(
        features @ rows, rewards, gamma, setting=setting, bernoulli=bernoulli, features=features
    )


FAMILIES: dict[str, Callable[..., TabularMDP]] = {
    family.__name__: family
    for family in (
        garnet,
        chain,
        riverswim,
        bandit,
        crossing,
        two_state,
        jaksch,
        combination_lock,
        linear_mdp,
    )
}


def _best(best: int, actions: int) -> int:
    if whole("best", best, least=0) >= whole("actions", actions):
        raise InputError(f"best must be one of the {actions} actions, not {best}")
    return best


def _row(rewards: Floats, setting: Setting) -> TabularMDP:
    successors = _moves(len(rewards), [[-1], [1]])
    return _sparse(successors, np.ones(successors.shape), rewards, setting)


def _moves(states: int, offsets: list[list[int]]) -> Ints:
    """Where each action's offsets lead from each state of a row. They stop at its ends."""
    return np.clip(np.add.outer(np.arange(states), offsets), 0, states - 1)


def _sparse(successors: Ints, probabilities: Floats, rewards: Floats, setting: Setting) -> TabularMDP:
    """From the outcomes of each pair, as [S, A, outcomes]."""
    starts = np.arange(0, successors.size + 1, successors.shape[-1])
    matrix = scipy.sparse.csr_array(
        (probabilities.ravel(), successors.ravel(), starts), (rewards.size, len(rewards))
    )
    return TabularMDP(matrix, rewards, setting)
