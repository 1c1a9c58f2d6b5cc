"""Kernel ridge regression that takes one point at a time.

After points z_1 … z_n with targets y, Ŵ = (Σ K_i ⊗ K_i + λI)⁻¹. The estimate is (Σ y_i K_i)Ŵ, and the width
at z is ‖K_z‖ in the norm of Ŵ. Updating Ŵ itself (Sherman–Morrison) loses all accuracy at small λ, so both
forms here update a square root of it.

On a finite domain with K = ΦΦᵀ, that is `root` = ΦŴ^½, which has one row for each point of the domain.
Elsewhere it is L⁻¹, where LLᵀ = K_n + λI for the Gram matrix K_n of the points so far.
"""

import math

import numpy as np

from ..mdps._inputs import Floats
from .compiled import jit, jit_sums


@jit
def absorb(root: Floats, point: int, widths: Floats, scratch: Floats) -> None:
    """Ŵ ← Ŵ − u ⊗ u/(1 + s) for a visit to `point`, on the root (Potter's form), and the new widths."""
    size, rank = root.shape
    s = 0.0
    for j in range(rank):
        scratch[j] = root[point, j]
        s += scratch[j] ** 2
    gain = 1 / (1 + s + math.sqrt(1 + s))
    for z in range(size):
        u = 0.0
        for j in range(rank):
            u += root[z, j] * scratch[j]
        square = 0.0
        for j in range(rank):
            root[z, j] -= gain * u * scratch[j]
            square += root[z, j] ** 2
        widths[z] = math.sqrt(square)


@jit
def estimate(root: Floats, totals: Floats, estimates: Floats, scratch: Floats) -> None:
    """(Σ y_i K_i)Ŵ at every point, where `totals` sums the targets seen at each."""
    size, rank = root.shape
    for j in range(rank):
        scratch[j] = 0.0
    for z in range(size):
        for j in range(rank):
            scratch[j] += root[z, j] * totals[z]
    for z in range(size):
        total = 0.0
        for j in range(rank):
            total += root[z, j] * scratch[j]
        estimates[z] = total


class Regression:
    """The same regression on points that are all known. `gram` is of the distinct ones, seen `counts` times.

    Eigenvalues within rounding of 0 are dropped. Left in, they would be divided by a tiny ridge.
    """

    def __init__(self, gram: Floats, counts: Floats, ridge: float):
        roots = np.sqrt(counts)
        eigenvalues, eigenvectors = np.linalg.eigh(roots[:, None] * gram * roots)
        kept = eigenvalues > len(gram) * np.finfo(float).eps * eigenvalues[-1]
        self._root = roots[:, None] * eigenvectors[:, kept] / np.sqrt(eigenvalues[kept] + ridge)
        self.information_gain = float(np.log1p(eigenvalues[kept] / ridge).sum() / 2)

    def weights(self, means: Floats) -> Floats:
        """The estimate at z is k(z) · weights, where `means` is the mean target at each point."""
        return np.asarray(self._root @ (means @ self._root))

    def variances(self, columns: Floats, priors: Floats) -> Floats:
        """K(z, z) − k(z)ᵀ(K_n + λI)⁻¹k(z), for each row k(z) of `columns`."""
        return np.asarray(np.maximum(priors - ((columns @ self._root) ** 2).sum(axis=1), 0))


class InverseFactor:
    """L⁻¹, grown a row at a time and packed by rows."""

    def __init__(self, ridge: float, capacity: int):
        self.ridge, self.size = ridge, 0
        self._packed = np.empty(capacity * (capacity + 1) // 2)

    def whiten(self, columns: Floats) -> Floats:
        """L⁻¹k for each row k of `columns`."""
        out = np.empty(columns.shape)
        _forward(self._packed, np.ascontiguousarray(columns), out)
        return out

    def weights(self, whitened: Floats) -> Floats:
        """L⁻ᵀv for each row v of `whitened`. After `whiten`, that makes (K_n + λI)⁻¹k."""
        out = np.zeros(whitened.shape)
        _backward(self._packed, np.ascontiguousarray(whitened), out)
        return out

    def append(self, weights: Floats, variance: float) -> Floats:
        """Add a point with weights (K_n + λI)⁻¹k and variance λ·width². Returns the new row of L⁻¹."""
        start = self.size * (self.size + 1) // 2
        self.size += 1
        row = self._packed[start : start + self.size]
        row[:-1], row[-1] = -weights, 1
        row /= math.sqrt(max(variance, 0) + self.ridge)
        return row


@jit_sums
def _forward(packed: Floats, columns: Floats, out: Floats) -> None:
    for i in range(columns.shape[1]):
        row = packed[i * (i + 1) // 2 :]
        for c in range(len(columns)):
            total = 0.0
            for j in range(i + 1):
                total += row[j] * columns[c, j]
            out[c, i] = total


@jit
def _backward(packed: Floats, whitened: Floats, out: Floats) -> None:
    for i in range(whitened.shape[1]):
        row = packed[i * (i + 1) // 2 :]
        for c in range(len(whitened)):
            weight = whitened[c, i]
            for j in range(i + 1):
                out[c, j] += weight * row[j]
