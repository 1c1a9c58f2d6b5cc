"""Extended value iteration, which plans in the best MDP that the radii allow."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from hypothesis import strategies as st

from ...._base.checks import Floats
from ....algorithms import UCRL2, watch
from ....mdps import AverageReward, TabularMDP, solve
from ...quantities import worst_case
from ...statements import Bound, Budget, Comparison, at_most, claim
from ...strategies import reals, tabular_mdps
from ...strategies.regimes import moves_at_random
from ..symbols import D
from .confidence import Counts, Estimates
from .instances import DELTAS, connected, diameter_of, up_to

SPAN = Bound(D)
ITERATES = 30
SEESAW = TabularMDP([[[0, 1]], [[1, 0]]], [[1], [0]], setting=AverageReward())


def best_rewards(seen: Estimates) -> Floats:
    return np.minimum(seen.rewards + seen.reward_radii, 1)


def iterates(seen: Estimates) -> Iterator[Floats]:
    """From u = 0. A pair that was never tried may lead anywhere."""
    u = np.zeros(len(seen.rows))
    for _ in range(ITERATES):
        best_rows = worst_case(seen.rows, -u, np.where(seen.tried, seen.row_radii, 2))
        u = (best_rewards(seen) + best_rows @ u).max(axis=1)
        yield u


def plans(
    agent: UCRL2, mdp: TabularMDP, steps: int, rng: np.random.Generator
) -> Iterator[tuple[int, Estimates, Any]]:
    """The first step, the estimates and the agent's tables of each later episode whose radii hold the MDP."""
    counts = Counts(mdp)
    for run in watch(agent, mdp, steps, rng):
        done = 0
        for last in np.flatnonzero(run.after["episodes"] > run.before["episodes"]).tolist():
            counts.add(run, done, last + 1)
            seen, done = counts.estimates(agent.delta, agent.scale), last + 1
            rewards, rows = seen.errors(mdp)
            if (rewards <= seen.reward_radii).all() and (rows <= seen.row_radii)[seen.tried].all():
                yield int(run.steps[last]) + 1, seen, run.after[last]
        counts.add(run, done)


@claim(
    "jaksch10/eq-11",
    source="Jaksch, Ortner and Auer (2010), (11) and Theorem 7",
    seen="read at second hand",
    over={
        "mdp": tabular_mdps(min_states=2, settings=AverageReward).filter(connected),
        "steps": up_to(4.5),
        "delta": DELTAS,
        "scale": st.just(1.0) | reals(0.02, 1),
    },
    bound=SPAN,
    regimes={
        "the paper's radii": lambda scale: scale == 1,
        "random moves, three states or more": lambda mdp: mdp.n_states >= 3 and moves_at_random(mdp),
    },
    examples=[{"mdp": SEESAW, "steps": 30_000, "delta": 0.05, "scale": 0.1}],
    budget=Budget(instances=240, trials=300, steps=3_000_000),
    note=f"The agent shows each episode's last iterate. The first {ITERATES} are recomputed for a run's "
    "last episode only.",
)
def span_and_gain(
    mdp: TabularMDP, steps: int, delta: float, scale: float, rng: np.random.Generator
) -> Iterator[Comparison]:
    """If the radii hold an MDP of diameter D and best gain ρ*, every iterate u has max u − min u ≤ D.

    Also, when the iteration of step t stops, the next iterate u′ has u′ − u ≥ ρ* − 1/√t in every state.
    An iterate is the most that so many steps can earn in any MDP within the radii whose rewards are at most
    1. The iteration stops once u′ − u varies by less than 1/√t over the states. The gain is the long-run
    reward a step, and D is the longest of the least expected times from one state to another. The width of
    the radii plays no part, so they are also tried at `scale` times UCRL2's.
    """
    if not (found := list(plans(UCRL2(delta, scale), mdp, steps, rng))):
        yield at_most([], [])
        return
    times, estimates, tables = zip(*found, strict=True)
    u, after = np.array([each["values"] for each in tables]), np.array([each["q"] for each in tables])
    # Every state rises by at least this at each iterate, and by at most 1.
    least = np.array([best_rewards(seen).max(axis=1).min() for seen in estimates])
    free, most = np.where(least < 1, np.inf, 0), SPAN(D=diameter_of(mdp))
    yield at_most(np.ptp(u, axis=1), most, trivial=free, steps=times, label="the last iterate")
    spans = np.ptp(list(iterates(estimates[-1])), axis=1)
    yield at_most(spans, most, trivial=(1 - least[-1]) * np.arange(1, ITERATES + 1), label="each iterate")
    gain, rises = np.asarray(solve(mdp).gain).max(), (after.max(axis=2) - u).min(axis=1)
    yield at_most(gain - rises, 1 / np.sqrt(times), trivial=gain - least, steps=times, label="the gain")
