"""True facts that floating point seems to break, and false ones that fail only at an extreme.

Each is written as a user would write it, with no care for overflow or cancellation.
"""

import math
from fractions import Fraction

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from scipy import special, stats
from scipy.special import logsumexp

from gammaregret import at_least, at_most, claim, equal
from gammaregret.mdps import solve
from gammaregret.theory.strategies import tabular_mdps

TRUE, FALSE = {}, {}  # name → claim

REALS = st.floats(allow_nan=False, allow_infinity=False)
POSITIVE = st.floats(0, exclude_min=True, allow_infinity=False)
LARGE = st.floats(-1e12, 1e12)
GAMMAS = st.floats(0, 1, exclude_max=True)


def lists(numbers, least=1):
    return st.lists(numbers, min_size=least, max_size=8)


def vectors(numbers, dtype=float):
    return hnp.arrays(dtype, st.integers(1, 6), elements=numbers)


def entered(facts):
    def enter(**over):
        def register(function):
            facts[function.__name__] = claim(over=over)(function)
            return function

        return register

    return enter


true, false = entered(TRUE), entered(FALSE)

# Overflow


@true(xs=lists(REALS))
def mean_is_at_most_max(xs):
    return at_most(np.mean(xs), max(xs))


@true(a=REALS, b=REALS)
def midpoint_is_between(a, b):
    yield at_most((a + b) / 2, max(a, b))
    yield at_least((a + b) / 2, min(a, b))


@true(x=vectors(REALS))
def two_norm_is_at_most_one_norm(x):
    return at_most(np.linalg.norm(x), np.abs(x).sum())


@true(a=POSITIVE, b=POSITIVE)
def geometric_mean_is_at_most_arithmetic(a, b):
    return at_most(math.sqrt(a * b), (a + b) / 2)


@true(x=vectors(st.floats(-1e4, 1e4)))
def log_sum_exp_is_near_max(x):
    value = np.log(np.exp(x).sum())
    yield at_most(value, x.max() + np.log(len(x)))
    yield at_least(value, x.max())


@true(x=vectors(st.floats(-2000, 2000)))
def softmax_sums_to_one(x):
    return equal((np.exp(x) / np.exp(x).sum()).sum(), 1)


@true(x=REALS)
def one_plus_x_is_at_most_exp(x):
    return at_most(1 + x, math.exp(x))


@true(a=REALS, b=REALS)
def young(a, b):
    return at_most(a * b, a**2 / 2 + b**2 / 2)


@true(x=vectors(st.integers(0, 2**62), np.int64))
def sum_of_counts_is_at_least_each(x):
    return at_least(x.sum(), x.max())


@true(x=vectors(st.integers(-100, 100), np.int8))
def squares_of_small_integers_are_not_negative(x):
    return at_least(x * x, 0)


# Underflow


@true(x=vectors(REALS))
def unit_vector_has_norm_one(x):
    assume(x.any())
    return equal(np.linalg.norm(x / np.linalg.norm(x)), 1)


@true(ps=lists(st.floats(0, 1, exclude_min=True)))
def log_of_product_is_sum_of_logs(ps):
    return equal(np.log(np.prod(ps)), np.log(ps).sum())


@true(gamma=st.floats(0.01, 0.99), t=st.integers(1, 5000))
def root_of_power(gamma, t):
    return equal((gamma**t) ** (1 / t), gamma)


@true(x=POSITIVE)
def root_of_square_over_itself(x):
    return equal(np.sqrt(x * x) / x, 1)


# Cancellation


@true(xs=lists(LARGE))
def deviations_sum_to_zero(xs):
    return equal(sum(x - np.mean(xs) for x in xs), 0)


@true(x=vectors(LARGE))
def variance_is_not_negative(x):
    return at_least(np.mean(x**2) - np.mean(x) ** 2, 0)


@true(x=vectors(LARGE))
def two_formulas_for_the_variance(x):
    return equal(np.mean(x**2) - np.mean(x) ** 2, np.var(x))


@true(a=REALS, b=REALS)
def adding_and_taking_away(a, b):
    return equal((a + b) - b, a)


@true(a=LARGE, b=LARGE, c=LARGE)
def addition_is_associative(a, b, c):
    return equal((a + b) + c, a + (b + c))


@true(xs=lists(REALS, 2))
def telescoping(xs):
    return equal(np.diff(xs).sum(), xs[-1] - xs[0])


