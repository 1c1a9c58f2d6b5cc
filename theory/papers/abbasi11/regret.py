"""The regret of OFUL. The shipped agent plays where payoffs stay in [0, 1], and `play` elsewhere."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from hypothesis import strategies as st
from sympy import Max, Symbol, log, sqrt

from ...._base.checks import Floats, Ints
from ....algorithms import OFUL, rollout
from ....mdps import AverageReward, TabularMDP
from ...statements import Bound, Budget, Comparison, at_most, claim
from ...strategies import reals, ridges
from ..symbols import USUAL, L, d, delta, n, ridge
from .bandits import DELTAS, B, R, arm_sets, longest, optimism, parameters, play, sizes

gap = Symbol("gap", positive=True)


def theorem_3(square: Any) -> Bound:
    radius = B * sqrt(ridge) + R * sqrt(2 * log(1 / delta) + d * log(1 + n * square / (ridge * d)))
    expression = 4 * sqrt(n * d * log(ridge + n * square / d)) * radius
    return Bound(expression, trivial=gap * n, horizon=n, where={ridge: Max(1, L**2), gap: 1, **USUAL})


REGRET, AS_IT_READS = theorem_3(L**2), theorem_3(L)
RUNS = 20


class Problem(NamedTuple):
    """With `coins` a payoff is 0 or 1, and `noise` is ½. Otherwise `noise` is the deviation of a normal."""

    arms: Floats
    theta: Floats
    norm: float
    ridge: float
    noise: float
    coins: bool
    steps: int
    delta: float

    @property
    def constants(self) -> dict[str, float]:
        return {"R": self.noise, "B": self.norm, "ridge": self.ridge, "delta": self.delta}

    @property
    def gaps(self) -> Floats:
        means = self.arms @ self.theta
        return np.asarray(means.max(axis=1, keepdims=True) - means)

    @np.errstate(invalid="ignore")
    def most(self, bound: Bound, times: Ints | int) -> Floats:
        return bound(n=times, d=len(self.theta), L=longest(self.arms), **self.constants)


@st.composite
def problems(draw: st.DrawFn, any_ridge: bool, power: float) -> dict[str, Any]:
    """Runs have up to 10^power steps, but `play` is slow, and gets at most 1,000."""
    arms = draw(arm_sets())
    theta = draw(parameters(arms))
    if (largest := np.abs(arms @ theta).max()) > 1e-6:
        theta = theta * (1 - draw(reals(0, 0.9))) / largest
    payoffs = draw(st.sampled_from(["coins", "normal", "sure"]))
    if coins := payoffs == "coins":
        arms = np.where((arms @ theta < 0)[..., None], -arms, arms)
    factors, power = st.just(1.0) | sizes(0, 1), power if coins else min(power, 3)
    return Problem(
        arms,
        theta,
        norm=float(np.linalg.norm(theta)) * draw(factors),
        ridge=draw(ridges(1e-3, 100)) if any_ridge else max(1, longest(arms) ** 2) * draw(factors),
        noise=0.5 if coins else draw(sizes(-2, 0)) if payoffs == "normal" else 0.0,
        coins=coins,
        steps=round(draw(sizes(0, power) | sizes(power - 0.5, power))),
        delta=draw(DELTAS),
    )._asdict()


def choices(problem: Problem, rng: np.random.Generator) -> Ints:
    """The arms that OFUL plays, as [runs, steps]."""
    arms, theta, norm, ridge, noise, coins, steps, delta = problem
    if not coins:
        noises = noise * rng.standard_normal((steps, RUNS)) if noise else np.zeros((steps, 1))
        return np.transpose(
            [arm for arm, _ in play(arms, theta, ridge, noises, optimism(**problem.constants))]
        )
    in_turn = np.roll(np.eye(len(arms)), 1, axis=1)[:, None].repeat(arms.shape[1], axis=1)
    mdp = TabularMDP(in_turn, np.clip(arms @ theta, 0, 1), setting=AverageReward(), bernoulli=True)
    agent = OFUL(arms, ridge=ridge, noise=noise, norm=norm, delta=delta)
    return np.array([rollout(agent, mdp, steps, rng, record=True).actions])


def regret_within(bound: Bound, problem: Problem, rng: np.random.Generator) -> Comparison:
    times = np.arange(1, problem.steps + 1)
    offers = (times - 1) % len(problem.arms)
    lost = problem.gaps[offers, choices(problem, rng)].cumsum(axis=1)
    worst = problem.gaps.max(axis=1)[offers].cumsum()
    most = problem.most(bound, times)
    if bound is AS_IT_READS:
        most = np.ma.masked_invalid(most)
    comparison = at_most(lost, most, trivial=worst)
    return comparison.with_probability(1 - problem.delta, independent=len(lost) > 1)


def random_play_fails(fits: Callable[[Problem], bool]) -> Callable[..., bool]:
    def holds(**arguments: Any) -> bool:
        problem = Problem(**arguments)
        lost = problem.steps * problem.gaps.mean()
        return fits(problem) and bool(lost > 1.2 * problem.most(REGRET, problem.steps))

    return holds


def example(arms: list[list[list[float]]], theta: list[float], **others: Any) -> dict[str, Any]:
    usual = {"norm": 1.0, "ridge": 1.0, "noise": 0.0, "coins": False, "delta": 0.05}
    return {"arms": np.array(arms, float), "theta": np.array(theta, float), **usual, **others}


@claim(
    "abbasi11/thm-3",
    source="Abbasi-Yadkori, Pál and Szepesvári (2011), Theorem 3, with L² for L and λ ≥ max(1, L²)",
    seen="read at second hand",
    over=problems(any_ridge=False, power=5.5),
    bound=REGRET,
    regimes={
        "payoffs of 0 or 1, d ≥ 2, random play fails": random_play_fails(
            lambda problem: problem.coins and len(problem.theta) >= 2
        ),
        "normal noise, random play fails": random_play_fails(
            lambda problem: problem.noise > 0 and not problem.coins
        ),
        "the arms change, random play fails": random_play_fails(lambda problem: len(problem.arms) > 1),
    },
    examples=[
        example([[[1, 0], [0, 1]]], [0.1, 0.9], noise=0.5, coins=True, steps=50_000),
        example([[[-1], [1]], [[0.5], [-1]]], [1], noise=0.1, steps=500),
    ],
    budget=Budget(instances=400, trials=400, steps=30_000_000),
    uses=["abbasi11/thm-2", "toolbox/elliptical-potential"],
    note="With normal noise or negative payoffs, runs have up to 1,000 steps. That is too few for d = 2 and "
    "R = B = L = 1, which says something only from n = 1,548 even with a gap of 2.",
)
def regret(
    arms: Floats,
    theta: Floats,
    norm: float,
    ridge: float,
    noise: float,
    coins: bool,
    steps: int,
    delta: float,
    rng: np.random.Generator,
) -> Comparison:
    """With probability 1 − δ, at every n, OFUL's pseudo-regret is at most 4√(nd ln(λ + nL²/d))·β.

    Here β = B√λ + R√(2 ln(1/δ) + d ln(1 + nL²/(λd))), and the ridge λ is at least max(1, L²). Each step
    offers arms x in d dimensions, with ‖x‖ ≤ L. An arm pays xᵀθ, which is in [−1, 1], plus R-sub-Gaussian
    noise, and ‖θ‖ ≤ B. The pseudo-regret adds up how far xᵀθ fell short of the best on offer. For free
    it is at most n times the largest such `gap`, which is taken to be 1 unless given, and may be up to 2.
    """
    return regret_within(REGRET, Problem(arms, theta, norm, ridge, noise, coins, steps, delta), rng)


@claim(
    "abbasi11/thm-3-literal",
    source="Abbasi-Yadkori, Pál and Szepesvári (2011), Theorem 3",
    seen="read at second hand",
    expected="refuted",
    over=problems(any_ridge=True, power=2),
    bound=AS_IT_READS,
    examples=[example([[[-0.5], [0.5]]], [1], ridge=0.5, steps=1)],
    budget=Budget(instances=600, trials=1000, steps=30_000_000),
    uses=["abbasi11/thm-2", "toolbox/elliptical-potential"],
)
def regret_as_it_reads(
    arms: Floats,
    theta: Floats,
    norm: float,
    ridge: float,
    noise: float,
    coins: bool,
    steps: int,
    delta: float,
    rng: np.random.Generator,
) -> Comparison:
    """The bound of `abbasi11/thm-3` with L in place of L², for any ridge λ > 0.

    This reading fails where λ + nL/d is near 1, since the bound is then near 0. Where that sum is below 1
    the bound is no real number, and nothing is compared. It also fails at λ = 1, with arms of length 10.
    """
    return regret_within(AS_IT_READS, Problem(arms, theta, norm, ridge, noise, coins, steps, delta), rng)
