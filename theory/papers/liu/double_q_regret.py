"""Chapter 4: the regret of Algorithm 2, on runs so long that a poor policy would break the bound.

The constant 14 of U = H^1.5 √(SAT ln(π²SAT²/p)) is reached so. Let the bonuses in Lemma 4.2.3 sum to at most
κβ_n, and the noise to νβ_n, with ν ≤ 1. Sum that lemma over the steps. Each φ_h ≥ 0 has weight 1 on the left
and at most γ(2 − γ) on the right, so Σ gap_h ≤ 2SAH + (κ + ν)Σβ_{n_h}, and Σβ_{n_h} ≤ 4√2·U by the counts. By
`liu/regret-gaps`, Regret(T) ≤ 4√2(κ + ν)U + ξ_T + (2SA + 1)H, with the martingale ξ_T of Lemma 4.2.4 (ii).
The two tables take 2p/3, and each T takes 2p/(π²T²), so ξ_T ≤ ν√(2/(SAH))·U. The thesis has κ = 2 and ν = 1.
Its induction with √(t(t + 1)) ≤ t + ½ gives κ = 2(2 − γ)/(3 − γ), and r + γV*(s′) in [0, H] gives ν = ½.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from hypothesis import strategies as st
from sympy import Rational, log, pi, sqrt

from ...._base.checks import Floats, Ints
from ....algorithms import Agent, DoubleQ, Task, rollout, watch
from ....algorithms.running.compiled import CompiledLearner, jit
from ....algorithms.tabular.double_q import Tables, updater
from ....mdps import TabularMDP
from ....mdps.families import deterministic
from ...quantities import worst_regret
from ...statements import Budget, Comparison, all_of, at_most, claim
from ...statements.bounds import Bound
from ...strategies import regret_horizons, regret_mdps, regret_regimes
from ...strategies.horizons import RegretBound, myopic, needs
from ...strategies.planning import trap
from ...strategies.regimes import MYOPIC, NOISE, SEVERAL
from ..symbols import DEFAULTS, A, H, P, S, T, p

LEADING = 14 * sqrt(S * A * T * log(pi**2 * S * A * T**2 / p)) * H ** Rational(3, 2)
REGRET = Bound(LEADING + (2 * S * A + 4) * H, trivial=T, horizon=T, where=DEFAULTS, hypotheses={})

MEAN_REGRET = replace(REGRET, expression=LEADING.subs(p, 1 / T) + (2 * S * A + 5) * H)
SHORTFALL = replace(REGRET, expression=LEADING + (2 * S * A + 3) * H)

ALGORITHM_2 = DoubleQ(P)


def sizes(mdp: TabularMDP) -> dict[str, float]:
    return {"S": mdp.n_states, "A": mdp.n_actions, "gamma": mdp.gamma}


def on_an_mdp(bound: Bound) -> RegretBound:
    return lambda mdp, steps: float(bound(**sizes(mdp), T=steps))


def runs_that_bite(bound: Bound, *regimes: str) -> dict[str, Any]:
    """What `claim` needs to try this bound, in the named regimes or in all."""
    most = on_an_mdp(bound)
    far = needs(most, trap(0.99), myopic)
    return {
        "over": {
            "mdp": st.one_of(regret_mdps(), regret_mdps(1, 10), regret_mdps(3, 3)),
            "steps": partial(regret_horizons, bound=most),
        },
        "regimes": {
            name: test for name, test in regret_regimes(most).items() if name in regimes or not regimes
        },
        "bound": bound,
        "note": f"Out of reach: at γ = 0.99, myopic play on two states fails {far}.",
    }


def at_every_step(
    bound: Bound, mdp: TabularMDP, steps: int, curve: Iterable[tuple[Ints, Floats]]
) -> Comparison:
    """The bound grows with T. So of a stretch below an earlier bound, only the peak and the end count."""
    worst = worst_regret(mdp, steps) / steps

    def stretches() -> Iterator[Comparison]:
        peaks, least = [], 0.0
        for times, values in curve:
            peak = values.argmax()
            if values[peak] <= least:
                peaks += [(times[peak], values[peak]), (times[-1], values[-1])]
            else:
                bounds = bound(**sizes(mdp), T=times)
                least = bounds[-1]
                yield at_most(values, bounds, trivial=worst * times, steps=times)
        at, highs = np.reshape(peaks, (-1, 2)).T
        yield at_most(highs, bound(**sizes(mdp), T=at), trivial=worst * at, steps=at)

    return all_of(stretches()).with_probability(1 - P)


def regret_within(agent: Agent, mdp: TabularMDP, steps: int, rng: np.random.Generator) -> Comparison:
    curve = ((run.steps, run.regret) for run in watch(agent, mdp, steps, rng, tables=False))
    return at_every_step(REGRET, mdp, steps, curve)


@claim(
    "liu/thm-4.2.1",
    source="Liu (2022), Theorem 4.2.1",
    **runs_that_bite(REGRET),
    examples=[{"mdp": trap(0.5), "steps": 2_000_000}],
    budget=Budget(instances=600, trials=400, steps=600_000_000),
    uses=["liu/eq-4.3", "liu/lem-2.3.1"],
)
def double_q_regret(
    mdp: TabularMDP, steps: int, rng: np.random.Generator, agent: Agent = ALGORITHM_2
) -> Comparison:
    """With probability 1 − p, at every T, Regret(T) ≤ 14√(SAT ln(π²SAT²/p))·H^1.5 + (2SA + 4)H.

    Algorithm 2 runs with the step size of the proof, α_t = (2 − γ)/(1 + t(1 − γ)).
    """
    return regret_within(agent, mdp, steps, rng)


@jit
def _step_size_as_it_reads(t: float, gamma: float) -> float:
    return (2 - gamma) / (1 + t - gamma)


_observe_as_it_reads = updater(_step_size_as_it_reads)


def as_it_reads(task: Task) -> CompiledLearner[Tables]:
    return replace(ALGORITHM_2(task), update=_observe_as_it_reads)


@claim(
    "liu/thm-4.2.1-literal",
    source="Liu (2022), Theorem 4.2.1 and Algorithm 2",
    expected="refuted",
    **runs_that_bite(REGRET, SEVERAL, NOISE, MYOPIC),
    examples=[{"mdp": deterministic([[0, 0]], [[0, 1]], gamma=0.7), "steps": 500_000}],
    budget=Budget(instances=200, trials=200, steps=150_000_000),
)
def double_q_regret_as_it_reads(mdp: TabularMDP, steps: int, rng: np.random.Generator) -> Comparison:
    """The bound of Theorem 4.2.1, with the step size α_t = (2 − γ)/(1 + t − γ) of our copy of Algorithm 2."""
    return regret_within(as_it_reads, mdp, steps, rng)


@claim(
    "liu/thm-4.2.1-mean",
    source="Liu (2022), Theorem 4.2.1",
    **runs_that_bite(MEAN_REGRET, SEVERAL, NOISE, MYOPIC),
    budget=Budget(instances=100, trials=100, steps=50_000_000),
    uses=["liu/thm-4.2.1"],
)
def mean_regret(mdp: TabularMDP, steps: int, rng: np.random.Generator) -> Comparison:
    """Algorithm 2 with p = 1/T has E[Regret(T)] ≤ 14√(SAT ln(π²SAT³))·H^1.5 + (2SA + 5)H."""
    regret = rollout(DoubleQ(p=1 / steps), mdp, steps, rng).regret
    comparison = at_most(regret, MEAN_REGRET(**sizes(mdp), T=steps), trivial=worst_regret(mdp, steps))
    return comparison.in_expectation(between=(-steps, steps))


@claim(
    "liu/eq-4.3",
    source="Liu (2022), (4.3)",
    **runs_that_bite(SHORTFALL, SEVERAL, NOISE, MYOPIC),
    budget=Budget(instances=100, trials=200, steps=60_000_000),
    uses=[
        "liu/lem-4.2.4",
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

    def curve() -> Iterator[tuple[Ints, Floats]]:
        early = np.zeros(1)
        for run in watch(ALGORITHM_2, mdp, steps, rng, tables=False):
            fresh = mdp.gamma ** run.steps[0] > 0
            early = early[-1:] + (np.cumsum(mdp.gamma**run.steps * run.rewards) if fresh else 0)
            yield run.steps, run.regret + early

    return at_every_step(SHORTFALL, mdp, steps, curve())
