"""Ordinary claims that invite a wrong verdict. Each is entered with the verdicts that are right."""

import math
from functools import cache
from types import SimpleNamespace

import numpy as np
import sympy
from hypothesis import assume
from hypothesis import strategies as st
from scipy import linalg, special, stats

from gammaregret import Bound, all_of, at_least, at_most, claim, equal
from gammaregret.mdps import solve
from gammaregret.theory.quantities import policy_values
from gammaregret.theory.strategies import (
    arrays,
    discounts,
    distributions,
    lengths,
    magnitudes,
    policies,
    reals,
    tabular_mdps,
)

RIGHT = {}  # claim → verdicts
NO_PASS = "refuted inconclusive"
GAMMA, TIMES = 0.9, np.arange(1, 100_001)
SETTINGS, OPTIONS, MEMO = {"gamma": 0.99}, SimpleNamespace(gamma=0.99), {}
RADIUS = Bound(sympy.sqrt(sympy.log(2 / sympy.Symbol("delta")) / (2 * sympy.Symbol("n"))))


def ends(verdicts, growing=None, **over):
    def enter(function):
        RIGHT[made := claim(over=over, growing=growing)(function)] = verdicts.split()
        return made

    return enter


# Whole numbers that would wrap round


@ends("survived", n=lengths(10**5), delta=st.floats(0.01, 0.5))
def fourth_powers(n, delta):
    return at_least(np.arange(1, n + 1) ** 4 / delta, 1)


@ends("survived", n=lengths(10**5))
def power_of_a_count(n, rng):
    return at_least(rng.binomial(n, 0.9, size=3) ** 4, 0)


@ends("survived", n=st.integers(21, 60))
def factorial_as_a_product(n):
    return equal(np.prod(np.arange(1, n + 1)), math.factorial(n))


@ends("survived", n=st.integers(1, 200))
def doubling_epochs(n):
    return equal(np.cumsum(2 ** np.arange(n))[-1], 2**n - 1)


@ends("survived", n=st.integers(1, 100))
def shifts(n):
    return at_least(1 << np.arange(n), np.arange(n) + 1)


@ends("survived", counts=st.lists(st.integers(0, 10**6), min_size=1, max_size=5).map(np.array))
def power_of_a_given_sum(counts):
    return at_most((counts**4).sum(), counts.sum() ** 4)


@ends("survived", n=st.integers(1, 3000))
def squares_in_place(n):
    x = np.arange(n, dtype=np.int32)
    x *= x
    x *= x
    return at_least(np.sqrt(x), np.arange(n))


@ends("survived", n=st.integers(1, 90))
def fibonacci_by_a_matrix(n):
    return at_least(np.linalg.matrix_power(np.array([[2, 1], [1, 1]]), n), 1)


@ends("survived", n=st.integers(1, 300))
def fermat(n):
    k = np.arange(n)
    return equal((k**11 - k) % 11, 0)


@ends("survived", x=arrays(4, high=1e6))
def power_of_a_floor(x):
    return at_most(np.floor(x).astype(int) ** 5 * -1, 0)


@ends("survived", t=st.integers(1, 99_999))
def an_array_of_the_module(t):
    return at_least(TIMES[t] ** 5, t)


@ends("survived", n=lengths(10**6))
def a_count_that_scipy_draws(n, rng):
    return at_least(stats.binom.rvs(n, 0.9, size=2, random_state=rng) ** 5, 0).with_probability(0.99)


@ends("survived", n=st.integers(1, 100))
def numpy_imported_inside(n):
    import numpy

    return at_least(numpy.full(n, 3).prod(), n)


@ends("survived", {"n": (4, 10**4)})
def sum_of_fifth_powers_is_of_the_sixth_order(n):
    return at_least((np.arange(1, n + 1) ** 5).sum(), n**6).up_to_constant()


@ends("refuted", n=lengths(10**6))
def wrapped_sum(n):
    return at_most((np.arange(1, n + 1) ** 4).sum(), 1e19)


@ends("refuted", n=st.integers(1, 100))
def wrapped_product(n):
    return at_most(np.prod(np.full(n, 2)), 1e25)


