"""The optimal values of a discounted MDP.

The Bellman operator TV = max_a (r + γPV) contracts by γ, so any V has ‖V − V*‖ ≤ ‖TV − V‖/(1 − γ). The bound
adds the most that rounding can hide in the computed TV, and does not depend on how V was found.

Policy iteration finds V. Each round solves (I − γP_π)d = TV − V for the correction d: directly if the MDP is
small, and by a few products with P_π if it mixes fast. If it mixes slowly, the solve is direct again where
that is cheap, and otherwise by BiCGSTAB.
"""

import math
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg.lapack import dgbsv
from scipy.sparse.linalg import bicgstab, splu

from ..._base.checks import Floats, Ints
from ..._base.errors import InputError
from ..tabular import TabularMDP
from .elimination import is_cheap, lined_up
from .solution import Solution, rounding_share, warn_of

SMALL = 100  # States.
FAST = 0.85  # An MDP mixes fast if each product shrinks the span of a vector by this.
BAND = 8  # States that can be lined up with no edge longer than this are solved as a band.
PATIENCE = 20  # Rounds with neither a new policy nor a smaller residual.


def solve(mdp: TabularMDP, tolerance: float | None = None) -> Solution:
    solution, converged = policy_iteration(mdp, tolerance)
    if not converged or solution.error_bound > (tolerance or math.inf):
        warn_of(solution.error_bound)
    return solution


@np.errstate(over="ignore", invalid="ignore")
def policy_iteration(mdp: TabularMDP, tolerance: float | None = None) -> tuple[Solution, bool]:
    """The solution, and whether it is as close as was asked or as rounding allows."""
    allowed = 0 if tolerance is None else 0.99 * tolerance * (1 - mdp.gamma)
    relative, largest_reward = rounding_share(mdp), float(np.abs(mdp.rewards).max())
    chains, first_rows = _Chains(mdp), np.arange(mdp.n_states) * mdp.n_actions
    values, q_values, rows = np.zeros(mdp.n_states), mdp.rewards.copy(), first_rows - 1
    seen, least, stalled = set[int](), math.inf, 0
    while True:
        rows, earlier = first_rows + q_values.argmax(axis=1), rows
        gaps = q_values.ravel()[rows] - values
        residual = float(np.abs(gaps).max())
        rounding = relative * (largest_reward + float(np.abs(values).max())) + np.finfo(float).tiny
        if not math.isfinite(residual + rounding):
            raise InputError("the values overflow a double: scale the rewards down")
        enough = max(rounding, allowed - rounding)
        stalled = stalled + 1 if (key := hash(rows.tobytes())) in seen and residual >= least else 0
        if residual <= enough or stalled > PATIENCE:
            break
        seen.add(key)
        least = min(least, residual)
        # While the policy still changes, a rough evaluation serves as well as an exact one.
        rough = np.ptp(gaps) * min(np.count_nonzero(rows != earlier) / len(rows), 0.05)
        values = chains.spread(values + chains.correction(rows, gaps, max(enough, rough)))
        q_values = mdp.backup(values)

    gap = 1 - mdp.gamma - relative
    error_bound = (residual + rounding) / gap * (1 + relative) if gap > 0 else math.inf
    tied = (q_values >= (values + gaps - rounding)[:, None]) & mdp.available
    return Solution(values, q_values, tied.argmax(axis=1), float(error_bound)), bool(
        residual <= enough and gap > 0
    )


