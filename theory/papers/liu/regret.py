"""Chapter 2: γ-regret against the shortfalls Δ_t = V*(s_t) − G_t. These hold for any agent.

The run stops at T, and the unseen return G_{T+1} enters linearly, so each claim tries both its ends.
"""

from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from hypothesis import strategies as st

from ...._base.checks import Floats
from ....algorithms import Stretch, watch
from ....mdps import TabularMDP, solve
from ...quantities import bad_luck, returns
from ...statements import Budget, Comparison, at_least, at_most, claim, equal
from ...statements.claims import Strategies
from ...strategies import tabular_mdps
from ...strategies.regimes import RUN_REGIMES


class Script:
    """A learner that plays a list of actions over and over."""

    def __init__(self, actions: Sequence[int]):
        self._actions = cycle(actions)

    def act(self, state: int) -> int:
        return next(self._actions)

    def observe(self, *step: object) -> None:
        pass


def scripts(mdp: TabularMDP) -> st.SearchStrategy[list[int]]:
    return st.lists(st.integers(0, mdp.n_actions - 1), min_size=1, max_size=12)


def play(mdp: TabularMDP, script: Sequence[int], steps: int, rng: np.random.Generator) -> Stretch:
    (run,) = watch(lambda task: Script(script), mdp, steps, rng, tables=False)
    return run


def shortfalls(mdp: TabularMDP, run: Stretch) -> Iterator[tuple[float, Floats]]:
    """G_{T+1} and Δ_1 … Δ_T, for each end of the unseen return."""
    values = solve(mdp).values[run.states]
    for tail in (0, 1 / (1 - mdp.gamma)):
        yield tail, values - returns(run.rewards, mdp.gamma, tail)


RUNS: Strategies = {"mdp": tabular_mdps(), "script": scripts, "steps": st.integers(1, 200)}
BUDGET = Budget(instances=240, trials=300)
ON_ANY_RUN: dict[str, Any] = {"over": RUNS, "regimes": RUN_REGIMES, "budget": BUDGET}


@claim("liu/lem-2.3.1", source="Liu (2022), Lemma 2.3.1", uses=["liu/lem-2.3.1-identity"], **ON_ANY_RUN)
def sandwich(
    mdp: TabularMDP, script: list[int], steps: int, rng: np.random.Generator
) -> Iterator[Comparison]:
    """(1 − γ)ΣΔ_t − H ≤ Regret(T) ≤ (1 − γ)ΣΔ_t + H."""
    run, horizon = play(mdp, script, steps, rng), 1 / (1 - mdp.gamma)
    for _, deltas in shortfalls(mdp, run):
        slack = run.regret[-1] - deltas.sum() / horizon
        yield at_most(slack, horizon, trivial=steps, label="upper side")
        yield at_least(slack, -horizon, trivial=-steps, label="lower side")


@claim("liu/lem-2.3.1-identity", source="Liu (2022), proof of Lemma 2.3.1", **ON_ANY_RUN)
def sandwich_identity(
    mdp: TabularMDP, script: list[int], steps: int, rng: np.random.Generator
) -> Iterator[Comparison]:
    """Regret(T) − (1 − γ)ΣΔ_t = γ(G_{T+1} − G_1). The lemma's own proof drops the tail G_{T+1}."""
    run, gamma = play(mdp, script, steps, rng), mdp.gamma
    for tail, deltas in shortfalls(mdp, run):
        first = returns(run.rewards, gamma, tail)[0]
        yield equal(run.regret[-1] - (1 - gamma) * deltas.sum(), gamma * (tail - first))


@claim(
    "liu/lem-2.3.1-sharp",
    source="Liu (2022), Lemma 2.3.1, sharpened",
    uses=["liu/lem-2.3.1-identity"],
    **ON_ANY_RUN,
)
def sharp_sandwich(
    mdp: TabularMDP, script: list[int], steps: int, rng: np.random.Generator
) -> Iterator[Comparison]:
    """|Regret(T) − (1 − γ)ΣΔ_t| ≤ γ(1 − γ^T)H, and a run that earns nothing until T attains it."""
    gamma = mdp.gamma
    sharp = gamma * (1 - gamma**steps) / (1 - gamma)

    def slack(mdp: TabularMDP) -> float:
        run = play(mdp, script, steps, rng)
        return float(
            max(abs(run.regret[-1] - (1 - gamma) * deltas.sum()) for _, deltas in shortfalls(mdp, run))
        )

    yield at_most(slack(mdp), sharp, trivial=steps)
    barren = TabularMDP([[[1]] * mdp.n_actions], [[0] * mdp.n_actions], gamma)
    yield equal(slack(barren), sharp, trivial=0, label="with no rewards")


@claim("liu/regret-gaps", source="Liu (2022), §2.2, by the Bellman equation", **ON_ANY_RUN)
def regret_by_gaps(mdp: TabularMDP, script: list[int], steps: int, rng: np.random.Generator) -> Comparison:
    """Regret(T) = Σ gap_t + γ(V*(s_{T+1}) − V*(s_1)) + Σ [r̄_t − r_t + γ(PV*(s_t, a_t) − V*(s_{t+1}))].

    Here gap_t = V*(s_t) − Q*(s_t, a_t).
    """
    run, optimal = play(mdp, script, steps, rng), solve(mdp)
    gaps = optimal.values[run.states] - optimal.q_values[run.states, run.actions]
    drift = mdp.gamma * (optimal.values[run.next_states] - optimal.values[mdp.start])
    return equal(run.regret, gaps.cumsum() + drift + bad_luck(mdp, optimal, run).cumsum(), steps=run.steps)