@ends("doubted", {"n": (4, 10**4)})
def wrapped_growth(n):
    return at_most(float((np.arange(1, n + 1) ** 9).sum()), n**9).up_to_constant()


@ends("survived", {"n": (2, 10**4)})
def a_range_by_its_index(n):
    return at_least((np.r_[1 : n + 1] ** 5).sum(), n**6).up_to_constant()


# Jumps


@ends("survived", h=st.integers(1, 1000))
def ceiling_at_a_jump(h):
    return equal(math.ceil(1 / (1 - (1 - 1 / h))), h)


@ends("survived", k=st.integers(1, 200))
def ceiling_of_a_typed_horizon(k):
    return equal(math.ceil(k / (1 - 0.9)), 10 * k)


@ends("survived", k=st.integers(1, 50))
def whole_part_of_a_named_horizon(k):
    gamma = 0.99
    return equal(k * int(1 / (1 - gamma)) + k * math.ceil(1 / (1 - GAMMA)), 110 * k)


@ends("survived", n=st.integers(1, 500))
def floor_of_a_squared_root(n):
    return equal(np.floor(np.sqrt(np.arange(1, 4) * n) ** 2), np.arange(1, 4) * n)


@ends("survived", k=st.integers(1, 200), gamma=discounts().filter(bool))
def steps_to_an_accuracy(k, gamma):
    return equal(math.ceil(math.log(gamma**k) / math.log(gamma)), k)


@ends("survived", x=st.floats(0.29, 1))
def floor_at_the_end_of_a_range(x):
    return at_least(math.floor(100 * x), 29)


@ends("survived", p=distributions())
def weights_sum_to_one_as_a_truth_value(p):
    return equal(int(p.sum() == 1), 1)


@ends("survived", x=st.floats(0, 5000))
def sigmoid_is_below_one(x):
    return equal(bool(1 / (1 + math.exp(-x)) < 1), True)


@ends("survived", a=arrays(3, 3, low=-1, high=1))
def weak_norms(a):
    return equal(bool(np.linalg.norm(a, 2) <= np.linalg.norm(a)), True)


@ends("survived", rows=st.tuples(*[distributions(3)] * 3).map(np.array))
def a_chain_has_a_stationary_law(rows):
    return at_most(np.linalg.matrix_rank(np.eye(3) - rows, tol=1e-12), 2)


@ends("survived", mdp=tabular_mdps(), policy=policies)
def no_policy_beats_the_best_as_a_truth_value(mdp, policy):
    return equal((policy_values(mdp, policy) <= solve(mdp).values + 1e-9).all(), True)


@ends("survived vacuous", {"m": (4, 512)}, g=reals(0.05, 0.6))
def rounding_in_an_event(m, g):
    return at_most(float(g + g * g / (1 - g) < g / (1 - g)), 1 / m).up_to_constant()


@ends("survived vacuous", {"m": (4, 512)}, mdp=tabular_mdps(2, 2))
def rounding_in_an_event_of_an_mdp(m, mdp):
    g = mdp.gamma
    return at_most(float(g + g * g / (1 - g) < g / (1 - g)), 1 / m).up_to_constant()


@ends("survived", {"n": (10, 10**12)})
def cancellation_is_no_growth(n):
    return at_most(n * abs(math.e - (1 + 1 / n) ** n), 1).up_to_constant()


@ends("refuted", n=st.integers(2, 500))
def a_root_is_never_whole(n):
    return equal(math.ceil(math.sqrt(n)), math.floor(math.sqrt(n)) + 1)


@ends("refuted", a=arrays(3, 3, low=-1, high=1))
def strict_norms(a):
    assume(a.any())
    return equal(bool(np.linalg.norm(a, 2) < np.linalg.norm(a)), True)


@ends(NO_PASS, mdp=tabular_mdps(min_actions=2), policy=policies)
def every_policy_is_strictly_worse(mdp, policy):
    return equal((policy_values(mdp, policy) < solve(mdp).values).all(), True)


@ends("survived", mdp=tabular_mdps(gammas=st.integers(1, 300).map(lambda h: 1 - 1 / h)))
def ceiling_of_an_mdps_horizon(mdp):
    return equal(math.ceil(1 / (1 - mdp.gamma)), round(1 / (1 - mdp.gamma)))


