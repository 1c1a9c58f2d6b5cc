"""Lemma 1: given what has been seen, the sampled MDP is distributed as the true one is."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st

from ...._base.checks import Floats
from ....algorithms import PSRL, watch
from ....mdps import solve
from ...statements import Budget, Comparison, claim, equal
from .prior import drawn_mdp


class Model(NamedTuple):
    """What an MDP says of its own value, and of the last step that was seen. All lie in [0, 1]."""

    value: float  # V*_1(s_1)/H
    move: float  # The probability of that step's next state,
    reward: float  # and of its reward.


FUNCTIONS: dict[str, Callable[[Model], float]] = {
    "optimal value": lambda model: model.value,
    "chance of the last move": lambda model: model.move,
    "chance of the last reward": lambda model: model.reward,
    "the last move was likely": lambda model: float(model.move > 0.75),
}


@claim(
    "osband13/lem-1",
    source="Osband et al. (2013), Lemma 1",
    seen="recalled",
    over={
        "g": st.sampled_from(list(FUNCTIONS)),
        "S": st.integers(2, 3),
        "A": st.integers(1, 3),
        "H": st.integers(1, 3),
        "prior": st.sampled_from([1.0, 0.2, 5.0]),
        "k": st.integers(2, 4) | st.integers(2, 50),
    },
    examples=[{"g": g, "S": 2, "A": 2, "H": 2, "prior": 1.0, "k": 2} for g in FUNCTIONS],
    budget=Budget(instances=60, trials=2000),
    note="It tries four functions g. Their means are sampled, so they always differ a little, and a small "
    "bias would not show.",
)
def posterior_sampling(
    g: str, S: int, A: int, H: int, prior: float, k: int, rng: np.random.Generator
) -> Comparison:
    """If the true MDP is drawn from the prior of `PSRL`, then E g(sample k) = E g(true MDP).

    Sample k is the MDP that the agent draws for episode k. The bounded function g may depend on all that
    happened before that episode. With g = V*_1(s_1), the agent expects on average just what the best policy
    earns, which takes the place of optimism. An agent that never learned would pass with that g, so the
    others ask how likely an MDP makes the last step that was seen.
    """
    mdp = drawn_mdp(S, A, H, prior, rng)
    *_, run = watch(PSRL(prior), mdp, (k - 1) * H, rng)
    sample, pair = run.after[-1], (run.states[-1], run.actions[-1])

    def of(transitions: Floats, rewards: Floats, values: Floats) -> float:
        paid = rewards[pair] if run.rewards[-1] else 1 - rewards[pair]
        return FUNCTIONS[g](Model(values[0, 0] / H, transitions[pair][run.next_states[-1]], paid))

    sampled = of(sample["transitions"], sample["rewards"], sample["values"])
    return equal(sampled - of(mdp.transitions, mdp.rewards, solve(mdp).values), 0).in_expectation((-1, 1))
