"""Exact regression over the pairs of continuous states and finite actions, in O(t²) a step."""

import numpy as np

from ..mdps._inputs import Floats
from ..mdps.kernels import Kernel, embed
from .protocol import Task
from .regression import InverseFactor


class ExactRegressor:
    """Q̂ and the widths at any state. For the states given to `track`, they are kept up to date."""

    def __init__(self, kernel: Kernel, ridge: float, task: Task):
        self._kernel, self._ridge, self._n_actions = kernel, ridge, task.n_actions
        width, pairs = (task.state_dim or 0) + task.n_actions, task.steps * task.n_actions
        self._factor = InverseFactor(ridge, task.steps)
        self._points, self._weights = np.empty((task.steps, width)), np.empty(0)
        self._n_tracked = 0
        self._tracked = np.empty((pairs, width))
        self._cross = np.empty((pairs, task.steps))  # K(tracked pair, point)
        self._estimates, self._variances = np.empty(pairs), np.empty(pairs)

    def predict(self, state: Floats) -> tuple[Floats, Floats]:
        _, _, estimates, variances = self._posterior(state)
        return estimates, self._widths(variances)

    def track(self, state: Floats) -> None:
        rows = slice(self._n_tracked, self._n_tracked + self._n_actions)
        pairs, columns, self._estimates[rows], self._variances[rows] = self._posterior(state)
        self._tracked[rows], self._cross[rows, : self._factor.size] = pairs, columns
        self._n_tracked = rows.stop

    def tracked(self) -> tuple[Floats, Floats]:
        """The estimates and the widths of the tracked states, as [state, action]."""
        rows, shape = slice(self._n_tracked), (-1, self._n_actions)
        return self._estimates[rows].reshape(shape), self._widths(self._variances[rows]).reshape(shape)

    def update(self, state: Floats, action: int, targets: Floats) -> None:
        """Add the pair as a point, and fit `targets`, one for each point so far."""
        n, rows = self._factor.size, slice(self._n_tracked)
        self._points[n] = embed(state[None], self._n_actions)[action]
        point = self._points[n : n + 1]
        column = self._kernel(point, self._points[: n + 1])
        whitened = self._factor.whiten(np.vstack([column[:, :n], targets[:n]]))
        solved, weights = self._factor.weights(whitened)
        row = self._factor.append(solved, column[0, n] - whitened[0] @ whitened[0])
        self._weights = np.append(weights, 0) + (row @ targets) * row
        self._cross[rows, n] = self._kernel(point, self._tracked[rows])[0]
        cross = self._cross[rows, : n + 1]
        self._variances[rows] -= (cross @ row) ** 2
        self._estimates[rows] = cross @ self._weights

    def _posterior(self, state: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        pairs = embed(state[None], self._n_actions)
        columns = self._kernel(pairs, self._points[: self._factor.size])
        variances = np.diag(self._kernel(pairs, pairs)) - (self._factor.whiten(columns) ** 2).sum(axis=1)
        return pairs, columns, columns @ self._weights, variances

    def _widths(self, variances: Floats) -> Floats:
        return np.sqrt(np.maximum(variances, 0) / self._ridge)
