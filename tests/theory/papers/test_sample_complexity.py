import mpmath
import numpy as np
import pytest

from gammaregret import check
from gammaregret.theory.ledger import LEDGER
from gammaregret.theory.papers.yeh.sample_complexity import LOSS, fewest_samples


@pytest.mark.parametrize(("example", "loss", "bound"), [(0, 0.0101, 0.00067), (1, 0.8, 0.0808)])
def test_the_witnesses_against_the_slide_hold_in_50_digits(example, loss, bound):
    """With Gram = I and J ≤ 4 the first J pairs are picked once, and the regressor shrinks each target."""
    claim = LEDGER["yeh/main-literal"]
    arguments = claim.examples[example]
    points, rounds, rewards = arguments["points"], arguments["rounds"], arguments["mdp"].rewards.ravel()
    with mpmath.workdps(50):
        gamma, noise = mpmath.mpf(arguments["mdp"].gamma), mpmath.mpf(arguments["noise"])
        horizon, q = 1 / (1 - gamma), [mpmath.mpf(r) for r in rewards]
        for _ in range(rounds):
            arrivals = [max(q[:2]), *[max(q[2:])] * 3]
            q = [rewards[z] + gamma * (z < points) * arrivals[z] / (1 + noise**2) for z in range(4)]
        assert q[0] >= q[1]  # So the policy stays in state 0.
        exact_loss = gamma * horizon - rewards[0] * horizon
        beta = 2 * horizon + horizon * mpmath.sqrt(2 * mpmath.log(8 * rounds / 0.05)) / (2 * noise)
        width = mpmath.sqrt(mpmath.log(1 + noise**-2))
        exact_bound = 2 * beta * (gamma * horizon) ** 2 * width + 2 * gamma ** (rounds - 1) * horizon**2
    comparison = claim(**arguments, rng=np.random.default_rng(0))
    assert (comparison.value, comparison.bound) == pytest.approx((float(exact_loss), float(exact_bound)))
    assert (comparison.value, comparison.bound) == pytest.approx((loss, bound), rel=0.01)


@pytest.mark.parametrize(("gamma", "points"), [(0.3, 720), (0.5, 12_000)])
def test_the_horizon(gamma, points):
    assert LOSS.informative_from(S=2, A=2, gamma=gamma, L=20) == pytest.approx(points, rel=0.02)


def test_the_main_theorem_has_informative_random_instances():
    assert check(LEDGER["yeh/main"], effort="quick").failure_limit is not None


def test_no_other_number_of_rounds_needs_fewer_samples():
    sizes = {"S": 2, "A": 2, "gamma": 0.5}
    points, rounds = fewest_samples(LOSS, 0.1, sizes)
    assert LOSS(**sizes, J=points, L=rounds) < 0.1 <= LOSS(**sizes, J=points - 1, L=rounds)
    assert points * rounds == min(np.prod(fewest_samples(LOSS, 0.1, sizes | {"L": n})) for n in range(6, 40))
