"""Chapter 3: the two-state MDP of Figure 3.1, and the lower bound that it gives."""

import math
from collections.abc import Callable, Iterator

import numpy as np
import sympy
from hypothesis import strategies as st

from ....algorithms import ActorCritic, Agent, DoubleQ, HasseltDoubleQ, QLearning, Uniform, watch
from ....algorithms.tabular.fixed_policies import Constant
from ....mdps import solve, two_state
from ....mdps.families import two_state_tables
from ...statements import Budget, Comparison, at_least, at_most, claim, equal, formula
from ...statements.bounds import Bound, Expression
from ...statements.claims import Strategies
from ...statements.obligations import Obligation, Range
from ...strategies import discounts, reals
from .. import symbols
from ..symbols import A, H, T

BUDGET = Budget(instances=300)


def denominator(gamma: Expression, epsilon: Expression) -> Expression:
    return (1 - gamma) * (1 - 2 * gamma**2 + gamma + gamma * epsilon)


def optimal_values(gamma: Expression, epsilon: Expression) -> list[Expression]:
    """(3.1) and (3.2)."""
    numerators = [gamma - gamma**2 + gamma * epsilon, 1 - gamma**2 + gamma * epsilon]
    return [numerator / denominator(gamma, epsilon) for numerator in numerators]


def bellman_optimality() -> Iterator[Obligation]:
    """a* attains the closed form and no action passes it. Only V* does both."""
    gamma, epsilon = symbols.gamma, symbols.epsilon
    domain = (Range(gamma, 0, 1, "[)"), Range(epsilon, 0, gamma, "[]"))
    transitions, rewards = two_state_tables(gamma, epsilon, actions=2, best=0)
    values = sympy.Matrix(optimal_values(gamma, epsilon))
    for state in (0, 1):
        best, other = sympy.Matrix(rewards[state]) + gamma * sympy.Matrix(transitions[state]) * values
        yield Obligation(best, "=", values[state], domain)
        yield Obligation(other, "≤" if state == 0 else "=", values[state], domain)  # State 1 has no choice.


@claim(
    "liu/eq-3.1-3.2",
    source="Liu (2022), (3.1) and (3.2)",
    over={"gamma": discounts(), "epsilon": lambda gamma: reals(0.0, gamma), "best": st.integers(0, 2)},
    budget=BUDGET,
    proof=bellman_optimality,
)
def closed_form_values(gamma: float, epsilon: float, best: int) -> Comparison:
    """In Figure 3.1, a* is optimal, V*(0) = (γ − γ² + γε)/D and V*(1) = (1 − γ² + γε)/D.

    Here D = (1 − γ)(1 − 2γ² + γ + γε), and 0 ≤ ε ≤ γ < 1.
    """
    return equal(
        solve(two_state(gamma, epsilon, actions=3, best=best)).values, optimal_values(gamma, epsilon)
    )


denominator_range = formula(
    "liu/eq-3.3",
    r"(1 - \gamma)^2 \le (1 - \gamma)(1 - 2\gamma^2 + \gamma + \gamma\epsilon) \le 4(1 - \gamma)^2",
    [r"0 \le \gamma < 1", r"0 \le \epsilon \le 1 - \gamma"],
    says="If 0 ≤ ε ≤ 1 − γ, then (1 − γ)² ≤ (1 − γ)(1 − 2γ² + γ + γε) ≤ 4(1 − γ)².",
    source="Liu (2022), (3.3)",
    expected="proved",
    budget=BUDGET,
)


# The counts of a run: N_1 steps in state 1, and N_0* in state 0 with action a*.

