import math
from fractions import Fraction

import numpy as np
import pytest
import sympy

from gammaregret import check
from gammaregret.algorithms import Uniform
from gammaregret.algorithms.tabular.fixed_policies import Constant
from gammaregret.theory.papers.liu import lower_bound
from gammaregret.theory.papers.liu.lower_bound import REGRET, optimal_values, regret_at_least

GAMMA, ACTIONS, STEPS, BEST = 0.7, 2304, 30_720, 1234


def chances_of_state_0(up, down, steps):
    """P(s_t = 0) for t = 1 … T, where state 0 is left with probability `up` and state 1 with `down`."""
    chances = [1]
    while len(chances) < steps:
        chances.append(chances[-1] * (1 - up) + (1 - chances[-1]) * down)
    return chances


def exact_mean_regret(share):
    """Of an agent that plays a* with this probability, from the definition of regret."""
    epsilon = math.sqrt(ACTIONS * (1 - GAMMA) / STEPS) / 24
    in_0 = sum(chances_of_state_0(1 - GAMMA + share * epsilon, 1 - GAMMA, STEPS))
    return (1 - GAMMA) * np.dot(optimal_values(GAMMA, epsilon), [in_0, STEPS - in_0]) - (STEPS - in_0)


def test_the_bound_and_its_horizon():
    assert REGRET(A=ACTIONS, gamma=GAMMA, T=STEPS) == pytest.approx(10 / 3)
    assert REGRET.informative_from(A=1000, gamma=0.75) == math.ceil(2304**2 * 4 / 1000)


@pytest.mark.parametrize(
    ("agent", "share", "mean", "below"),
    [(Uniform(), 1 / ACTIONS, 93.22, False), (Constant(BEST), 1, 0.49, True)],
    ids=["uniform", "told"],
)
def test_only_the_agent_that_is_told_falls_below_the_bound(agent, share, mean, below):
    exact, rng = exact_mean_regret(share), np.random.default_rng(0)
    trials = [regret_at_least(agent, GAMMA, ACTIONS, STEPS, BEST, rng) for _ in range(100)]
    values = [trial.value for trial in trials]
    assert round(exact, 2) == mean
    assert np.mean(values) == pytest.approx(exact, abs=5 * np.std(values) / math.sqrt(len(values)))
    assert {(trial.informative, trial.broken) for trial in trials} == {(True, below)}


def test_every_named_agent_is_always_tried():
    assert [example["agent"] for example in lower_bound.regret_lower_bound.examples] == [
        "double-q",
        "q-learning",
        "hasselt",
        "actor-critic",
        "uniform",
    ]


def test_search_alone_finds_an_action_that_is_played_too_often():
    assert check(lower_bound.plays_of_every_best, stored=False, witnesses=None).verdict == "refuted"


def test_the_witness_against_every_best_holds_in_exact_arithmetic():
    """The agent always plays a*, so N_0* = N_0, and that is least for the largest ε that there can be."""
    witness = lower_bound.plays_of_every_best.examples[0]
    gamma, actions, steps = Fraction(str(witness["gamma"])), witness["actions"], witness["steps"]
    horizon = sympy.Rational(1 / (1 - gamma))
    epsilon = sympy.sqrt(actions / (steps * horizon)) / 24
    bound = (steps + horizon) / (2 * actions) + epsilon * steps / 2 * (
        sympy.sqrt(steps * horizon / actions) + horizon / sympy.sqrt(actions)
    )
    assert (witness["agent"], witness["best"]) == ("always-0", 0)
    assert gamma > Fraction(2, 3)
    assert steps >= actions * horizon >= 30 * horizon
    assert sum(chances_of_state_0((1 - gamma) * Fraction(25, 24), 1 - gamma, steps)) > 45 > 4 > bound
    assert lower_bound.plays_of_every_best(**witness, rng=np.random.default_rng(0)).bound == pytest.approx(
        float(bound)
    )
