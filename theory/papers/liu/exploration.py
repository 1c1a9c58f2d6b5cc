"""§4.2.2: γ-regret against the sample complexity of exploration."""

from collections.abc import Iterator
from functools import reduce

import numpy as np

from ...._base.checks import Floats
from ....mdps import TabularMDP, solve
from ...quantities.losses import costs, worst_regret
from ...statements import Budget, Comparison, at_most, claim, formula
from ...strategies import reals
from ...strategies.regimes import RUN_REGIMES
from .regret import BUDGET, RUNS, play, shortfalls


def expected_shortfalls(mdp: TabularMDP, script: list[int]) -> Floats:
    """E[Δ_t] given the past, which matters only through the place in the script and the state: [place, S]."""
    moves, rewards = [mdp.matrix[action :: mdp.n_actions] for action in script], mdp.rewards[:, script].T

    def back_through(values: Floats) -> Floats:
        """From the values after a whole round of the script to those at each of its places."""
        return np.array(
            [values := r + mdp.gamma * (P @ values) for P, r in zip(moves[::-1], rewards[::-1], strict=True)][
                ::-1
            ]
        )

    # A round is affine in the values that follow it, and those are the values at its start.
    earned = back_through(np.zeros(mdp.n_states))[0]
    carried = reduce(lambda later, P: mdp.gamma * (P @ later), moves[::-1], np.eye(mdp.n_states))
    start = np.linalg.solve(np.eye(mdp.n_states) - carried, earned)
    return np.asarray(solve(mdp).values - back_through(start))


def in_the_mean(mdp: TabularMDP, script: list[int], steps: int, epsilon: float) -> tuple[float, float]:
    """The exact means of the regret, and of the number of steps with E[Δ_t] > ε."""
    chances, bad, per_step = (
        np.eye(mdp.n_states)[mdp.start],
        expected_shortfalls(mdp, script) > epsilon,
        costs(mdp),
    )
    moves, regret, bad_steps = [mdp.matrix[action :: mdp.n_actions] for action in script], 0.0, 0.0
    for place in np.arange(steps) % len(script):
        regret, bad_steps = regret + chances @ per_step[:, script[place]], bad_steps + chances @ bad[place]
        chances = chances @ moves[place]
    return regret, bad_steps


@claim(
    "liu/sec-4.2.2",
    source="Liu (2022), §4.2.2",
    over=RUNS | {"epsilon": lambda mdp: reals(0.0, 1 / (1 - mdp.gamma))},
    regimes=RUN_REGIMES,
    budget=BUDGET,
    uses=["liu/lem-2.3.1"],
)
def regret_by_bad_steps(
    mdp: TabularMDP, script: list[int], steps: int, epsilon: float, rng: np.random.Generator
) -> Iterator[Comparison]:
    """For any agent, E[Regret(T)] ≤ E[N] + (1 − γ)εT + H, where N counts the steps t ≤ T with E[Δ_t] > ε.

    That inner mean is given the past. The source has O(·), and in place of E[N] a number that the count
    exceeds with probability 1/T at most. E[N] is at most 1 more than that. The same inequality holds on
    every run, if N counts the steps with Δ_t > ε.
    """
    run, horizon = play(mdp, script, steps, rng), 1 / (1 - mdp.gamma)
    cases = [("in the mean", *in_the_mean(mdp, script, steps, epsilon))]
    cases += [
        ("on the run", run.regret[-1], float(np.sum(deltas > epsilon))) for _, deltas in shortfalls(mdp, run)
    ]
    for label, regret, bad_steps in cases:
        free = worst_regret(mdp, steps) - bad_steps
        yield at_most(
            regret - bad_steps, epsilon * steps / horizon + horizon, free, label=f"{label}, regret less N"
        )


exploration_gives_no_better_rate = formula(
    "liu/eq-4.5",
    r"T^{2/3} (SA)^{1/3} H^{4/3} \ge"
    r"\begin{cases} T & T < SAH^4 \\ \sqrt{SAT} H^2 & \text{otherwise} \end{cases}",
    [r"S, A, H \ge 1", "T > 0"],
    says="T^(2/3) (SA)^(1/3) H^(4/3) is at least T if T < SAH⁴, and otherwise at least √(SAT)·H².",
    source="Liu (2022), (4.5)",
    expected="proved",
    budget=Budget(instances=500),
)