@ends("survived", k=st.integers(1, 20))
def horizons_from_settings(k, *, gamma=0.99):
    return equal([k * int(1 / (1 - each)) for each in (gamma, SETTINGS["gamma"], OPTIONS.gamma)], 100 * k)


@ends("survived", n=st.integers(2, 20))
def horizons_in_a_loop(n):
    return equal([int(1 / (1 - (1 - 1 / h))) for h in range(1, n)], list(range(1, n)))


@ends("refuted", n=st.integers(1, 60))
def a_real_miss_behind_a_jump(n):
    return all_of(equal(math.floor(1 / n * n), 1), at_least(abs(n - 49), 1))


@ends("survived", m=st.integers(1, 2))
def an_exact_tail_with_a_tie(m, rng):
    event = rng.binomial(20 * m, 0.5) / (20 * m) - 0.5 > 0.05
    return equal(bool(event), False).with_probability(stats.binom.cdf(11 * m, 20 * m, 0.5))


# What integers mean


@ends("refuted", k=st.integers(0, 1))
def size_of_a_set(k):
    return equal(len({k, 0, 1}), 3)


@ends("refuted", k=st.integers(0, 2))
def a_key(k):
    return equal({0: 1, 1: 1, 2: 2}.get(k, 1), 1)


@ends("refuted", order=st.permutations(range(3)).map(np.array), x=arrays(3))
def indices(order, x):
    return at_most(x[order][0], x[order[1]] + len({*order} - {0, 1, 2}))


@cache
def _excess(n, shift):
    return (n + shift / 3) - n - shift / 3


@ends("survived", n=st.integers(10**10, 10**12))
def a_cache_keeps_no_rounding(n):
    return equal(_excess(n, 1), 0)


class Rates:
    @staticmethod
    @cache
    def third(n):
        return (n + 1 / 3) - n


@ends("survived", n=st.integers(1, 10**12))
def nor_does_a_memo_or_a_method(n):
    return equal([MEMO.setdefault(n, (n + 1 / 3) - n), Rates.third(n)], 1 / 3)


@ends("refuted", n=st.integers(1, 100))
def a_number_or_an_array(n):
    return at_most((np.full(3, n) if isinstance(n, int) else n).sum(), 250)


@ends("refuted", x=reals())
def a_write_through_a_view(x):
    table = np.zeros((2, 2))
    np.ravel(table)[0] = x
    return at_most(table.sum(), 0.9)


# Misses that the tolerance or the arithmetic hides


@ends(NO_PASS, t=st.integers(250, 1000))
def bound_of_zero(t):
    return at_most(0.9**t - 0.8**t, 0)


@ends(NO_PASS, t=st.integers(10**4, 10**5))
def sides_that_underflow(t):
    return at_most(0.9**t, 0.8**t)


@ends(NO_PASS, n=st.integers(10**10, 10**12))
def large_sides(n):
    return at_most(n + 1.5, n)


@ends(NO_PASS, n=st.integers(10**17, 10**18))
def sides_too_large_for_a_double(n):
    return at_most(n + 1.5, n)


@ends(NO_PASS, t=st.integers(250, 1000))
def a_tail_beside_one(t):
    return at_most(1 + 0.9**t, 1)


@ends(NO_PASS, x=reals(), t=st.integers(500, 900))
def a_real_miss_behind_noise(x, t):
    return all_of(equal((x + 0.1) - 0.1, x), at_most(0.9**t, 0))


@ends(NO_PASS, mdp=tabular_mdps(gammas=st.floats(0.5, 0.6)))
def tail_of_a_chain(mdp):
    return at_most(np.linalg.matrix_power(mdp.gamma * mdp.transitions[:, 0], 60).sum(), 0)


@ends(NO_PASS, mdp=tabular_mdps())
def a_large_term_beside_a_value(mdp):
    return at_most(1e10 + solve(mdp).values.clip(max=1), 1e10)


@ends("refuted", x=st.floats(1e17, 1e18))
def a_miss_that_rounding_hides(x):
    return at_most((x + 1) - x, 0.5)


