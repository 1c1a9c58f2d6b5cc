"""Points, Gram matrices, and MDPs in an RKHS."""

import numpy as np
from hypothesis import strategies as st

from ..._base.checks import Floats, Ints
from ...mdps import Gaussian, Gram, KernelMDP, Linear, TabularMDP
from ...mdps.kernels import finite_gram
from .scalars import arrays, magnitudes, reals
from .tabular import tabular_mdps


@st.composite
def point_sets(
    draw: st.DrawFn,
    max_points: int = 6,
    max_dimension: int = 3,
    *,
    min_points: int = 1,
    min_dimension: int = 1,
) -> Floats:
    """Points of the unit ball, as rows."""
    size, dimension = (
        draw(st.integers(min_points, max_points)),
        draw(st.integers(min_dimension, max_dimension)),
    )
    points = draw(arrays(size, dimension, low=-1.0))
    return np.asarray(points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1))


@st.composite
def gram_matrices(draw: st.DrawFn, max_size: int = 6, *, min_size: int = 1) -> Floats:
    """Positive semi-definite arrays with K(x, x) ≤ 1, of any rank, from a linear or a Gaussian kernel."""
    points = draw(point_sets(max_size, max_size, min_points=min_size))
    kernel = Gaussian(draw(magnitudes(0.01, 30))) if draw(st.booleans()) else Linear()
    return kernel(points, points)


@st.composite
def kernel_mdps(
    draw: st.DrawFn,
    max_states: int = 3,
    max_actions: int = 3,
    *,
    min_states: int = 1,
    min_actions: int = 1,
    gammas: st.SearchStrategy[float] | None = None,
    deterministic: bool = False,
) -> KernelMDP:
    """MDPs that meet Liu (2022), §5.2.

    A kernel of full rank makes any MDP exact, and one of low rank seldom does. So the last kind is a linear
    MDP, whose rewards may then be moved a little.
    """
    mdp = draw(
        tabular_mdps(
            max_states,
            max_actions,
            min_states=min_states,
            min_actions=min_actions,
            gammas=gammas,
            deterministic=deterministic,
            bernoulli=False,
        )
    )
    pairs = mdp.rewards.size
    match draw(st.sampled_from(["blend", "gaussian", "any", "thin", "linear"])):
        case "blend":  # Of I with any other matrix, which keeps ρ small.
            share = draw(reals(0.0, 0.9))
            gram = (1 - share) * np.eye(pairs) + share * _normalized(
                draw(gram_matrices(pairs, min_size=pairs))
            )
        case "gaussian":
            gram = finite_gram(Gaussian(draw(magnitudes(0.1, 3))), mdp.n_states, mdp.n_actions).matrix
        case "any":
            gram = _normalized(draw(gram_matrices(pairs, min_size=pairs)))
        case "thin":  # Features that nearly lie on one line, which makes ρ large.
            signs, jitter = draw(arrays(pairs, low=-1.0)), draw(magnitudes(1e-6, 0.1))
            line = np.copysign(0.5, signs) + signs / 2
            gram = (1 - jitter) * np.outer(line, line) + jitter * np.diag(line**2)
        case _:
            return draw(_linear_mdps(mdp))
    return KernelMDP(mdp, Gram(gram))


@st.composite
def _linear_mdps(draw: st.DrawFn, mdp: TabularMDP) -> KernelMDP:
    """P = Φμ and r = Φθ, where μ and θ are the first pairs of `mdp`, and each row of Φ blends two of them."""
    pairs = mdp.rewards.size
    rank = draw(st.integers(1, min(pairs, 4)))
    corners, features = np.eye(rank), np.eye(pairs, rank)
    for pair in range(rank, pairs):
        one, other, share = draw(st.tuples(*[st.integers(0, rank - 1)] * 2, reals(0.0, 0.5)))
        features[pair] = corners[one] + (0 if mdp.deterministic else share) * (corners[other] - corners[one])
    transitions = features @ mdp.transitions.reshape(pairs, -1)[:rank]
    error = draw(st.just(0.0) | magnitudes(1e-4, 0.1))
    rewards = (1 - error) * features @ mdp.rewards.ravel()[:rank] + error * mdp.rewards.ravel()
    linear = TabularMDP(
        transitions.reshape(mdp.transitions.shape), rewards.reshape(mdp.rewards.shape).clip(0, 1), mdp.gamma
    )
    return KernelMDP(linear, Gram(features @ features.T))


@st.composite
def embeddings(draw: st.DrawFn, mdp: TabularMDP) -> KernelMDP:
    """`mdp` under a kernel that keeps ρ and the rank small, so that a regret bound bites early.

    Pairs that pay and move alike often share a feature. Their rewards may then be moved apart a little.
    """
    kinds, pairs = kinds_of_pairs(mdp), mdp.rewards.size
    gram = (kinds == kinds[:, None]).astype(np.float64)
    match draw(st.sampled_from(["shared", "identity", "misspecified", "blend", "shared"])):
        case "identity":
            gram = np.eye(pairs)
        case "misspecified":
            mdp = draw(nudged(mdp, 1e-2))
        case "blend":
            share = draw(reals(0.0, 0.5))
            gram = (1 - share) * gram + share * 0.5 ** np.abs(kinds - kinds[:, None])
    return KernelMDP(mdp, Gram(gram))


def kinds_of_pairs(mdp: TabularMDP) -> Ints:
    """A number for each pair, from 0 on. Two have the same if their rewards and their rows are the same."""
    model = np.column_stack([mdp.transitions.reshape(mdp.rewards.size, -1), mdp.rewards.ravel()])
    return np.asarray(np.unique(model, axis=0, return_inverse=True)[1].ravel(), np.int64)


def nudged(mdp: TabularMDP, most: float) -> st.SearchStrategy[TabularMDP]:
    """`mdp` with the rewards of its first state moved towards ½, by at most `most`."""

    def moved(error: float) -> TabularMDP:
        rewards = mdp.rewards.copy()
        rewards[0] += np.copysign(error, 0.5 - rewards[0])
        return TabularMDP(mdp.transitions, rewards, mdp.gamma)

    return magnitudes(most / 1000, most).map(moved)


def _normalized(gram: Floats) -> Floats:
    """Raise the diagonal to ¼ where it is lower."""
    return np.asarray(gram + np.diag(np.maximum(0.25 - np.diag(gram), 0)))