class _Chains:
    """The linear systems of an MDP's policies. A policy is given by its rows of the matrix."""

    def __init__(self, mdp: TabularMDP):
        self._mdp, self._matrix, self._slow = mdp, mdp.matrix, False
        self._rows, self._latest = np.empty(0, np.int64), self._matrix

    def correction(self, rows: Ints, gaps: Floats, accuracy: float) -> Floats:
        """d with (I − γP_π)d = gaps, to within `accuracy` or as near as one round gets."""
        chain, gamma, size = self._chain(rows), self._mdp.gamma, len(rows)
        if size > SMALL and not self._slow:
            total, self._slow = _series(chain, gamma, gaps, accuracy, FAST)
            if self._slow and isinstance(chain, np.ndarray) and np.count_nonzero(chain) < chain.size / 10:
                self._matrix, self._rows = sparse.csr_array(self._matrix), rows[:0]
            return total
        if isinstance(chain, np.ndarray):
            return np.asarray(np.linalg.solve(np.eye(size) - gamma * chain, gaps), np.float64)
        place, widths = self._order
        if widths.max() <= BAND:
            return _banded(chain, gamma, gaps, place, int(widths.max()))
        system = sparse.csr_array(sparse.eye_array(size) - gamma * chain)
        if is_cheap(system.nnz, widths):
            return np.asarray(splu(system.tocsc(), panel_size=1, relax=1).solve(gaps), np.float64)
        krylov = bicgstab(system, gaps, rtol=0, atol=accuracy, maxiter=50)[0]
        left = gaps - system @ krylov
        if not np.abs(left).max() < np.abs(gaps).max():  # It can diverge, and the series cannot.
            krylov, left = np.zeros(size), gaps
        return np.asarray(krylov + _series(chain, gamma, left, accuracy, math.inf)[0])

    def _chain(self, rows: Ints) -> Floats | sparse.csr_array:
        """P_π. Copying rows costs as much as several products, so the last policy's are used again."""
        if len(self._rows) and isinstance(self._latest, np.ndarray):
            self._latest[rows != self._rows] = self._matrix[rows[rows != self._rows]]
        elif not np.array_equal(rows, self._rows):
            self._latest = self._matrix[rows]
        self._rows = rows
        return self._latest

    @cached_property
    def _order(self) -> tuple[Ints, Ints]:
        edges = sparse.coo_array(self._matrix)
        return lined_up(edges.row // self._mdp.n_actions, edges.col, self._mdp.n_states)

    def spread(self, values: Floats) -> Floats:
        """Where mixing is slow, a round carries a better action only one state on. A sweep carries it far."""
        if self._slow and not isinstance(matrix := self._matrix, np.ndarray):
            _compiled(_sweeps)(
                matrix.indptr, matrix.indices, matrix.data, self._mdp.rewards, self._mdp.gamma, values
            )
        return values


def _series(chain: Any, gamma: float, gaps: Floats, accuracy: float, rate: float) -> tuple[Floats, bool]:
    """Σ_k (γP)^k gaps, and whether it was too slow. Once a term is nearly constant, the rest is geometric."""
    total, term, first = gaps.copy(), gaps, np.ptp(gaps)
    for k in range(200):
        low, high = term.min(), term.max()
        if high - low <= accuracy:
            return total + gamma / (1 - gamma) * (low + high) / 2, False
        if k > 8 and high - low > first * rate**k:
            return total, True
        term = chain @ term
        term *= gamma
        total += term
    return total, False


def _banded(chain: sparse.csr_array, gamma: float, gaps: Floats, place: Ints, width: int) -> Floats:
    rows, columns = np.repeat(place, np.diff(chain.indptr)), place[chain.indices]
    band, ordered = np.zeros((3 * width + 1, len(gaps)), order="F"), np.empty(len(gaps))  # LAPACK's layout
    band[2 * width + rows - columns, columns], ordered[place] = -gamma * chain.data, gaps
    band[2 * width] += 1
    return np.asarray(dgbsv(width, width, band, ordered, overwrite_ab=True, overwrite_b=True)[2][place])


def _sweeps(
    starts: Ints, successors: Ints, chances: Floats, rewards: Floats, gamma: float, values: Floats
) -> None:
    """Gauss–Seidel value iteration, through the states and back."""
    n_states, n_actions = rewards.shape
    for visit in range(2 * n_states):
        state, best = min(visit, 2 * n_states - 1 - visit), -math.inf
        for action in range(n_actions):
            future, row = 0.0, state * n_actions + action
            for entry in range(starts[row], starts[row + 1]):
                future += chances[entry] * values[successors[entry]]
            best = max(best, rewards[state, action] + gamma * future)
        values[state] = best


@cache
def _compiled(function: Callable[..., None]) -> Any:
    import numba  # Only large, slow MDPs pay for it.

    return numba.njit(function)
