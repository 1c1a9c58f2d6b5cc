"""Confirm the stored witness of each refuted reading of Liu (2022), in rationals or to 50 digits.

Only the numbers of the example come from the ledger. The formulas are written afresh from the thesis.
"""

from fractions import Fraction
from itertools import accumulate, count, islice, product
from math import prod
from pathlib import Path

import mpmath
import numpy as np
import pytest
from mpmath import log, mpf, sqrt

from gammaregret.theory.ledger import LEDGER

P = Fraction(1, 20)
CONFIRMATIONS = {}


def readings(*verdicts):
    return [id for id, claim in LEDGER.items() if id.startswith("liu/") and claim.expected in verdicts]


@pytest.mark.parametrize("id", readings("refuted"))
def test_the_stored_witness_is_confirmed(id):
    assert id in CONFIRMATIONS, f"{id} is expected to be refuted: confirm its first example in this file"
    with mpmath.workdps(50):
        CONFIRMATIONS[id](**LEDGER[id].examples[0])


@pytest.mark.parametrize("id", readings("refuted", "vacuous"))
def test_the_errata_list_the_reading(id):
    assert f"| `{id}` |" in (Path(__file__).parents[3] / "docs/errata.md").read_text(encoding="utf-8")


def confirms(id):
    return lambda confirmation: CONFIRMATIONS.setdefault(id, confirmation)


def exact(stored):
    """The simple fractions that the stored doubles stand for."""
    if np.ndim(stored):
        return [exact(entry) for entry in stored]
    fraction = Fraction(float(stored)).limit_denominator(10**6)
    assert float(fraction) == pytest.approx(stored, rel=1e-15, abs=0)
    return fraction


def real(fraction):
    return mpf(fraction.numerator) / fraction.denominator


def rounds_to(value, figure):
    return abs(value - mpf(figure)) <= mpf(10) ** -len(figure.partition(".")[2]) / 2


def one_state(mdp):
    """Its rewards and discount."""
    assert exact(mdp.transitions) == [[[1]] * mdp.n_actions]
    assert not mdp.bernoulli
    return exact(mdp.rewards[0]), exact(mdp.gamma)


# Chapters 1 and 3


@confirms("liu/ex-1.2-literal")
def crossing_loses_at_2n_plus_1(middle, stay, leave, rich):
    stay, leave, rich = exact([stay, leave, rich])
    assert 0 <= leave <= stay <= 1
    assert 3 <= rich <= 4

    def totals(steps):
        return leave - middle + (steps - middle - 1) * rich, steps * stay

    assert totals(2 * middle + 1) == (2, 3)
    assert totals(2 * middle + 2) == (5, 4)


@confirms("liu/eq-3.5-literal")
def an_agent_may_always_play_the_best_action(agent, gamma, actions, steps, best):
    assert agent == f"always-{best}"
    assert Fraction(2, 3) < exact(gamma) < 1
    assert 30 <= actions <= steps * (1 - exact(gamma))
    leak = real(1 - exact(gamma))
    epsilon = sqrt(actions * leak / steps) / 24
    plays, in_0 = 0, mpf(1)
    for _ in range(steps):
        plays, in_0 = plays + in_0, in_0 * (1 - leak - epsilon) + (1 - in_0) * leak
    bound = (
        mpf(steps) / (2 * actions)
        + 1 / (2 * actions * leak)
        + epsilon * steps / 2 * sqrt(steps / (actions * leak))
        + epsilon * steps / (2 * leak * sqrt(actions))
    )
    assert plays > bound
    assert rounds_to(plays, "45.33")
    assert rounds_to(bound, "3.81")


# Chapter 4


def bonus(t, pairs, gamma):
    """b_t of Algorithm 2."""
    return 2 / real(1 - gamma) * sqrt(log(mpmath.pi**2 * pairs * t**2 / real(P)) / (real(1 - gamma) * t))


@confirms("liu/thm-4.2.1-literal")
def the_second_action_is_never_tried(mdp, steps):
    """While Q(first) > H, which the second action still has, the first is played and each step loses 1.

    An update is increasing in both tables and in the bonus, so rounding all of them down bounds Q below.
    """
    rewards, gamma = one_state(mdp)
    assert rewards == [0, 1]
    top, bottom = gamma.as_integer_ratio()
    unit = (bottom - top) * 10**50  # Q is held in whole multiples of 1/unit, of which H is one.
    horizon = bottom * 10**50
    q, least_bonus, good_until = [horizon, horizon], 0, 0  # The first two steps are ties.
    for h in range(1, steps + 1):
        turn, t = h % 2, (h + 1) // 2
        if t > good_until:  # b_t falls with t, so a slightly later one bounds it below.
            good_until = t + t // 1000
            least_bonus = int(bonus(good_until, 2, gamma) * unit * (1 - mpf("1e-40")))
        target = least_bonus + top * q[1 - turn] // bottom
        # α_t = (2 − γ)/(1 + t − γ)
        q[turn] += (2 * bottom - top) * (target - q[turn]) // ((1 + t) * bottom - top)
        assert q[turn] > horizon

    def bound(T):
        root = sqrt(2 * T * log(mpmath.pi**2 * 2 * T**2 / real(P)))
        return 14 * root / real(1 - gamma) ** 1.5 + 8 / real(1 - gamma)

    assert steps > bound(steps)
    assert rounds_to(bound(steps), "483674.876")
    assert bound(465_828) > 465_828  # bound(T)/T falls with T, so this is the first crossing.
    assert bound(465_829) < 465_829