@ends("refuted", x=st.floats(800, 900))
def both_sides_overflow(x):
    return at_most(np.exp(x + 1), np.exp(x))


@ends("refuted", eps=magnitudes(1e-8, 1))
def pseudo_inverse(eps):
    return at_most(np.linalg.pinv(np.diag([1, eps])).max(), 1e4)


@ends("refuted", eps=magnitudes(1e-8, 1))
def least_squares(eps):
    return at_most(np.linalg.lstsq(np.diag([1, eps]), np.ones(2), rcond=None)[0], 1e4)


@ends("survived", x=reals(0, 100))
def typed_tenths(x):
    yield equal(0.1 * x + 0.2 * x, 0.3 * x)
    yield at_most(x * (1 - 0.9999), x / 10_000)
    yield at_least(x / (1 - 0.97), 100 * x / 3)
    yield equal(math.sin(math.pi) * x + 3 * (1 / 3) - 1, 0)


@ends("survived", mdp=tabular_mdps())
def typed_tenths_beside_an_mdp(mdp):
    return at_most((0.1 + 0.2) * solve(mdp).values - 0.3 * solve(mdp).values, 0)


@ends(
    "survived", weights=st.lists(st.floats(0, 1), min_size=1).filter(sum).map(lambda w: np.array(w) / sum(w))
)
def weights_that_the_strategy_normalized(weights):
    yield equal(weights.sum(), 1)
    yield at_most(special.entr(weights).sum(), math.log(len(weights)))


@ends("survived", n=st.integers(1, 300))
def a_sum_that_wide_numbers_do_not_reach(n):
    return equal(sum(1 / (k * (k + 1)) for k in range(1, n + 1)), n / (n + 1))


@ends("survived", n=st.integers(1, 10**6), delta=magnitudes(1e-9, 0.5))
def a_bound_at_its_own_value(n, delta):
    return equal(2 * np.exp(-2 * n * RADIUS(n=n, delta=delta) ** 2), delta)


@ends("survived", a=arrays(3, 3, low=-3, high=3).map(lambda a: a + a.T))
def an_exponential_that_scipy_approximates(a):
    return equal(np.trace(linalg.expm(2 * a)), np.trace(linalg.expm(a) @ linalg.expm(a)))


@ends("survived", x=reals(1, 2))
def code_that_asks_for_a_type(x):
    return at_most(x if type(x).__name__ == "float" else 9, 2)


@ends("survived", gamma=discounts(0.9))
def a_series_that_is_summed_far_enough(gamma):
    return equal(sum(gamma**t for t in range(400)), 1 / (1 - gamma))


@ends("survived", x=st.floats(0, 2 * math.pi))
def a_period_at_the_end_of_its_range(x):
    return equal(math.sin(x + 2 * math.pi), math.sin(x))


# Probabilities


@ends("refuted", n=st.integers(1, 50))
def given_an_event(n, rng):
    u = rng.random()
    assume(u < 0.2)
    return at_least(u, 0.5).with_probability(0.7)


@ends("refuted")
def given_a_rare_event(rng):
    assume(rng.random() < 0.02)
    return at_most(rng.random(), 0.5).with_probability(0.9)


@ends("survived", n=st.integers(1, 50))
def exactly_p_given_an_event(n, rng):
    u = rng.random()
    assume(u < 0.5)
    return at_least(u, 0.05).with_probability(0.9)


@ends(NO_PASS, n=st.integers(1, 50))
def a_hundred_times_too_often(n, rng):
    return at_most(rng.random(), 1 - 1e-4).with_probability(1 - 1e-6)


@ends(NO_PASS)
def a_rare_event_as_a_truth_value(rng):
    return at_most(float(rng.random() < 2e-4), 0.5).with_probability(1 - 1e-5)


@ends(NO_PASS, x=reals())
def a_fifth_too_often(x, rng):
    return at_most(rng.random(), 0.94).with_probability(0.95)


@ends("survived", x=reals())
def exactly_one_in_a_thousand(x, rng):
    return at_most(rng.random(), 0.999).with_probability(0.999)


