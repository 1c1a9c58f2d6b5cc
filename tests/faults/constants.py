"""Pairs of a true O(·) statement and one that is wrong by a power of ¼ or more, or by a logarithm.

Each function takes `wrong` and gives a claim.
"""

import math

import numpy as np
from hypothesis import strategies as st

from gammaregret import Budget, at_least, at_most, claim
from gammaregret.algorithms import UCB1, rollout
from gammaregret.mdps import AverageReward, TabularMDP, solve
from gammaregret.theory.strategies import arrays, distributions, reals, tabular_mdps

N = {"n": (2, 4096)}
RANDOM = Budget(instances=600, trials=10_000, steps=1_000_000)
VECTORS = {"x": lambda n: arrays(n, low=-1, high=1)}


def norms(wrong):
    @claim(growing={"n": (2, 1024)}, over=VECTORS)
    def statement(n, x):
        return at_most(abs(x).sum(), n ** (0.25 if wrong else 0.5) * np.linalg.norm(x)).up_to_constant()

    return statement


def one_large_entry(wrong):
    @claim(growing={"n": (2, 1024)}, over=VECTORS)
    def statement(n, x):
        return at_most(np.linalg.norm(x), abs(x).sum() / (n**0.25 if wrong else 1)).up_to_constant()

    return statement


def weighted_sum(wrong):
    @claim(growing={"n": (2, 1024)}, over=VECTORS)
    def statement(n, x):
        bound = np.linalg.norm(x) * (1 if wrong else math.sqrt(math.log(n)))
        return at_most(x @ np.arange(1, n + 1) ** -0.5, bound).up_to_constant()

    return statement


def harmonic_sum(wrong):
    @claim(growing=N)
    def statement(n):
        return at_most((1 / np.arange(1, n + 1)).sum(), 1 if wrong else math.log(n)).up_to_constant()

    return statement


def slow_series(wrong):
    """The true ratio is still a tenth below its limit at the top of the ladder."""

    @claim(growing=N)
    def statement(n):
        return at_most((np.arange(1.0, n + 1) ** (-1 if wrong else -1.25)).sum(), 1).up_to_constant()

    return statement


def stirling(wrong):
    @claim(growing=N)
    def statement(n):
        return at_most(math.lgamma(n + 1), n * (1 if wrong else math.log(n))).up_to_constant()

    return statement


def late_saturation(wrong):
    @claim(growing={"n": (1, 10**5)}, over={"delay": reals(1, 300)})
    def statement(n, delay):
        return at_most(n**2 / (n + delay + 500), n ** (0.75 if wrong else 1)).up_to_constant()

    return statement


def central_binomial(wrong):
    @claim(growing=N)
    def statement(n):
        return at_least(math.comb(2 * n, n) / 4**n, n ** (-0.25 if wrong else -0.5)).up_to_constant()

    return statement


def two_parameters(wrong):
    @claim(growing={"n": (2, 4096), "d": (1, 256)})
    def statement(n, d):
        bound = d if wrong else d * math.log(1 + n)
        return at_most(d * math.log(1 + n / d), bound).up_to_constant()

    return statement


def on_the_diagonal(wrong):
    @claim(growing={"n": (2, 4096), "m": (2, 4096)})
    def statement(n, m):
        return at_most(n * m / (n**2 + m**2) * min(n, m) ** (0.25 if wrong else 0), 1).up_to_constant()

    return statement