@true(a=LARGE, b=LARGE)
def difference_of_squares(a, b):
    return equal(a * a - b * b, (a - b) * (a + b))


@true(x=vectors(LARGE), y=lambda x: hnp.arrays(float, len(x), elements=LARGE))
def cauchy_schwarz_as_a_difference(x, y):
    return at_least((x @ x) * (y @ y) - (x @ y) ** 2, 0)


@true(gamma=GAMMAS, n=st.integers(1, 50))
def geometric_series(gamma, n):
    return equal(sum(gamma**t for t in range(n)), (1 - gamma**n) / (1 - gamma))


@true(x=POSITIVE)
def log_of_one_plus_x_over_x(x):
    yield at_most(math.log(1 + x) / x, 1)
    yield at_least(math.log(1 + x) / x, 1 / (1 + x))


@true(n=st.integers(1, 10**18))
def compound_interest_is_below_e(n):
    yield at_most((1 + 1 / n) ** n, math.e)
    yield at_least((1 + 1 / n) ** n, 2)


@true(x=st.floats(1, 1e300))
def difference_of_roots(x):
    return at_least((np.sqrt(x + 1) - np.sqrt(x)) * 2 * np.sqrt(x + 1), 1)


@true(x=st.floats(-300, 300))
def hyperbolic_identity(x):
    return equal(np.cosh(x) ** 2 - np.sinh(x) ** 2, 1)


@true(x=st.floats(0, 1, exclude_min=True))
def one_minus_cosine(x):
    return at_least((1 - math.cos(x)) / x / x, 0.45)


@true(x=vectors(st.floats(-1e15, 1e15)), c=st.floats(-1e15, 1e15))
def log_sum_exp_shifts(x, c):
    return equal(logsumexp(x + c) - c, logsumexp(x))


# Linear algebra


@true(x=hnp.arrays(float, (4, 2), elements=st.floats(-1e6, 1e6)))
def gram_matrix_has_no_negative_eigenvalue(x):
    return at_least(np.linalg.eigvalsh(x @ x.T), 0)


@true(x=hnp.arrays(float, (2, 3), elements=st.floats(-1e3, 1e3)), ridge=st.floats(1e-12, 1))
def leverage_is_at_most_one(x, ridge):
    return at_most(x[0] @ np.linalg.solve(x.T @ x + ridge * np.eye(3), x[0]), 1)


@true(a=hnp.arrays(float, (3, 3), elements=st.floats(-1e5, 1e5)))
def determinant_of_a_square(a):
    return equal(np.linalg.det(a @ a), np.linalg.det(a) ** 2)


@true(a=hnp.arrays(float, (3, 3), elements=st.floats(-1e6, 1e6)))
def gram_matrix_has_the_same_rank(a):
    return equal(np.linalg.matrix_rank(a.T @ a), np.linalg.matrix_rank(a))


@true(diagonal=vectors(st.floats(1e-9, 1e9)))
def pseudo_inverse_is_the_inverse(diagonal):
    return equal(np.linalg.pinv(np.diag(diagonal)) @ np.diag(diagonal), np.eye(len(diagonal)))


# Functions that saturate without a flag


@true(n=st.integers(1, 500))
def factorial_is_at_most_a_power(n):
    return at_most(np.log(special.factorial(n)), n * np.log(n))


@true(x=st.floats(-100, 100))
def quantile_undoes_the_distribution(x):
    return equal(stats.norm.ppf(stats.norm.cdf(x)), x)


@true(x=st.floats(1e-12, 1))
def slope_of_exp_with_a_local_import(x):
    from math import exp

    return at_least((exp(x) - 1) / x, 1)


# Low precision, and jumps that rounding crosses


@true(x=vectors(st.floats(-1000, 1000, width=32), np.float32))
def single_precision_mean(x):
    return equal(x.mean() * len(x), x[::-1].sum())


@true(x=st.floats(0.001, 1000), n=st.integers(1, 100))
def floor_of_a_multiple(x, n):
    return equal(math.floor(n * x / x), n)


@true(k=st.integers(1, 60), base=st.integers(2, 10))
def ceiling_of_a_logarithm(k, base):
    return equal(math.ceil(math.log(base**k) / math.log(base)), k)


# MDPs