# The claims' own list, so that a new agent on the command line changes no claim and no witness.
AGENTS: dict[str, Callable[[], Agent]] = {
    "double-q": DoubleQ,
    "q-learning": QLearning,
    "hasselt": HasseltDoubleQ,
    "actor-critic": ActorCritic,
    "uniform": Uniform,
}
PLAYERS = AGENTS | {"always-0": Constant}
GAMMAS = reals(0.67, 0.9)
SHORT_RUNS: Strategies = {
    "agent": st.sampled_from(list(PLAYERS)),
    "gamma": GAMMAS,
    "actions": st.integers(30, 60),
    "steps": lambda gamma, actions: lengths(actions / (1 - gamma)),
}
SHORT_BUDGET = Budget(instances=60, trials=800)


def lengths(least: float) -> st.SearchStrategy[int]:
    return st.integers(math.ceil(least), math.ceil(4 * least))


def any_action(actions: int) -> st.SearchStrategy[int]:
    """Ties go to action 0, so it is the a* that an agent is likeliest to play."""
    return st.just(0) | st.integers(0, actions - 1)


def chosen_epsilon(gamma: float, actions: int, steps: int) -> float:
    return math.sqrt(actions * (1 - gamma) / steps) / 24


def counts(
    agent: str, gamma: float, epsilon: float, actions: int, best: int, steps: int, rng: np.random.Generator
) -> tuple[int, int]:
    """N_1 and N_0*."""
    ones = starred = 0
    for run in watch(PLAYERS[agent](), two_state(gamma, epsilon, actions, best), steps, rng, tables=False):
        ones += int(np.sum(run.states == 1))
        starred += int(np.sum((run.states == 0) & (run.actions == best)))
    return ones, starred


@claim(
    "liu/eq-3.4",
    source="Liu (2022), (3.4)",
    over=SHORT_RUNS | {"epsilon": lambda gamma: reals(0.0, 1 - gamma), "best": any_action},
    examples=[{"agent": "always-0", "gamma": 0.75, "actions": 30, "steps": 480, "epsilon": 0.25, "best": 0}],
    budget=SHORT_BUDGET,
)
def time_in_state_1(
    agent: str, gamma: float, actions: int, steps: int, epsilon: float, best: int, rng: np.random.Generator
) -> Comparison:
    """In Figure 3.1, for any agent, any a* and 0 ≤ ε ≤ 1 − γ, E[N_1] ≤ T/2 + E[N_0*]·εH + H/2.

    N_1 counts the steps in state 1, and N_0* those in state 0 with action a*.
    """
    horizon = 1 / (1 - gamma)
    ones, starred = counts(agent, gamma, epsilon, actions, best, steps, rng)
    comparison = at_most(ones - starred * epsilon * horizon, steps / 2 + horizon / 2, trivial=steps)
    return comparison.in_expectation(between=(-steps * epsilon * horizon, steps))


def best_is_seldom_played(
    agent: str, gamma: float, actions: int, steps: int, best: int, rng: np.random.Generator
) -> Comparison:
    """(3.5) for one a*."""
    horizon, epsilon = 1 / (1 - gamma), chosen_epsilon(gamma, actions, steps)
    _, starred = counts(agent, gamma, epsilon, actions, best, steps, rng)
    by_chance = (steps + horizon) / (2 * actions)
    by_learning = epsilon * steps / 2 * (math.sqrt(steps * horizon / actions) + horizon / math.sqrt(actions))
    return at_most(starred, by_chance + by_learning, trivial=steps).in_expectation(between=(0, steps))


@claim("liu/eq-3.5", source="Liu (2022), (3.5)", over=SHORT_RUNS, budget=SHORT_BUDGET)
def plays_of_best(agent: str, gamma: float, actions: int, steps: int, rng: np.random.Generator) -> Comparison:
    """On average over a*, E[N_0*] ≤ T/(2A) + H/(2A) + (εT/2)√(TH/A) + εTH/(2√A).

    The hypotheses are those of Theorem 3.0.1, and ε = √(A/(TH))/24.
    """
    return best_is_seldom_played(agent, gamma, actions, steps, int(rng.integers(actions)), rng)


