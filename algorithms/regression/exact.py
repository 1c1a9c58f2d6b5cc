"""Exact regression over the pairs of continuous states and finite actions, in O(t²) a step.

With LLᵀ = K_t + λI for the Gram matrix K_t of the points so far, and k(z) their kernel with z,

    Q̂(z) = k(z) · L⁻ᵀL⁻¹y,     λ · width(z)² = K(z, z) − ‖L⁻¹k(z)‖².

L⁻¹ gains a row with each point and its old rows never change, so no error builds up, as it does in Ŵ under
Sherman–Morrison. A step makes two passes over L⁻¹, and one over the kernel of the points with the
tracked states.
"""

import math
from functools import partial

import numba
import numpy as np

from ..._base.checks import Floats, Ints, require_memory
from ...mdps.kernels import Gaussian, Kernel
from ..running.compiled import jit, jit_sums
from ..running.protocol import Task
from . import gram_loops
from .pairs import Pairs


class ExactRegressor:
    def __init__(self, kernel: Kernel, pairs: Pairs, ridge: float, task: Task):
        self._kernel = partial(_gaussian, float(kernel.eta)) if type(kernel) is Gaussian else kernel
        self._pairs, self._ridge = pairs, ridge
        steps, size = task.steps, gram_loops.padded(task.steps)
        require_memory(
            size * (size + 4) // 2 + pairs.per_state * steps**2,
            f"the exact kernel update for {steps:,} steps",
            advice=": use the low-rank one, KernelQ(…, approximation=LowRank())",
        )
        self._n = self._m = 0  # Points, and tracked states.
        self._factor = np.zeros(size * (size + 4) // 2)  # L⁻¹
        self._points = np.empty((steps + pairs.per_state, pairs.site_dim))
        self._mixes = np.zeros((pairs.groups, steps))  # mix[group, the group of each point]
        self._members = np.zeros((pairs.groups, steps), np.int64)  # The points of each group,
        self._sizes = np.zeros(pairs.groups, np.int64)  # and how many they are.
        self._tracked = np.empty((steps * pairs.per_state, pairs.site_dim))  # The sites of each state in turn
        self._cross = np.empty((pairs.per_state, steps, steps))  # kernel(point, tracked site)
        self._solved = np.zeros((2, size))  # The newest row of L⁻¹, and L⁻ᵀL⁻¹y.
        self._columns = np.zeros((task.n_actions + task.n_actions % 2, size))
        self._sums = np.empty((2, pairs.groups, steps))
        self._tables = np.empty((2, task.n_actions, steps))
        self.estimates, self.squares = self._tables

    def estimate(self, state: Floats) -> Floats:
        values = self._kernel(self._pairs.sites(state), self._points[: self._n])
        return np.asarray((values * self._solved[1, : self._n]) @ self._mixes[:, : self._n].T).ravel()

    def predict(self, state: Floats) -> tuple[Floats, Floats]:
        tables = np.empty((2, len(self.estimates), 1))
        self._posterior(self._with_points(self._pairs.sites(state)), tables, 0)
        return tables[0], tables[1]

    def track(self, state: Floats) -> None:
        sites, n, m = self._pairs.sites(state), self._n, self._m
        values = self._with_points(sites)
        self._posterior(values, self._tables, m)
        self._tracked[m * len(sites) : (m + 1) * len(sites)], self._cross[:, :n, m] = sites, values[:, :n]
        self._m += 1

    def update(self, state: Floats, action: int, targets: Floats) -> None:
        (site, group), mix, ridge = self._pairs.locate(state, action), self._pairs.mix, self._ridge
        with_tracked = self._kernel(site, self._tracked[: self._m * self._pairs.per_state])
        _enter(self._n, group, mix, with_tracked, self._mixes, self._members, self._sizes, self._cross)
        with_points = self._with_points(site)
        _append(self._factor, ridge, with_points, self._mixes[group], targets, self._columns, self._solved)
        _sweep(
            self._cross,
            self._m,
            self._members,
            self._sizes,
            mix,
            ridge,
            self._solved,
            self._sums,
            self._tables,
        )
        self._n += 1

    def _posterior(self, values: Floats, tables: Floats, column: int) -> None:
        _posterior(
            self._factor, self._ridge, values, self._mixes, self._solved, self._columns, tables, column
        )

    def _with_points(self, sites: Floats) -> Floats:
        """The kernel of the sites with the points, and then with themselves."""
        end = self._n + len(sites)
        self._points[self._n : end] = sites
        return self._kernel(sites, self._points[:end])


@numba.njit  # type: ignore[untyped-decorator]
def _gaussian(eta: float, x: Floats, y: Floats) -> Floats:
    """`Gaussian(eta)(x, y)`, without the calls into scipy, which are a third of an early step.

    `Gaussian` itself stays uncompiled, so that a lemma about Gram matrices waits for no compiler.
    """
    values = np.empty((len(x), len(y)))
    for i in range(len(x)):
        for j in range(len(y)):
            square = 0.0
            for d in range(x.shape[1]):
                square += (x[i, d] - y[j, d]) ** 2
            values[i, j] = math.exp(-eta * square)
    return values


@jit_sums
def _posterior(
    factor: Floats,
    ridge: float,
    values: Floats,
    mixes: Floats,
    solved: Floats,
    columns: Floats,
    tables: Floats,
    place: int,
) -> None:
    """The Q̂ of line 7, and line 6, for each action at one state, into one place of the two tables."""
    groups, n = len(mixes), values.shape[1] - len(values)
    estimates, squares = tables[0, :, place], tables[1, :, place]
    for action in range(len(estimates)):
        value, mix, column, total = values[action // groups], mixes[action % groups], columns[action], 0.0
        for i in range(n):
            column[i] = value[i] * mix[i]
            total += column[i] * solved[1, i]
        estimates[action] = total
    gram_loops.explain(factor, n, columns, squares)
    for action in range(len(estimates)):
        squares[action] = (values[action // groups, n + action // groups] - squares[action]) / ridge


@jit
def _enter(
    n: int, group: int, mix: Floats, values: Floats, mixes: Floats, members: Ints, sizes: Ints, cross: Floats
) -> None:
    """Note the group of point n, and its kernel with the tracked sites."""
    members[group, sizes[group]] = n
    sizes[group] += 1
    for other in range(len(mix)):
        mixes[other, n] = mix[group, other]
    for site in range(len(cross)):
        for j in range(values.shape[1] // len(cross)):
            cross[site, n, j] = values[0, j * len(cross) + site]


@jit_sums
def _append(
    factor: Floats, ridge: float, values: Floats, mix: Floats, targets: Floats, padded: Floats, solved: Floats
) -> None:
    """Lines 15 to 17 as a new row of L⁻¹, and the coefficients of line 23."""
    n = len(targets) - 1
    for i in range(n + 1):
        padded[0, i], padded[1, i] = values[0, i] * mix[i], targets[i]
        solved[0, i] = solved[1, i] = 0.0
    variance = padded[0, n] - gram_loops.solve(factor, n, padded[0], padded[1], solved)
    row, coefficients, stored = solved[0], solved[1], gram_loops.block(factor, n - n % 4)[n % 4]
    row[n], scale, whitened = -1.0, -1 / math.sqrt(max(variance, 0.0) + ridge), 0.0
    for i in range(n + 1):
        stored[i] = row[i] = scale * row[i]
        whitened += row[i] * targets[i]
    for i in range(n + 1):
        coefficients[i] += whitened * row[i]


@jit_sums
def _sweep(
    cross: Floats,
    m: int,
    members: Ints,
    sizes: Ints,
    mix: Floats,
    ridge: float,
    solved: Floats,
    sums: Floats,
    tables: Floats,
) -> None:
    """Lines 18 to 22, and the new Q̂, at every tracked state."""
    groups = len(mix)
    for site in range(len(cross)):
        for g in range(groups):
            gram_loops.combine(
                cross[site], m, members[g, : sizes[g]], solved[0], solved[1], sums[0, g], sums[1, g]
            )
        for h in range(groups):
            estimate, square = tables[0, site * groups + h], tables[1, site * groups + h]
            gram_loops.times(mix[h], sums[0], estimate[:m])  # The new row of L⁻¹ times k(z), for a moment.
            for j in range(m):
                square[j] -= estimate[j] ** 2 * (1 / ridge)
            gram_loops.times(mix[h], sums[1], estimate[:m])