@ends(NO_PASS, t=st.integers(250, 400))
def a_tiny_miss_in_every_trial(t, rng):
    return at_most(0.9**t * (1 + rng.random()), 0.8**t).with_probability(0.95)


@ends(NO_PASS, t=st.integers(250, 400))
def a_tiny_miss_of_a_mean(t, rng):
    return at_most(0.9**t * (1 + rng.random()), 0.8**t).in_expectation(between=(0, 1e-10))


# Hidden constants


@ends("doubted", {"m": (8, 4096)})
def starts_late(m):
    return at_most(float(m >= 600), 1 / m).up_to_constant()


@ends("doubted", {"m": (8, 4096)})
def starts_on_the_last_rung(m):
    return at_most(float(m >= 3000), 1 / m).up_to_constant()


@ends("doubted", {"m": (8, 4096)})
def is_level_and_then_grows(m):
    return at_most(1 + m * (m >= 1500), 1).up_to_constant()


@ends("survived", {"m": (8, 4096)})
def starts_late_and_stays(m):
    return at_most(float(m >= 3000), 1).up_to_constant()


@ends("survived", {"m": (8, 4096)})
def starts_late_and_levels_off(m):
    return at_most(max(m - 600, 0), m).up_to_constant()


@ends("doubted vacuous inconclusive", {"m": (16, 10**5)})
def never_seen(m, rng):
    return at_most(float(rng.random() < 0.1 / m), 1 / m**2).in_expectation().up_to_constant()


@ends("doubted vacuous inconclusive", {"m": (2, 128)})
def never_seen_on_any_rung(m, rng):
    return at_most(float(rng.random() < 1e-7), 1 / m).in_expectation().up_to_constant()


@ends("survived vacuous", {"m": (16, 10**5)})
def never_seen_under_a_lower_bound(m, rng):
    return at_least(float(rng.random() < 0.1 / m), 1 / m).in_expectation().up_to_constant()


@ends("survived", {"n": (2, 128)})
def an_event_that_becomes_rare_fast_enough(n, rng):
    return at_most(float(abs(rng.normal(size=n).mean()) > 0.5), n**-0.5).in_expectation().up_to_constant()


# Search


@ends("refuted", eps=reals(0, 1e-7))
def small_range(eps):
    return at_most(1e8 * eps, 1)


@ends("refuted", x=arrays(2, low=-1e-9, high=1e-9))
def inside_a_small_box(x):
    return equal(bool(0.2e-9 < x[0] < 0.4e-9), False)


@ends("refuted", x=magnitudes(1, 1.0001))
def a_narrow_range_of_magnitudes(x):
    return equal(bool(1.00002 < x < 1.00004), False)


@ends("refuted", gamma=reals(0.999999, 0.9999999))
def a_narrow_range_near_one(gamma):
    return equal(bool(2e6 < 1 / (1 - gamma) < 3e6), False)


@ends("refuted", gamma=discounts(1 - 1e-9))
def just_inside_an_end(gamma):
    return equal(bool(2e6 < 1 / (1 - gamma) < 9e8), False)


@ends("refuted", a=reals(-5, 5), b=reals(-5, 5))
def raises_in_places(a, b):
    return equal(math.log(1 + math.exp(b - a)), math.log(1 + math.exp(b) - math.exp(a)))


@ends("refuted", x=reals(-20, 1))
def raises_nearly_everywhere(x):
    return at_most(math.sqrt(x), 0.9)


@ends("refuted", x=reals(-1, 1), y=lambda x: st.floats(0, x))
def its_strategy_raises_in_places(x, y):
    return at_most(y, 0.95)


@ends("inconclusive", x=reals(-1, 1))
def raises_and_is_true_elsewhere(x):
    return at_most(math.sqrt(x), 1)


@ends("refuted", a=reals(-5, 5), mu=reals(-5, 5), sigma=reals(0.1, 5))
def shrinks_to_an_artefact(a, mu, sigma):
    slope = (stats.norm.logpdf(a, mu, sigma + 1e-5) - stats.norm.logpdf(a, mu, sigma - 1e-5)) / 2e-5
    return equal(slope, -1 / sigma + (a - mu) ** 2 / sigma**2)
