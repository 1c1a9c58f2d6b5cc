"""Pairs of a true and a wrong statement whose constant depends on the instance, or is added.

Each function takes `wrong` and gives a claim.
"""

import math

import numpy as np
from hypothesis import strategies as st

from gammaregret import Budget, at_least, at_most, claim, holds
from gammaregret.algorithms import UCB1, QLearning, rollout
from gammaregret.mdps import AverageReward, Discounted, TabularMDP, solve
from gammaregret.theory.strategies import discounts, magnitudes, reals, tabular_mdps

N = {"n": (2, 4096)}
STEPS = {"steps": (16, 10**5)}
RANDOM = Budget(instances=600, trials=10_000, steps=4_000_000)


def _lost(agent, gap, steps, rng):
    """On two coins whose means are `gap` apart."""
    setting = AverageReward() if isinstance(agent, UCB1) else Discounted(0)
    coins = TabularMDP([[[1], [1]]], [[(1 - gap) / 2, (1 + gap) / 2]], setting, bernoulli=True)
    return rollout(agent, coins, steps, rng).pseudo_regret


def bandit_regret(wrong):
    """The wrong one is about ε-greedy."""

    @claim(growing=STEPS, over={"gap": magnitudes(1e-4, 0.9)})
    def statement(steps, gap, rng):
        lost = _lost(QLearning(epsilon=0.1) if wrong else UCB1(), gap, steps, rng)
        return at_most(lost, math.log(steps)).in_expectation().up_to_constant(depends_on=["gap"])

    return statement


def poor_pulls(wrong):
    """The tiniest gap has the worst ratio at every horizon."""

    @claim(growing=STEPS, over={"gap": reals(0.001, 0.9)})
    def statement(steps, gap, rng):
        pulls, bound = _lost(UCB1(), gap, steps, rng) / gap, 1 if wrong else math.log(steps)
        return at_most(pulls, bound).in_expectation().up_to_constant(depends_on=["gap"])

    return statement


def leading_term_of_regret(wrong):
    @claim(growing=STEPS, over={"gap": reals(0.01, 0.9)})
    def statement(steps, gap, rng):
        bound = (0.5 if wrong else 8) * math.log(steps) / gap
        return (
            at_most(_lost(UCB1(), gap, steps, rng), bound).in_expectation().plus_constant(depends_on=["gap"])
        )

    return statement


def geometric_series(wrong):
    @claim(growing=N, over={"gamma": discounts(0.9999)})
    def statement(n, gamma):
        t = np.arange(1, n + 1)
        terms = gamma**t + (1 / t if wrong else 1 / t**2)
        return at_most(terms.sum(), 1).up_to_constant(depends_on=["gamma"])

    return statement


def value_iteration(wrong):
    """The errors of all sweeps add up to a constant of the MDP, unless they start afresh now and then."""

    @claim(growing={"n": (2, 512)}, over={"mdp": tabular_mdps(3, 2)}, budget=Budget(instances=600))
    def statement(n, mdp):
        best, values, total = solve(mdp).values, np.zeros(mdp.n_states), 0
        for sweep in range(1, n + 1):
            total += abs(best - values).max()
            values = (
                0 * values if wrong and math.isqrt(sweep) ** 2 == sweep else mdp.backup(values).max(axis=1)
            )
        return at_most(total, 1, tolerance=1e-6).up_to_constant(depends_on=["mdp"])

    return statement


def elliptical_potential(wrong):
    """The constant depends on one of the growing parameters."""

    @claim(growing={"n": (2, 10**5), "d": (1, 256)}, over={"ridge": magnitudes(0.01, 100)})
    def statement(n, d, ridge):
        bound = math.sqrt(math.log(n)) if wrong else math.log(n)
        return at_most(d * math.log(1 + n / (d * ridge)), bound).up_to_constant(depends_on=["d", "ridge"])

    return statement


def stirling(wrong):
    @claim(growing=N)
    def statement(n):
        return at_most(math.lgamma(n + 1), (n + (0 if wrong else 0.5)) * math.log(n) - n).plus_constant()

    return statement


def shifted_harmonic_sum(wrong):
    @claim(growing={"n": (2, 10**5)}, over={"shift": magnitudes(0.1, 1e4)})
    def statement(n, shift):
        total, bound = (1 / (shift + np.arange(n))).sum(), (1.5 if wrong else 1) * math.log(n)
        return at_least(total, bound).plus_constant(depends_on=["shift"])

    return statement


def largest_of_exponentials(wrong):
    @claim(growing=N, over={"rate": reals(0.1, 2)}, budget=RANDOM)
    def statement(n, rate, rng):
        largest, bound = rng.exponential(1 / rate, n).max(), (0.5 if wrong else 1) * math.log(n) / rate
        return at_most(largest, bound).with_probability(0.9).plus_constant(depends_on=["rate"])

    return statement


def failure_probability(wrong):
    """With probability 1 − O(δ), the largest of k exponentials is at most ln(1/δ)."""

    @claim(growing={"inverse": (4, 1024)}, over={"k": st.integers(1, 8)}, budget=RANDOM)
    def statement(inverse, k, rng):
        largest = rng.exponential(size=(k, 2000)).max(axis=0)
        event = holds(largest <= (0.5 if wrong else 1) * math.log(inverse))
        return event.with_probability(1 - 1 / inverse, independent=True).up_to_constant(depends_on=["k"])

    return statement


PAIRS = {
    name: make
    for name, make in list(globals().items())
    if getattr(make, "__module__", "") == __name__ and not name.startswith("_")
}
