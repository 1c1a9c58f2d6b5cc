"""The main theorem, on finite MDPs whose columns of P lie in the range of K."""

import bisect
import itertools
import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st
from sympy import Rational, log, sqrt

from ...._base.errors import InputError
from ...._base.specs import build
from ....algorithms import GenerativeKernelQ
from ....algorithms.kernel.generative_kernel_q import Fit
from ....mdps import Gram, TabularMDP, solve
from ....mdps.families import deterministic
from ....mdps.kernels import KERNELS, finite_gram
from ....mdps.rkhs import MAX_STATES, ROUNDING
from ...quantities import policy_values
from ...statements import Budget, Comparison, at_most, claim
from ...statements.answers import number, vacuity
from ...statements.bounds import Bound, ReadMDP
from ...statements.claims import Arguments
from ...strategies import discounts, kernel_mdps, magnitudes, reals
from ..symbols import A, Gamma, H, J, L, P, S, beta, d, delta, gamma, noise, rho, w

MOST_WORK = 20_000_000  # Picks times pairs² of one instance.
MOST_PAIRS = 4000  # Of an MDP whose ρ is computed.


class SampleBound(Bound):
    def answers(self, given: Mapping[str, str], read_mdp: ReadMDP) -> list[str]:
        """It also takes an MDP and a kernel in place of their sizes, and an accuracy `epsilon` to reach."""
        numbers = {name: text for name, text in given.items() if name not in ("mdp", "kernel")}
        values = {
            name: number(self, name, text, "epsilon", "mdp", "kernel") for name, text in numbers.items()
        }
        answers: list[str] = []
        if "mdp" in given:
            if "gamma" not in values:
                raise InputError("an MDP needs a value for gamma")
            mdp = read_mdp(given["mdp"], values["gamma"])
            values = sizes(mdp, _gram(mdp, given.get("kernel", "identity"))) | values
            shown = ", ".join(f"{name} = {values[name]:.6g}" for name in ("S", "A", "d", "rho"))
            answers = [*mdp.notes, f"{shown}."]
        elif "kernel" in given:
            raise InputError("a kernel needs an MDP, as in mdp=chain:states=4")
        if (accuracy := values.pop("epsilon", None)) is None:
            return answers + vacuity(self, values)
        points, rounds = fewest_samples(self, accuracy, values)
        cost = f"J = {points:,} points and L = {rounds:,} rounds: {points * rounds:,} samples"
        return [*answers, f"For an error below {accuracy:g}, the bound asks for {cost}."]


def _gram(mdp: TabularMDP, spec: str) -> Gram:
    if mdp.rewards.size > MOST_PAIRS:
        raise InputError(f"ρ can be computed for at most {MOST_PAIRS:,} pairs: give S, A, d and rho instead")
    kernel = Gram(np.eye(mdp.rewards.size)) if spec == "identity" else build("kernel", spec, KERNELS)
    return finite_gram(kernel, *mdp.rewards.shape)


WIDTH = sqrt(2 * Gamma / (J * log(1 + noise**-2)))
Q_ERROR = SampleBound(
    gamma * beta * w * H + gamma ** (L + 1) * H,
    trivial=gamma * H,
    horizon=J,
    where={
        H: 1 / (1 - gamma),
        w: WIDTH,
        beta: rho * H + H * sqrt(2 * log(2 * S * A * L / delta)) / (2 * noise),
        # The most for a kernel of rank d. Claims use the run's own.
        Gamma: d / 2 * log(1 + J / (noise**2 * d)),
        d: S * A,
        rho: sqrt(S * A),  # For Gram = I.
        noise: 1,
        delta: Rational(str(P)),
    },
)
LOSS = replace(Q_ERROR, expression=2 * gamma * beta * w * H**2 + 2 * gamma ** (L + 1) * H**2, trivial=H)
SLIDE = replace(
    LOSS, expression=2 * beta * (gamma * H) ** 2 * sqrt(2 * Gamma / J) + 2 * gamma ** (L - 1) * H**2
)


class NotInTheSpace(InputError):
    pass


def sizes(mdp: TabularMDP, gram: Gram) -> dict[str, float]:
    """ρ is the largest ‖Pv‖ over v in {0, 1}^S or, where there are too many to try, a bound on that."""
    features, rows = gram.features, mdp.transitions.reshape(mdp.rewards.size, -1)
    weights = gram.weights(rows)
    if (largest := gram.matrix.diagonal().max()) > 1 + ROUNDING:
        raise InputError(
            f"the theorem needs K(z, z) ≤ 1, and it reaches {largest:.6g}: scale the kernel down"
        )
    if len(weights) < len(rows) and np.abs(rows - features @ weights).max() > ROUNDING:
        raise NotInTheSpace(
            f"the theorem needs P in the range of the kernel, whose rank is only {len(weights)}"
        )
    if mdp.n_states <= MAX_STATES:
        corners = np.array(list(itertools.product((0, 1), repeat=mdp.n_states)))
        square = ((corners @ (weights.T @ weights)) * corners).sum(axis=1).max()
    else:
        square = (weights.T @ weights).clip(0).sum()
    return {
        "S": mdp.n_states,
        "A": mdp.n_actions,
        "gamma": mdp.gamma,
        "d": len(weights),
        "rho": math.sqrt(square),
    }


