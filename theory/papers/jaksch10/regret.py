"""The regret of UCRL2, on runs so long that a poor policy would break the bound."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st
from sympy import log, sqrt

from ...._base.checks import Floats, Ints
from ....algorithms import UCRL2, watch
from ....algorithms.running.traits import communicating
from ....mdps import AverageReward, TabularMDP
from ...quantities import worst_regret
from ...statements import Bound, Budget, Comparison, all_of, at_most, claim
from ...strategies import regret_horizons, regret_mdps, regret_regimes
from ..symbols import USUAL, A, D, P, S, T, delta
from .instances import connected, diameter_of

REGRET = Bound(
    34 * D * S * sqrt(A * T * log(T / delta)),
    trivial=T,
    horizon=T,
    where=USUAL,
    hypotheses={
        "scale = 1": lambda mdp, agent: agent.scale == 1,
        "two states or more": lambda mdp, agent: mdp.n_states > 1,
        "a finite diameter": lambda mdp, agent: communicating(mdp),
    },
)
AGENT = UCRL2(delta=P)

# Staying in the second state pays well, and leaving it pays a little more, once.
TEMPTING = TabularMDP(np.eye(2)[[[0, 1], [1, 0]]], [[0.05, 0], [0.95, 1]], setting=AverageReward())


def bound_at(mdp: TabularMDP, times: Ints | int) -> Floats:
    return REGRET(S=mdp.n_states, A=mdp.n_actions, D=diameter_of(mdp), T=times, delta=P)


def most(mdp: TabularMDP, steps: int) -> float:
    return float(bound_at(mdp, steps))


@claim(
    "jaksch10/thm-2",
    source="Jaksch, Ortner and Auer (2010), Theorem 2",
    seen="read at second hand",
    over={
        "mdp": st.one_of([regret_mdps(n, n, settings=AverageReward) for n in (2, 3)]).filter(connected),
        "steps": partial(regret_horizons, bound=most, longest=30_000_000),
    },
    bound=REGRET,
    regimes=regret_regimes(most, AverageReward) | {"three states or more": lambda mdp: mdp.n_states >= 3},
    examples=[{"mdp": TEMPTING, "steps": 400_000}],
    budget=Budget(instances=300, trials=200, steps=250_000_000),
    uses=[
        "jaksch10/lem-17",
        "jaksch10/eq-11",
        "jaksch10/prop-18",
        "jaksch10/lem-19",
        "toolbox/azuma",
    ],
    note="Out of reach: on RiverSwim, with six states and D = 14.7, the bound is above T until T = 4.1·10⁸.",
)
def ucrl2_regret(mdp: TabularMDP, steps: int, rng: np.random.Generator) -> Comparison:
    """With probability 1 − δ, at every T > 1, UCRL2's regret Tρ* − Σr_t is at most 34DS√(AT ln(T/δ)).

    The MDP has S ≥ 2 states, A actions and rewards r_t in [0, 1], and ρ* is the best long-run reward a step.
    Its diameter D, the longest of the least expected times from one state to another, must be finite.
    """
    assume(0 < diameter_of(mdp) < np.inf)
    worst = worst_regret(mdp, steps) / steps

    def stretches() -> Iterator[Comparison]:
        """The bound grows. So where a stretch stays below its first bound, its peak and its end suffice."""
        for run in watch(AGENT, mdp, steps, rng, tables=False):
            peak = int(run.regret.argmax())
            safe = run.regret[peak] <= most(mdp, run.steps[0])
            kept = [peak, -1] if safe else run.steps > 1
            times = run.steps[kept]
            yield at_most(run.regret[kept], bound_at(mdp, times), trivial=worst * times, steps=times)

    return all_of(stretches()).with_probability(1 - P)