def three_parameters(wrong):
    @claim(growing={"states": (1, 64), "actions": (2, 64), "steps": (10, 10**5)})
    def statement(states, actions, steps):
        cells = min(states * actions, steps)
        total = cells * (np.arange(1, steps // cells + 1) ** -0.5).sum()
        return at_most(total, math.sqrt(states ** (0.5 if wrong else 1) * actions * steps)).up_to_constant()

    return statement


def one_full_column(wrong):
    @claim(growing={"n": (1, 16)}, over={"weights": lambda n: arrays(n, n)})
    def statement(n, weights):
        rows = (weights + 1e-9) / (weights + 1e-9).sum(axis=1, keepdims=True)
        return at_most(np.linalg.norm(rows, 2), n ** (0.25 if wrong else 0.5)).up_to_constant()

    return statement


def list_up_to_a_length(wrong):
    @claim(growing={"n": (1, 512)}, over={"cells": lambda n: st.lists(st.integers(0, 2), max_size=n)})
    def statement(n, cells):
        total = sum(
            (1 / np.arange(1, count + 1)).sum() for count in np.bincount(np.array(cells, int), minlength=3)
        )
        return at_most(total, 1 if wrong else math.log(1 + n)).up_to_constant()

    return statement


def entropy(wrong):
    @claim(growing={"n": (2, 256)}, over={"p": lambda n: distributions(n)})
    def statement(n, p):
        return at_most(-p[p > 0] @ np.log(p[p > 0]), 1 if wrong else math.log(n)).up_to_constant()

    return statement


def simulation(wrong):
    @claim(growing={"horizon": (2, 1024)}, over={"mdp": tabular_mdps(2, 2)}, budget=Budget(instances=600))
    def statement(horizon, mdp):
        values = solve(TabularMDP(mdp.transitions, mdp.rewards, 1 - 1 / horizon)).values
        return at_most(values, horizon ** (0.75 if wrong else 1)).up_to_constant()

    return statement


def random_walk(wrong):
    @claim(growing=N, over={"bias": reals(0.05, 0.95)}, budget=RANDOM)
    def statement(n, bias, rng):
        distance = abs(rng.binomial(n, bias) - n * bias)
        return at_most(distance, n ** (0.25 if wrong else 0.5)).in_expectation((0, n)).up_to_constant()

    return statement


def largest_of_normals(wrong):
    @claim(growing=N, budget=RANDOM)
    def statement(n, rng):
        bound = 1 if wrong else math.sqrt(math.log(n))
        return at_most(rng.normal(size=n).max(), bound).up_to_constant().in_expectation()

    return statement


def union_bound(wrong):
    @claim(growing=N, over={"rate": reals(0.1, 2)}, budget=RANDOM)
    def statement(n, rate, rng):
        bound = (1 if wrong else math.log(n)) / rate
        return at_most(rng.exponential(1 / rate, n), bound).with_probability(0.9).up_to_constant()

    return statement


def batched_deviation(wrong):
    @claim(growing={"n": (4, 10**5)}, over={"mean": reals()}, budget=RANDOM)
    def statement(n, mean, rng):
        errors = abs(rng.binomial(n, mean, size=2000) / n - mean)
        return (
            at_most(errors, n ** (-0.75 if wrong else -0.5))
            .with_probability(0.95, independent=True)
            .up_to_constant()
        )

    return statement


def coupons(wrong):
    @claim(growing={"n": (2, 2048)}, budget=RANDOM)
    def statement(n, rng):
        draws = rng.geometric(np.arange(1, n + 1) / n).sum()
        return at_most(draws, n * (1 if wrong else math.log(n))).with_probability(0.95).up_to_constant()

    return statement


def logarithms_are_free(wrong):
    @claim(growing={"n": (2, 10**5)}, over={"delta": st.sampled_from([0.1, 0.01])})
    def statement(n, delta):
        value = math.sqrt(n) * math.log(n / delta) ** 2
        return at_most(value, n ** (0.25 if wrong else 0.5) * math.log(1 / delta) ** 2).up_to_constant(
            logs=True
        )

    return statement


def logarithms_of_a_maximum(wrong):
    @claim(growing=N, budget=RANDOM)
    def statement(n, rng):
        value = math.sqrt(n) * rng.exponential(size=n).max()
        return at_most(value, n ** (0.25 if wrong else 0.5)).with_probability(0.9).up_to_constant(logs=True)

    return statement


def bandit_regret(wrong):
    arms = TabularMDP([[[1], [1]]], [[0, 1]], setting=AverageReward())

    @claim(growing={"steps": (16, 10**6)})
    def statement(steps):
        return at_most(rollout(UCB1(), arms, steps).regret, 1 if wrong else math.log(steps)).up_to_constant()

    return statement


PAIRS = {name: make for name, make in list(globals().items()) if getattr(make, "__module__", "") == __name__}