def fewest_samples(bound: Bound, accuracy: float, values: dict[str, float]) -> tuple[int, int]:
    """The J and L of least product at which the bound is below `accuracy`."""
    if "J" in values:
        raise InputError("give epsilon to find J, or J to find the bound, and not both")

    def points(rounds: int) -> float:
        return bound.reaches(accuracy, **values | {"L": rounds}) or math.inf

    def past_the_best(rounds: int) -> bool:
        """J·L is infinite until the term in γ^L is small enough, then falls, then grows."""
        return rounds * points(rounds) <= (rounds + 1) * points(rounds + 1) < math.inf

    rounds = int(values.get("L", 0)) or 1 + bisect.bisect(range(1, 2**24), False, key=past_the_best)
    if points(rounds) == math.inf:
        raise InputError(
            f"no number of points brings the bound below {accuracy:g} with L = {rounds:,} rounds"
        )
    return int(points(rounds)), rounds


def _near_ties(mdp: TabularMDP, share: float) -> TabularMDP:
    """Each gap V*(s) − Q*(s, a) cut to that share. A policy loses only where the error of Q̂ passes a gap."""
    solution = solve(mdp)
    rewards = mdp.rewards + (1 - share) * (solution.values[:, None] - solution.q_values)
    rewards = (rewards / max(rewards.max(), 1)).round(6).clip(0, 1)
    return TabularMDP(mdp.transitions, rewards, mdp.gamma, bernoulli=mdp.bernoulli)


def informative_fits(bound: Bound) -> st.SearchStrategy[Arguments]:
    """Random MDPs and kernels, with J between the bound's horizon and ten times that."""

    @st.composite
    def fits(draw: st.DrawFn) -> Arguments:
        world = draw(kernel_mdps(3, 2, min_states=2, min_actions=2, gammas=discounts(0.7)))
        noise, rounds = draw(magnitudes(0.1, 100)), draw(st.integers(1, 30))
        try:
            horizon = (
                bound.informative_from(**sizes(world.mdp, world.gram), L=rounds, noise=noise) or math.inf
            )
        except NotInTheSpace:
            horizon = math.inf
        assume(horizon * world.mdp.rewards.size**2 <= MOST_WORK)
        points = math.ceil(horizon * 10 ** draw(reals()))
        mdp = _near_ties(world.mdp, share=10 ** -draw(reals(0, 4)))
        return {"mdp": mdp, "gram": world.gram, "points": points, "rounds": rounds, "noise": noise}

    return fits()


def fitted(
    bound: Bound,
    mdp: TabularMDP,
    gram: Gram,
    points: int,
    rounds: int,
    noise: float,
    rng: np.random.Generator,
) -> tuple[Fit, float]:
    fit = GenerativeKernelQ(gram, points, rounds, noise).fit(mdp, rng)
    return fit, float(bound(**sizes(mdp, gram), J=points, L=rounds, noise=noise, Gamma=fit.information_gain))


def loss_within(mdp: TabularMDP, fit: Fit, bound: float) -> Comparison:
    loss = np.abs(policy_values(mdp, fit.policy) - solve(mdp).values).max()
    return at_most(loss, bound, trivial=1 / (1 - mdp.gamma)).with_probability(1 - P)


BUDGET = Budget(instances=250, trials=500, steps=20_000_000)


@claim(
    "yeh/main-q",
    source="Yeh (2024), a step towards the main theorem",
    over=informative_fits(Q_ERROR),
    budget=BUDGET,
    bound=Q_ERROR,
    uses=["yeh/confidence", "yeh/max-variance"],
)
def error_of_q(
    mdp: TabularMDP, gram: Gram, points: int, rounds: int, noise: float, rng: np.random.Generator
) -> Comparison:
    """With probability 1 − δ, ‖Q̂ − Q*‖ ≤ γβwH + γ^(L+1)H.

    Here β = ρH + H√(2 ln(2SAL/δ))/(2λ), and ρ is the largest ‖Pv‖ over v in {0, 1}^S.
    """
    fit, bound = fitted(Q_ERROR, mdp, gram, points, rounds, noise, rng)
    error = np.abs(fit.q_values - solve(mdp).q_values).max()
    return at_most(error, bound, trivial=mdp.gamma / (1 - mdp.gamma)).with_probability(1 - P)


@claim(
    "yeh/main",
    source="Yeh (2024), the main theorem",
    over=informative_fits(LOSS),
    budget=BUDGET,
    bound=LOSS,
    uses=["yeh/main-q"],
)
def loss_of_the_policy(
    mdp: TabularMDP, gram: Gram, points: int, rounds: int, noise: float, rng: np.random.Generator
) -> Comparison:
    """With probability 1 − δ, the policy π that is greedy for Q̂ has ‖V^π − V*‖ ≤ 2γβwH² + 2γ^(L+1)H²."""
    return loss_within(mdp, *fitted(LOSS, mdp, gram, points, rounds, noise, rng))


def _one_way(first: float, gamma: float, **sizes: float) -> Arguments:
    return {
        "mdp": deterministic([[0, 1], [1, 1]], [[first, 0.0], [1.0, 1.0]], gamma),
        "gram": Gram(np.eye(4)),
        **sizes,
    }


@claim(
    "yeh/main-literal",
    source="Yeh (2024), the main theorem",
    expected="refuted",
    over=informative_fits(SLIDE),
    examples=[
        _one_way(0, gamma=0.01, points=1, rounds=10, noise=1.0),
        _one_way(0.1, gamma=0.5, points=4, rounds=30, noise=100.0),
    ],
    budget=BUDGET,
    bound=SLIDE,
)
def loss_as_it_reads(
    mdp: TabularMDP, gram: Gram, points: int, rounds: int, noise: float, rng: np.random.Generator
) -> Comparison:
    """With probability 1 − δ, ‖V^π − V*‖ ≤ 2β(γH)²√(2Γ/J) + 2γ^(L−1)H².

    That is the bound on the slide. We have not seen the paper behind it, which may state it otherwise.
    """
    return loss_within(mdp, *fitted(SLIDE, mdp, gram, points, rounds, noise, rng))
