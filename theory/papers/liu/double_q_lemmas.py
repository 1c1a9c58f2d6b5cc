"""§4.2.1: the steps of the proof of Theorem 4.2.1, at every step, state and action of a run.

Q_h is the table that step h uses, n counts its earlier visits to a pair, and φ_h = V_h(s_h) − V*(s_h). The
lemmas need of a learner only its `q_values`, so they can be tried on any version of Algorithm 2.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ...._base.checks import Floats, Ints
from ....algorithms import Agent, Stretch, watch
from ....algorithms.running.compiled import jit
from ....mdps import Solution, TabularMDP, solve, two_state
from ....mdps.families import deterministic
from ...quantities import bad_luck, returns
from ...statements import Budget, Comparison, all_of, at_most, claim, equal
from ...statements.claims import Strategies
from ...strategies import lengths, tabular_mdps
from ...strategies.regimes import RUN_REGIMES
from ..symbols import P
from .double_q_regret import ALGORITHM_2

Generator = np.random.Generator

RUNS: Strategies = {"mdp": tabular_mdps(), "steps": lengths(30_000)}
BUDGET = Budget(instances=240, trials=400, steps=3_000_000)
ON_ANY_RUN: dict[str, Any] = {"over": RUNS, "regimes": RUN_REGIMES, "budget": BUDGET}
IDLE = deterministic([[0]], [[0]], gamma=0)


class Terms(NamedTuple):
    """Of Lemma 4.2.3, as [step, state, action]. Each of the last three is weighted by α_n^i and summed."""

    steps: Ints
    luck: Floats  # The step's own, [step]
    q: Floats
    visits: Floats
    bonus: Floats
    surplus: Floats  # φ, a step after the visit
    noise: Floats


def beta(visits: Floats, mdp: TabularMDP) -> Floats:
    """β_n, which is also the bonus b_n. β_0 is 0."""
    n, horizon = np.maximum(visits, 1), 1 / (1 - mdp.gamma)
    return np.where(
        visits, 2 * horizon**1.5 * np.sqrt(np.log(math.pi**2 * mdp.rewards.size * n**2 / P) / n), 0
    )


def in_use(tables: Any, steps: Ints) -> Floats:
    """Q_h at those steps. A learner that shows one table shows that one."""
    return np.asarray(tables["q"] if tables["q"].ndim == 3 else tables["q"][np.arange(len(steps)), steps % 2])


def earlier_visits(mdp: TabularMDP, run: Stretch, counts: Ints) -> Floats:
    """n_h at each step. `counts`, [2, S·A], is carried from stretch to stretch."""
    earlier = np.empty(len(run.steps))
    _count(run.steps % 2, run.states * mdp.n_actions + run.actions, counts, earlier)
    return earlier


@jit
def _count(tables: Ints, pairs: Ints, counts: Ints, earlier: Floats) -> None:
    for h in range(len(pairs)):
        earlier[h] = counts[tables[h], pairs[h]]
        counts[tables[h], pairs[h]] += 1


@jit
def _weigh(tables: Ints, pairs: Ints, keep: Floats, add: Floats, sums: Floats, seen: Floats) -> None:
    """Show each step the sums of its table, then set those of its pair to keep · sum + add."""
    for h in range(len(pairs)):
        for k in range(len(sums)):
            for pair in range(sums.shape[2]):
                seen[k, h, pair] = sums[k, tables[h], pair]
            sums[k, tables[h], pairs[h]] = keep[k, h] * sums[k, tables[h], pairs[h]] + add[k, h]


def terms(agent: Agent, mdp: TabularMDP, steps: int, rng: Generator) -> Iterator[Terms]:
    optimal, size = solve(mdp), mdp.rewards.size
    counts, sums = np.zeros((2, size), np.int64), np.zeros((4, 2, size))
    for run in watch(agent, mdp, steps, rng):
        i = earlier_visits(mdp, run, counts) + 1
        rate, one = (2 - mdp.gamma) / (1 + i * (1 - mdp.gamma)), np.ones_like(i)
        next_values = in_use(run.after, run.steps + 1)[np.arange(len(i)), run.next_states].max(axis=1)
        luck = bad_luck(mdp, optimal, run)
        targets = np.array([beta(i, mdp), next_values - optimal.values[run.next_states], -luck])
        keep, add = np.array([one, *[1 - rate] * 3]), np.array([one, *(rate * targets)])
        seen = np.empty((4, len(i), size))
        _weigh(run.steps % 2, run.states * mdp.n_actions + run.actions, keep, add, sums, seen)
        yield Terms(
            run.steps, luck, in_use(run.before, run.steps), *seen.reshape(4, len(i), *mdp.rewards.shape)
        )


@claim("liu/lem-4.2.3", source="Liu (2022), Lemma 4.2.3", **ON_ANY_RUN)
def error_of_q(
    mdp: TabularMDP, steps: int, rng: Generator, agent: Agent = ALGORITHM_2
) -> Iterator[Comparison]:
    """Q_h − Q* = α_n^0 (H − Q*) + Σ_i α_n^i (b_i + γφ_{prev_i+1} + noise_i).

    Here α_n^0 is 1 for n = 0, and otherwise 0.
    """
    optimal, horizon = solve(mdp).q_values, 1 / (1 - mdp.gamma)
    for at in terms(agent, mdp, steps, rng):
        error = (at.visits == 0) * (horizon - optimal) + at.bonus + mdp.gamma * at.surplus + at.noise
        yield equal(at.q - optimal, error, steps=at.steps)


def bounds_on_q(mdp: TabularMDP, optimal: Floats, at: Terms) -> Comparison:
    """Part (i). The terms that its sides share are moved to the left, so that each is a share of a bonus."""
    new, horizon = at.visits == 0, 1 / (1 - mdp.gamma)
    error, radius = at.q - optimal, beta(at.visits, mdp)
    carried = new * horizon + mdp.gamma * at.surplus
    size = np.maximum(at.q, 1)
    # Q is never below 0. A new pair's is H, and says nothing.
    lower = at.bonus - error, at.bonus, np.where(new, 0, at.bonus + optimal)
    upper = error - carried, 3 * radius, np.where(new, 0, np.inf)
    return all_of(
        at_most(*lower, scale=size, steps=at.steps, label="optimism, as the bonus used up"),
        at_most(*upper, scale=size, steps=at.steps, label="upper side, against 3β_n"),
    )


def luck_within(mdp: TabularMDP, optimal: Solution, total: float, steps: int) -> Comparison:
    """Part (ii)."""
    xi = math.sqrt(2 * steps * math.log(3 / (2 * P))) / (1 - mdp.gamma)
    worst = np.where(mdp.transitions > 0, optimal.values, np.inf).min(axis=2)  # The least lucky next state.
    most = (optimal.q_values - mdp.gamma * worst - (mdp.rewards == 1 if mdp.bernoulli else mdp.rewards)).max()
    return at_most(total, xi, trivial=steps * most, label="the martingale")


@claim(
    "liu/lem-4.2.4-i",
    source="Liu (2022), Lemma 4.2.4 (i)",
    uses=["liu/lem-4.2.2-i", "liu/lem-4.2.2-ii", "liu/lem-4.2.3"],
    **ON_ANY_RUN,
)
def optimism(mdp: TabularMDP, steps: int, rng: Generator, agent: Agent = ALGORITHM_2) -> Comparison:
    """With probability 1 − p, always 0 ≤ Q_h − Q* ≤ α_n^0 H + γ Σ_i α_n^i φ_{prev_i+1} + 3β_n.

    This is one part alone. `liu/lem-4.2.4` has both under one probability.
    """
    optimal = solve(mdp).q_values
    return all_of(bounds_on_q(mdp, optimal, at) for at in terms(agent, mdp, steps, rng)).with_probability(
        1 - P
    )


SHORT_RUNS = RUNS | {"steps": lengths(1000)}
NOISY = [{"mdp": two_state(gamma=0.5, epsilon=0.1), "steps": 500}]


@claim(
    "liu/lem-4.2.4-ii",
    source="Liu (2022), Lemma 4.2.4 (ii)",
    over=SHORT_RUNS,
    regimes=RUN_REGIMES,
    examples=NOISY,
    budget=Budget(instances=200, trials=2000),
)
def martingale(mdp: TabularMDP, steps: int, rng: Generator) -> Comparison:
    """With probability 1 − p, Σ_h [r̄_h − r_h + γ(PV*(s_h, a_h) − V*(s_{h+1}))] ≤ H√(2T ln(3/(2p))).

    This is one part alone. `liu/lem-4.2.4` has both under one probability.
    """
    optimal = solve(mdp)
    total = sum(
        bad_luck(mdp, optimal, run).sum() for run in watch(ALGORITHM_2, mdp, steps, rng, tables=False)
    )
    return luck_within(mdp, optimal, total, steps).with_probability(1 - P)


@claim(
    "liu/lem-4.2.4",
    source="Liu (2022), Lemma 4.2.4",
    over=SHORT_RUNS,
    regimes=RUN_REGIMES,
    examples=NOISY,
    budget=Budget(instances=120, trials=600),
    uses=["liu/lem-4.2.4-i", "liu/lem-4.2.4-ii"],
)
def both_parts(mdp: TabularMDP, steps: int, rng: Generator, agent: Agent = ALGORITHM_2) -> Comparison:
    """For any T, with probability 1 − p, parts (i) and (ii) hold together on the same run."""
    optimal, run = solve(mdp), list(terms(agent, mdp, steps, rng))
    return all_of(
        [bounds_on_q(mdp, optimal.q_values, at) for at in run],
        luck_within(mdp, optimal, sum(at.luck.sum() for at in run), steps),
    ).with_probability(1 - P)


@claim(
    "liu/proof-4.2.1-delta-literal",
    source="Liu (2022), before (4.2)",
    expected="refuted",
    over=SHORT_RUNS,
    examples=[{"mdp": IDLE, "steps": 3}],
    budget=BUDGET,
)
def delta_is_bounded(mdp: TabularMDP, steps: int, rng: Generator) -> Comparison:
    """δ_h = V_h(s_h) − G_h ≤ H, with the unseen return at its largest. Q is not clipped, so this can fail."""
    (run,), horizon = watch(ALGORITHM_2, mdp, steps, rng), 1 / (1 - mdp.gamma)
    values = in_use(run.before, run.steps)[np.arange(steps), run.states].max(axis=1)
    return at_most(values - returns(run.rewards, mdp.gamma, tail=horizon), horizon, steps=run.steps)


def count_sums(mdp: TabularMDP, steps: int, rng: Generator, tables: int) -> Iterator[Comparison]:
    counts, total = np.zeros((2, mdp.rewards.size), np.int64), np.zeros(1)
    for run in watch(ALGORITHM_2, mdp, steps, rng, tables=False):
        n = earlier_visits(mdp, run, counts)
        total = total[-1] + np.cumsum((n > 0) / np.sqrt(np.maximum(n, 1)))
        yield at_most(
            total, 2 * np.sqrt(tables * mdp.rewards.size * run.steps), trivial=run.steps, steps=run.steps
        )


@claim("liu/proof-4.2.1-counts", source="Liu (2022), before (4.3)", **ON_ANY_RUN)
def counts(mdp: TabularMDP, steps: int, rng: Generator) -> Iterator[Comparison]:
    """Σ 1/√n_h ≤ 2√(2SAT) over the steps with n_h ≥ 1, since each of the two tables counts for itself."""
    return count_sums(mdp, steps, rng, tables=2)


@claim(
    "liu/proof-4.2.1-counts-literal",
    source="Liu (2022), before (4.3)",
    expected="refuted",
    over=RUNS,
    examples=[{"mdp": IDLE, "steps": 16}],
    budget=BUDGET,
)
def counts_as_they_read(mdp: TabularMDP, steps: int, rng: Generator) -> Iterator[Comparison]:
    """Σ 1/√n_h ≤ 2√(SAT) over the steps with n_h ≥ 1."""
    return count_sums(mdp, steps, rng, tables=1)