@claim(
    "liu/eq-3.5-literal",
    source="Liu (2022), (3.5)",
    expected="refuted",
    over=SHORT_RUNS | {"best": any_action},
    examples=[{"agent": "always-0", "gamma": 0.67, "actions": 30, "steps": 91, "best": 0}],
    budget=SHORT_BUDGET,
)
def plays_of_every_best(
    agent: str, gamma: float, actions: int, steps: int, best: int, rng: np.random.Generator
) -> Comparison:
    """For every a*, E[N_0*] ≤ T/(2A) + H/(2A) + (εT/2)√(TH/A) + εTH/(2√A).

    Our copy says only that a* "will be chosen later", and takes no average over it.
    """
    return best_is_seldom_played(agent, gamma, actions, steps, best, rng)


# The theorem

REGRET = Bound(
    sympy.sqrt(A * T * H) / 2304 - H, trivial=0, horizon=T, where={H: symbols.DEFAULTS[H]}, lower=True
)


def informative_lengths(gamma: float, actions: int) -> st.SearchStrategy[int]:
    """The bound must pass what the best policy loses, which is less than H/2."""
    horizon = 1 / (1 - gamma)
    return lengths(max(REGRET.reaches(horizon / 2, A=actions, gamma=gamma) or 0, actions * horizon))


def regret_at_least(
    agent: Agent, gamma: float, actions: int, steps: int, best: int, rng: np.random.Generator
) -> Comparison:
    """Σ gap_t + γ(V*(s_{T+1}) − V*(s_1)) against the bound. It has the regret's mean, and far less noise."""
    mdp = two_state(gamma, chosen_epsilon(gamma, actions, steps), actions, best)
    solution = solve(mdp)
    gaps = solution.q_values.max(axis=1, keepdims=True) - solution.q_values
    ends = gamma * (solution.values - solution.values[0])
    total, state = 0.0, 0
    for run in watch(agent, mdp, steps, rng, tables=False):
        total, state = total + gaps[run.states, run.actions].sum(), run.next_states[-1]
    # The best policy loses up to that much as well, by starting in the poorer state.
    comparison = at_least(total + ends[state], REGRET(A=actions, gamma=gamma, T=steps), trivial=ends.max())
    return comparison.in_expectation(between=(0, steps * gaps.max() + ends.max()))


@claim(
    "liu/thm-3.0.1",
    source="Liu (2022), Theorem 3.0.1",
    over={
        "agent": st.sampled_from(list(AGENTS)),
        "gamma": GAMMAS,
        "actions": st.integers(30, 60) | st.integers(30, 3000),
        "steps": informative_lengths,
    },
    regimes={  # The bound needs T > 2304²H/A, so few actions make long runs.
        "A ≤ 60": lambda actions: actions <= 60,
        "A ≥ 500": lambda actions: actions >= 500,
        "γ ≥ 0.85": lambda gamma: gamma >= 0.85,
    },
    examples=[{"agent": agent, "gamma": 0.7, "actions": 2304, "steps": 30_720} for agent in AGENTS],
    budget=Budget(instances=200, trials=800, steps=8_000_000),
    bound=REGRET,
    uses=["liu/eq-3.1-3.2", "liu/eq-3.3", "liu/eq-3.4", "liu/eq-3.5"],
)
def regret_lower_bound(
    agent: str, gamma: float, actions: int, steps: int, rng: np.random.Generator
) -> Comparison:
    """If γ > ⅔, A ≥ 30 and T ≥ AH, any agent has a two-state MDP with E[Regret(T)] ≥ √(ATH)/2304 − H.

    It is Figure 3.1 with ε = √(A/(TH))/24. The bound is checked on average over a*, so some a* meets it.
    Only five tabular agents are tried, with γ up to 0.9.
    """
    best = int(rng.integers(actions))
    return regret_at_least(AGENTS[agent](), gamma, actions, steps, best, rng)
