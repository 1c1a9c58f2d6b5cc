"""One round of discounted policy iteration: the d with (I − γP_π)d = TV − V, by the means that suits the MDP.

The solve is direct if the MDP is small, and a few products if it mixes fast. If it mixes slowly, the solve is
direct again where that is cheap, and otherwise by BiCGSTAB.
"""

import math
from functools import cached_property, reduce
from typing import Any

import numpy as np

from ..._base.checks import Floats, Ints
from ..tabular import TabularMDP
from ..transitions import entries_of
from .elimination import is_cheap, lined_up
from .rivals import Rivals, room_for_rivals
from .series import FAST, series
from .solution import quickest

SMALL = 100  # States.
ACTIONS = 16  # With more, a backup is too dear to start with several.
WARM_UP = 10  # The most of those.
BAND = 24  # States that can be lined up with no edge longer than this are solved as a band.
NEARLY_SURE = 0.95  # Where γ times the mean chance of the likeliest moves is above this, they precondition.
ROUGH = 0.05  # While the policy still changes, to shrink the gaps by this serves as well as to close them.


class Corrections:
    """A policy is given by its rows of the matrix. `share` is that of the values which rounding can hide."""

    def __init__(self, mdp: TabularMDP, share: float):
        self._mdp, self._share, self._slow = mdp, share, False
        self._matrix = self._latest = quickest(mdp)
        self._rows = np.empty(0, np.int64)

    def start(self) -> tuple[Floats, Floats]:
        """V and its Q. While most actions are in the running, to back up all is cheaper than to copy some."""
        values, q_values = np.zeros(self._mdp.n_states), self._mdp.rewards.copy()
        if (
            len(values) > SMALL
            and self._mdp.n_actions <= ACTIONS
            and not isinstance(self._matrix, np.ndarray)
        ):
            spans = []
            for k in range(WARM_UP):
                best = reduce(np.maximum, q_values.T)  # Along short rows, `max` is many times slower.
                spans.append(np.ptp(best - values))
                if spans[k] <= room_for_rivals(q_values) or (k > 2 and spans[k] > FAST * spans[k - 1]):
                    break
                values, q_values = best, self.backup(best)
        return values, q_values

    def backup(self, values: Floats) -> Floats:
        q_values: Floats = (self._matrix @ (self._mdp.gamma * values)).reshape(self._mdp.rewards.shape)
        q_values += self._mdp.rewards
        return q_values

    def improved(self, values: Floats, q_values: Floats, rows: Ints, gaps: Floats, enough: float) -> Floats:
        """V + d, with a residual of `enough` or as near as one round gets."""
        if len(rows) <= SMALL:
            chain = self._matrix[rows]
            return values + _direct(
                chain if isinstance(chain, np.ndarray) else chain.toarray(), self._mdp.gamma, gaps
            )
        first = not len(self._rows)
        rough = float(np.ptp(gaps)) * (ROUGH if first else min(float(np.mean(rows != self._rows)), ROUGH))
        if self._slow:
            values = values + self._by_solving(rows, gaps, max(enough, rough))
        else:
            values = values + self._by_products(values, q_values, rows, gaps, enough, rough)
        if self._slow and not isinstance(self._matrix, np.ndarray):
            from .compiled import gauss_seidel

            gauss_seidel(_arrays(self._matrix), self._mdp.rewards, self._mdp.gamma, self._share, values)
        return values

    def _by_products(
        self, values: Floats, q_values: Floats, rows: Ints, gaps: Floats, enough: float, rough: float
    ) -> Floats:
        chain, gamma = self._chain(rows), self._mdp.gamma
        # The policy's rows are a sample of all rows, and show how far one can gain on another.
        future = chain @ gaps
        margin, room = gamma * float(np.ptp(future)), room_for_rivals(q_values)
        rivals = Rivals.within(min(margin, room), self._matrix, values, q_values, rows)
        accuracy = enough if margin <= room else max(enough, rough)
        total, self._slow = series(
            chain, gamma, gaps, accuracy, share=self._share, rivals=rivals, future=future
        )
        if self._slow and isinstance(chain, np.ndarray) and np.count_nonzero(chain) < chain.size / 10:
            from scipy import sparse

            self._matrix, self._rows = sparse.csr_array(self._matrix), rows[:0]
        return total

    def _by_solving(self, rows: Ints, gaps: Floats, accuracy: float) -> Floats:
        gamma, size = self._mdp.gamma, len(rows)
        if isinstance(self._matrix, np.ndarray):
            return _direct(self._chain(rows), gamma, gaps)
        place, widths = self._order
        if (width := int(widths.max())) <= BAND:
            from .compiled import banded

            return banded(_arrays(self._matrix), rows, gamma, gaps, place, width)
        from scipy import sparse
        from scipy.sparse.linalg import LinearOperator, bicgstab, splu

        def factored(matrix: Any) -> Any:
            return splu(matrix.tocsc(), panel_size=1, relax=1).solve

        chain, identity = self._chain(rows), sparse.eye_array(size)
        system = sparse.csr_array(identity - gamma * chain)
        if is_cheap(system.nnz, widths):
            return np.asarray(factored(system)(gaps), np.float64)
        inverse = None
        if gamma * chain.data[chain.data > 0.5].sum() > NEARLY_SURE * size:
            likeliest = identity - gamma * chain.multiply(chain > 0.5)  # One move a state is cheap to factor.
            inverse = LinearOperator(system.shape, factored(likeliest), dtype=np.float64)
        krylov = bicgstab(system, gaps, rtol=0, atol=accuracy, maxiter=50, M=inverse)[0]
        left = gaps - system @ krylov
        if not np.abs(left).max() < np.abs(gaps).max():  # It can diverge, and the series cannot.
            krylov, left = np.zeros(size), gaps
        return np.asarray(krylov + series(chain, gamma, left, accuracy, rate=math.inf)[0])

    def _chain(self, rows: Ints) -> Any:
        """P_π. Copying rows costs as much as several products, so the last policy's are used again."""
        if len(self._rows) and isinstance(self._latest, np.ndarray):
            self._latest[rows != self._rows] = self._matrix[rows[rows != self._rows]]
        elif not np.array_equal(rows, self._rows):
            self._latest = self._matrix[rows]
        self._rows = rows
        return self._latest

    @cached_property
    def _order(self) -> tuple[Ints, Ints]:
        rows, targets, _ = entries_of(self._matrix)
        return lined_up(rows // self._mdp.n_actions, targets, self._mdp.n_states)


def _direct(chain: Floats, gamma: float, gaps: Floats) -> Floats:
    system = -gamma * chain
    system.ravel()[:: len(gaps) + 1] += 1
    return np.asarray(np.linalg.solve(system, gaps), np.float64)


def _arrays(matrix: Any) -> tuple[Ints, Ints, Floats]:
    return matrix.indptr, matrix.indices, matrix.data
