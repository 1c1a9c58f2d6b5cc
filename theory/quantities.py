"""What the claims measure."""

import numpy as np
from scipy.linalg.lapack import dpstrf
from scipy.special import gammaln

from ..algorithms import Stretch
from ..mdps import Solution, TabularMDP
from ..mdps._inputs import Floats, Ints


def discounted_sums(terms: Floats, gamma: float, start: Floats | float = 0.0) -> Floats:
    """y_t = x_t + γ·y_{t−1} along the first axis, from y_0 = `start`."""
    from scipy.signal import lfilter  # It is slow to import, and users' lemmas do without it.

    initial = np.full((1, *terms.shape[1:]), gamma * start)
    return np.asarray(lfilter([1.0], [1.0, -gamma], terms, axis=0, zi=initial)[0])


def returns(rewards: Floats, gamma: float, tail: float) -> Floats:
    """G_t = Σ_k γ^k r_{t+k} for t = 1 … T, where G_{T+1} is `tail`."""
    return discounted_sums(rewards[::-1], gamma, tail)[::-1]


def policy_values(mdp: TabularMDP, policy: Ints | Floats) -> Floats:
    """V^π, for an action in each state or a distribution over the actions."""
    shares = np.eye(mdp.n_actions)[np.asarray(policy, np.int64)] if np.ndim(policy) == 1 else policy
    system = np.eye(mdp.n_states) - mdp.gamma * np.einsum("sa,sat->st", shares, mdp.transitions)
    return np.asarray(np.linalg.solve(system, (shares * mdp.rewards).sum(axis=1)), dtype=np.float64)


def bad_luck(mdp: TabularMDP, optimal: Solution, run: Stretch) -> Floats:
    """r̄_t − r_t + γ(PV*(s_t, a_t) − V*(s_{t+1})), whose mean is 0 whatever came before."""
    return (
        optimal.q_values[run.states, run.actions] - run.rewards - mdp.gamma * optimal.values[run.next_states]
    )


def effective_dimension(gram: Floats, ridge: float) -> float:
    """d_eff = tr((K + λI)⁻¹K): Liu (2022), Definition 5.4.1."""
    return float(np.trace(np.linalg.solve(gram + ridge * np.eye(len(gram)), gram)))


def pseudo_dimension(gram: Floats, ridge: float) -> float:
    """d_pse = ln det(I + K/λ): Liu (2022), Definition 5.4.8."""
    return float(np.linalg.slogdet(np.eye(len(gram)) + gram / ridge)[1])


def squared_widths(points: Floats, seen: Floats, ridge: float) -> Floats:
    """‖x‖² in the norm of (Σ + λI)⁻¹ for each row x of `points`, where Σ sums x ⊗ x over `seen`."""
    inverse_times = np.linalg.solve(seen.T @ seen + ridge * np.eye(points.shape[1]), points.T)
    return np.asarray((points * inverse_times.T).sum(axis=1))


def log_covering_at_least(gram: Floats, epsilon: float) -> float:
    """A lower bound on ln N, for the ε-cover of the unit ball of an RKHS in the supremum norm.

    On m points the ball's values fill an ellipsoid of volume V_m √det K, and each member of a cover takes
    care of a cube of side 2ε. The points are picked from those of `gram`, by largest remaining variance.
    """
    factor, _, rank, _ = dpstrf(gram, tol=1e-10)
    m = np.arange(1, rank + 1)
    log_balls = m / 2 * np.log(np.pi) - gammaln(m / 2 + 1)
    return float(np.max(log_balls + np.cumsum(np.log(factor.diagonal()[:rank] / (2 * epsilon))), initial=0))
