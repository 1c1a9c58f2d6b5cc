"""Chapter 4: the regret of Algorithm 2, on runs long enough that the bound is below T."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from hypothesis import strategies as st
from sympy import Rational, log, pi, sqrt

from ...algorithms import Agent, DoubleQ, Task, rollout, watch
from ...algorithms.compiled import CompiledLearner, jit
from ...algorithms.double_q import updater
from ...mdps import TabularMDP
from ...mdps.families import deterministic
from ..checking import Budget, Comparison, all_of, at_most, claim
from ..checking.bounds import Bound
from ..strategies import discounts, reals, tabular_mdps
from ..symbols import DEFAULTS, A, H, P, S, T, p

LONGEST = 40_000_000  # Steps of a drawn run. Only a user's own MDP can ask for more, and is then not run.

LEADING = 14 * sqrt(S * A * T * log(pi**2 * S * A * T**2 / p)) * H ** Rational(3, 2)
REGRET = Bound(LEADING + (2 * S * A + 4) * H, trivial=T, horizon=T, where=DEFAULTS)

MEAN_REGRET = replace(REGRET, expression=LEADING.subs(p, 1 / T) + (2 * S * A + 5) * H)
SHORTFALL = replace(REGRET, expression=LEADING + (2 * S * A + 3) * H)

ALGORITHM_2 = DoubleQ(P)


def sizes(mdp: TabularMDP) -> dict[str, float]:
    return {"S": mdp.n_states, "A": mdp.n_actions, "gamma": mdp.gamma}


def informative_runs(bound: Bound) -> dict[str, Any]:
    """Random MDPs, each with a length between the bound's horizon and twice that."""

    def lengths(mdp: TabularMDP) -> st.SearchStrategy[int]:
        horizon = bound.informative_from(**sizes(mdp)) or math.inf
        if horizon > LONGEST:
            return st.just(1)
        return reals(1.0, 2.0).map(lambda stretch: min(math.ceil(horizon * stretch), LONGEST))

    # The horizon grows as SAH³, and these sizes keep it to a few million steps.
    mdps = (
        tabular_mdps(1, 10, min_actions=2, gammas=discounts(0.75))
        | tabular_mdps(2, 3, min_states=2, min_actions=2, gammas=discounts(0.6))
        | tabular_mdps(4, 3, min_states=2, min_actions=2, gammas=discounts(0.4))
    )
    return {"mdp": mdps, "steps": lengths}


def regret_within(
    bound: Callable[..., Any], agent: Agent, mdp: TabularMDP, steps: int, rng: np.random.Generator
) -> Comparison:
    return all_of(
        at_most(run.regret, bound(**sizes(mdp), T=run.steps), trivial=run.steps, steps=run.steps)
        for run in watch(agent, mdp, steps, rng, tables=False)
    )


def one_good_arm(actions: int, gamma: float, gap: float) -> dict[str, Any]:
    """The tightest kind of instance known, just past its horizon."""
    mdp = deterministic([[0] * actions], [[1 - gap] * (actions - 1) + [1]], gamma)
    return {"mdp": mdp, "steps": math.ceil(1.25 * (REGRET.informative_from(**sizes(mdp)) or 0))}


@claim(
    "liu/thm-4.2.1",
    source="Liu (2022), Theorem 4.2.1",
    over=informative_runs(REGRET),
    examples=[one_good_arm(4, gamma=0, gap=0.2), one_good_arm(10, gamma=0.9, gap=0.3)],
    budget=Budget(instances=200, trials=200, steps=150_000_000),
    bound=REGRET,
    uses=["liu/eq-4.3", "liu/lem-2.3.1"],
)
def double_q_regret(
    mdp: TabularMDP, steps: int, rng: np.random.Generator, agent: Agent = ALGORITHM_2
) -> Comparison:
    """With probability 1 − p, at every T, Regret(T) ≤ 14√(SAT ln(π²SAT²/p))·H^1.5 + (2SA + 4)H.

    Algorithm 2 runs with the step size of the proof, α_t = (2 − γ)/(1 + t(1 − γ)).
    """
    return regret_within(REGRET, agent, mdp, steps, rng).with_probability(1 - P)


@jit
def _step_size_as_it_reads(t: float, gamma: float) -> float:
    return (2 - gamma) / (1 + t - gamma)


_observe_as_it_reads = updater(_step_size_as_it_reads)


def as_it_reads(task: Task) -> CompiledLearner:
    return replace(ALGORITHM_2(task), update=_observe_as_it_reads)


@claim(
    "liu/thm-4.2.1-literal",
    source="Liu (2022), Theorem 4.2.1 and Algorithm 2",
    expected="refuted",
    over=informative_runs(REGRET),
    examples=[{"mdp": deterministic([[0, 0]], [[0, 1]], gamma=0.7), "steps": 500_000}],
    budget=Budget(instances=200, trials=200, steps=150_000_000),
    bound=REGRET,
)
def double_q_regret_as_it_reads(mdp: TabularMDP, steps: int, rng: np.random.Generator) -> Comparison:
    """The bound of Theorem 4.2.1, with the step size α_t = (2 − γ)/(1 + t − γ) of our copy of Algorithm 2."""
    return regret_within(REGRET, as_it_reads, mdp, steps, rng).with_probability(1 - P)


@claim(
    "liu/thm-4.2.1-mean",
    source="Liu (2022), Theorem 4.2.1",
    over=informative_runs(MEAN_REGRET),
    budget=Budget(instances=100, trials=100, steps=100_000_000),
    bound=MEAN_REGRET,
    uses=["liu/thm-4.2.1"],
)
def mean_regret(mdp: TabularMDP, steps: int, rng: np.random.Generator) -> Comparison:
    """Algorithm 2 with p = 1/T has E[Regret(T)] ≤ 14√(SAT ln(π²SAT³))·H^1.5 + (2SA + 5)H."""
    regret = rollout(DoubleQ(p=1 / steps), mdp, steps, rng).regret
    return at_most(regret, MEAN_REGRET(**sizes(mdp), T=steps), steps).in_expectation(between=(-steps, steps))


@claim(
    "liu/eq-4.3",
    source="Liu (2022), (4.3)",
    over=informative_runs(SHORTFALL),
    budget=Budget(instances=100, trials=100, steps=50_000_000),
    bound=SHORTFALL,
    uses=[
        "liu/lem-4.2.4-i",
        "liu/lem-4.2.4-ii",
        "liu/lem-4.2.2-i-sharp",
        "liu/lem-4.2.2-iii",
        "liu/proof-4.2.1-delta-literal",
        "liu/proof-4.2.1-counts",
        "liu/proof-4.2.1-counts-literal",
    ],
)
def total_shortfall(mdp: TabularMDP, steps: int, rng: np.random.Generator) -> Comparison:
    """With probability 1 − p, at every T, (1 − γ)ΣΔ_t ≤ 14√(SAT ln(π²SAT²/p))·H^1.5 + (2SA + 3)H.

    The left side is largest where nothing is earned after T, and is then Regret(T) + Σ γ^t r_t.
    """

    def stretches() -> Iterator[Comparison]:
        early = np.zeros(1)
        for run in watch(ALGORITHM_2, mdp, steps, rng, tables=False):
            fresh = mdp.gamma ** run.steps[0] > 0
            early = early[-1:] + (np.cumsum(mdp.gamma**run.steps * run.rewards) if fresh else 0)
            yield at_most(
                run.regret + early, SHORTFALL(**sizes(mdp), T=run.steps), run.steps, steps=run.steps
            )

    return all_of(stretches()).with_probability(1 - P)
