"""Chapter 3: the two-state MDP of Figure 3.1, and the lower bound that it gives."""

from collections.abc import Iterator
from typing import Any

import sympy
from hypothesis import strategies as st

from ...mdps import solve, two_state
from ...mdps.families import two_state_tables
from .. import symbols
from ..checking import Budget, Comparison, claim, equal
from ..checking.proof import Obligation, Range
from ..strategies import discounts, reals

BUDGET = Budget(instances=300)


def denominator(gamma: Any, epsilon: Any) -> Any:
    return (1 - gamma) * (1 - 2 * gamma**2 + gamma + gamma * epsilon)


def optimal_values(gamma: Any, epsilon: Any) -> list[Any]:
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
        yield Obligation(other, "≤", values[state], domain)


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