@true(mdp=tabular_mdps(gammas=st.floats(0.99, 0.99999)))
def law_of_total_variance(mdp):
    """The variance of the return, by its second moment and by the variances of single steps."""
    moves, rewards, gamma, one = mdp.transitions[:, 0], mdp.rewards[:, 0], mdp.gamma, np.eye(mdp.n_states)
    values = np.linalg.solve(one - gamma * moves, rewards)
    second = np.linalg.solve(one - gamma**2 * moves, rewards**2 + 2 * gamma * rewards * (moves @ values))
    local = gamma**2 * (moves @ values**2 - (moves @ values) ** 2)
    return equal(second - values**2, np.linalg.solve(one - gamma**2 * moves, local))


@true(mdp=tabular_mdps(gammas=st.floats(0.99, 0.99999)))
def variance_of_the_optimal_value(mdp):
    values = solve(mdp).values
    return at_least(mdp.transitions @ values**2 - (mdp.transitions @ values) ** 2, 0)


# False at a tie or a jump


@false(x=st.floats(0, 10))
def ceiling_is_floor_plus_one(x):
    return equal(math.ceil(x), math.floor(x) + 1)


@false(x=vectors(st.floats(0, 1)))
def one_action_is_greedy(x):
    return equal((x == x.max()).sum(), 1)


@false(x=st.floats(-1, 1))
def sign_has_size_one(x):
    return equal(abs(np.sign(x)), 1)


@false(x=vectors(st.floats(-5, 5)))
def half_are_above_the_median(x):
    return at_least((x > np.median(x)).sum(), len(x) // 2)


@false(a=st.floats(0, 1), b=st.floats(0, 1))
def one_of_two_is_larger(a, b):
    return equal(float(a > b) + float(b > a), 1)


@false(x=st.floats(0, 1))
def bin_is_in_range(x):
    return at_most(int(10 * x), 9)


@false(a=hnp.arrays(float, (2, 2), elements=st.floats(-9, 9)))
def square_has_the_same_rank(a):
    return equal(np.linalg.matrix_rank(a @ a), np.linalg.matrix_rank(a))


@false(p=st.floats(0, 1), q=st.floats(0, 1))
def divergence_is_finite(p, q):
    return equal(bool(np.isinf(special.rel_entr(p, q))), False)


# False at a huge argument


@false(x=st.floats(1, 1e300))
def logarithm_is_bounded(x):
    return at_most(math.log(x), 500)


@false(x=POSITIVE)
def small_power_is_below_logarithm(x):
    return at_most(x**0.02, 3 + np.log1p(x))


@false(x=REALS)
def square_is_below_a_large_multiple(x):
    return at_most(x * x, 1e100 * (1 + abs(x)))


@false(xs=lists(st.floats(1e200, 1e300)))
def huge_mean_is_at_most_min(xs):
    return at_most(np.mean(xs), min(xs))


@false(n=st.integers(2**60, 2**70))
def huge_integer_is_its_successor(n):
    return at_most(n + 1, n)


@false(x=st.floats(0, 1, exclude_min=True))
def log_of_a_chance_is_bounded(x):
    return at_least(np.log(x), -600)


@false(n=st.integers(1, 500))
def factorial_is_at_most_an_exponential(n):
    return at_most(np.log(special.factorial(n)), 4 * n)


# False by little


@false(x=st.floats(0, 4))
def sine_is_a_millionth_below_one(x):
    return at_most(math.sin(min(x, math.pi / 2)), 1 - 1e-6)


@false(x=vectors(st.floats(1, 100)))
def norm_is_off_by_a_millionth(x):
    return equal(np.linalg.norm(x), np.sqrt(x @ x) * (1 + 1e-6))


@false(a=st.floats(1e8, 1e12), b=st.floats(1e8, 1e12))
def large_means_are_a_millionth_apart(a, b):
    return at_most(np.sqrt(a * b) * (1 + 1e-6), (a + b) / 2)


@false(mdp=tabular_mdps())
def value_is_a_millionth_below_the_horizon(mdp):
    return at_most(solve(mdp).values, (1 - 1e-6) / (1 - mdp.gamma))


@false(q=st.fractions(0, 1))
def fraction_is_off_in_the_thirtieth_place(q):
    return at_most(q + Fraction(1, 10**30), q)


@false(x=vectors(LARGE))
def deviations_from_the_median_sum_to_zero(x):
    return equal((x - np.median(x)).sum(), 0)