@confirms("liu/lem-4.2.2-i-literal")
def the_lower_side_needs_its_root(gamma, t, C):
    gamma, log_c = exact(gamma), log(C)
    assert log_c >= 1
    alpha = {i: (2 - gamma) / (1 + i - gamma) for i in range(1, t + 1)}
    weights = {i: alpha[i] * prod(1 - alpha[j] for j in range(i + 1, t + 1)) for i in alpha}
    middle = sum(real(weight) * sqrt((log_c + log(i)) / i) for i, weight in weights.items())
    assert rounds_to((log_c + log(t)) / sqrt(t), "4.007")
    assert rounds_to(middle, "2.002")


@confirms("liu/proof-4.2.1-delta-literal")
def the_bonus_lifts_delta_above_the_horizon(mdp, steps):
    assert one_state(mdp) == ([0], 0)  # So G_h = 0, δ_h is the table's one entry, and H = 1.
    q, deltas = [mpf(1), mpf(1)], []
    for h in range(1, steps + 1):
        turn, t = h % 2, (h + 1) // 2
        deltas.append(q[turn])
        q[turn] += mpf(2) / (1 + t) * (bonus(t, 1, Fraction(0)) - q[turn])
    assert max(deltas[:-1]) <= 1 < deltas[-1]
    assert rounds_to(deltas[-1], "4.598")


@confirms("liu/proof-4.2.1-counts-literal")
def two_tables_count_more_than_one(mdp, steps):
    assert len(one_state(mdp)[0]) == 1  # So step h finds (h − 1) // 2 earlier visits in its table.
    earlier = ((h - 1) // 2 for h in count(1))
    sums = dict(enumerate(islice(accumulate(1 / sqrt(n) if n else 0 for n in earlier), steps), start=1))
    assert 2 * sqrt(steps) < sums[steps] <= 2 * sqrt(2 * steps)
    assert rounds_to(sums[steps], "8.04")
    assert min(T for T, total in sums.items() if total > 2 * sqrt(T)) == 16
    assert rounds_to(sums[16], "8.04")


# Chapter 5


@confirms("liu/lem-5.4.11-literal")
def a_large_kernel_outgrows_the_logarithm(**point):
    ((entry,),), ridge = exact(point["K"]), exact(point["lambda"])
    pseudo, effective = log(real(1 + entry / ridge)), real(entry / (entry + ridge))
    bound = log(mpmath.e * real((1 + ridge) / ridge)) * effective
    assert pseudo > bound
    assert rounds_to(pseudo, "4.615")
    assert rounds_to(bound, "1.676")


@confirms("liu/lem-5.4.20-literal")
def unreached_directions_count_too(world, ridge, beta, steps):
    (a, b), (c, d) = exact(world.gram.matrix)
    assert a * d - b * c > 0  # The RKHS has two dimensions, and Ŵ_1 = I/λ.
    squared_norm, squared_bound = 2 / exact(ridge) ** 2, steps / exact(ridge) ** 2
    assert (squared_norm, squared_bound) == (2, 1)


@confirms("liu/lem-5.4.22-lower-literal")
def the_cap_leaves_too_small_a_bonus(world, rho, ridge, steps):
    rewards, gamma = one_state(world.mdp)
    assert (rewards, gamma, steps) == ([1, 1], 0, 2)  # So Q* = H = 1.
    rho, ridge = exact([rho, ridge])
    (first, cross), (_, second) = exact(world.gram.matrix)
    assert Fraction(1, 4) <= second <= first <= 1
    # K has full rank, so ε = σ = 0. The reward and M1 are both the constant 1, and this is its squared norm.
    assert 0 < (first - 2 * cross + second) / (first * second - cross**2) <= rho**2

    def second_value(factor):
        beta = min(3 * real(rho) * sqrt(real(ridge)), factor * sqrt(real(steps + ridge)))
        assert beta * sqrt(real(second / ridge)) > 1  # Step 1 is a tie at H, so it plays the first action.
        estimate, squared_width = cross / (first + ridge), (second - cross**2 / (first + ridge)) / ridge
        return real(estimate) + beta * sqrt(real(squared_width))

    assert second_value(2) < 1 < second_value(3)
    assert rounds_to(second_value(2), "0.97523")


@confirms("liu/lem-5.4.22-upper-as-used")
def the_successor_has_the_larger_width(world, rho, ridge, steps):
    assert exact(world.mdp.transitions) == [[[0, 1]], [[1, 0]]]
    assert exact(world.mdp.rewards) == [[0], [0]]  # So Q* = 0.
    assert exact(world.gram.matrix) == [[1, 0], [0, 1]]  # So ε = σ = 0, and ‖M‖² = 2.
    gamma, rho, ridge = exact([world.mdp.gamma, rho, ridge])
    horizon = 1 / (1 - gamma)
    squared_beta = (3 * rho * horizon) ** 2 * ridge
    assert rho**2 >= 2
    assert squared_beta < (2 * horizon) ** 2 * (steps + ridge)  # Neither cap binds.

    def bonus_after(visits):
        square = squared_beta / (visits + ridge)
        root = Fraction(int(sqrt(square.numerator)), int(sqrt(square.denominator)))
        assert root**2 == square
        return root

    q, bonuses = {(0, 0): 0, (0, 1): 0}, {}
    for t, state in product(range(1, steps + 1), (0, 1)):
        visits = (t - state) // 2  # Before step t. The run starts in state 0.
        bonuses[t, state] = bonus_after(visits)
        estimate = visits * gamma * q[t - 1, 1 - state] / (visits + ridge)
        q[t, state] = min(estimate + bonuses[t, state], horizon)
    bound = 2 * sum(gamma ** (steps - tau) * bonuses[tau, 0] for tau in range(1, steps + 1))
    assert q[steps, 0] == Fraction(57999, 760000) > bound == Fraction(279, 3800)
    assert q[steps, 0] <= gamma * q[steps - 1, 1] + 2 * bonuses[steps, 0]  # The one-step form holds.
