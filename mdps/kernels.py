"""Kernels, as small immutable values.

A `Gram` lists the kernel of a finite MDP. The others are functions of points: `kernel(x, y)` takes rows
[n, d] and [m, d] and gives [n, m]. A state and an action make the point [state, one-hot action].
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
import scipy  # It loads its parts, which are slow to import, on first use.
from numpy.typing import ArrayLike

from .._base.checks import (
    FLOAT32_SLACK,
    Floats,
    finite_array,
    non_negative,
    positive,
    read_only,
    refuse_entries,
    whole,
)
from .._base.errors import InputError


class Kernel(Protocol):
    def __call__(self, x: Floats, y: Floats, /) -> Floats: ...


@dataclass(frozen=True)
class Linear:
    """K(x, y) = scale · xᵀy + offset. Liu (2022), §5.5 takes 1/(2l) and ½ for states of length l."""

    scale: float = 1.0
    offset: float = 0.0

    def __post_init__(self) -> None:
        positive("scale", self.scale)
        non_negative("offset", self.offset)

    def __call__(self, x: Floats, y: Floats, /) -> Floats:
        return self.scale * (x @ y.T) + self.offset


@dataclass(frozen=True)
class Gaussian:
    """K(x, y) = exp(−η‖x − y‖²)."""

    eta: float

    def __post_init__(self) -> None:
        non_negative("eta", self.eta)

    def __call__(self, x: Floats, y: Floats, /) -> Floats:
        return np.exp(-self.eta * scipy.spatial.distance.cdist(x, y, "sqeuclidean"))


@dataclass(frozen=True)
class Matern:
    """The Matérn kernel of smoothness ν, whose eigenvalues decay as m^−(1 + 2ν/d) in d dimensions."""

    nu: float = 1.5
    length: float = 1.0

    def __post_init__(self) -> None:
        if self.nu not in (0.5, 1.5, 2.5):
            raise InputError(f"nu must be 0.5, 1.5 or 2.5, not {self.nu!r}")
        positive("length", self.length)

    def __call__(self, x: Floats, y: Floats, /) -> Floats:
        r = math.sqrt(2 * self.nu) / self.length * scipy.spatial.distance.cdist(x, y)
        return np.asarray(
            np.exp(-r) * (1 if self.nu == 0.5 else 1 + r if self.nu == 1.5 else 1 + r + r**2 / 3)
        )


@dataclass(frozen=True)
class NeuralTangent:
    """The inner product of the gradients of an infinitely wide ReLU network with `depth` hidden layers.

    The network has no biases, which the one-hot action stands in for. The kernel is scaled so that
    K(x, x) = scale · ‖x‖².
    """

    depth: int = 1
    scale: float = 1.0

    def __post_init__(self) -> None:
        whole("depth", self.depth)
        positive("scale", self.scale)

    def __call__(self, x: Floats, y: Floats, /) -> Floats:
        norms = [np.linalg.norm(points, axis=1, keepdims=True) for points in (x, y)]
        units = [points / np.where(norm, norm, 1) for points, norm in zip((x, y), norms, strict=True)]
        # 1 − cos θ is kept in place of the cosine, from which a small angle cannot be recovered.
        versine = scipy.spatial.distance.cdist(units[0], units[1], "sqeuclidean") / 2
        tangent = 1 - versine
        for _ in range(self.depth):
            angle = 2 * np.arcsin(np.sqrt(np.clip(versine / 2, 0, 1)))
            both_active = 1 - angle / np.pi
            versine = both_active * versine + (angle - np.sin(angle)) / np.pi
            tangent = both_active * tangent + 1 - versine
        return np.asarray(self.scale / (self.depth + 1) * norms[0] * norms[1].T * tangent)


KERNELS = {"linear": Linear, "gaussian": Gaussian, "matern": Matern, "tangent": NeuralTangent}


class Gram:
    """A kernel on the pairs of a finite MDP, given as a matrix. Pair (s, a) is row s·A + a."""

    def __init__(self, matrix: ArrayLike):
        array = finite_array("Gram matrix", matrix)
        if array.ndim != 2 or array.shape[0] != array.shape[1] or array.size == 0:
            raise InputError(f"a Gram matrix must be square, not of shape {list(array.shape)}")
        slack = FLOAT32_SLACK * np.abs(array).max()
        refuse_entries("Gram matrix", array, np.abs(array - array.T) > slack, "the matrix is not symmetric")
        self._matrix = read_only((array + array.T) / 2)
        self._eigenvalues, self._eigenvectors = np.linalg.eigh(self._matrix)
        if self._eigenvalues[0] < -FLOAT32_SLACK * self._eigenvalues[-1]:
            raise InputError(
                "the Gram matrix is not positive semi-definite: "
                f"its smallest eigenvalue is {self._eigenvalues[0]:.6g}"
            )

    @property
    def matrix(self) -> Floats:
        return self._matrix

    @cached_property
    def features(self) -> Floats:
        """Φ with ΦΦᵀ = K, one row for each pair. Its columns are orthogonal, and as many as K's rank."""
        kept = self._eigenvalues > len(self._matrix) * np.finfo(float).eps * self._eigenvalues[-1]
        return read_only(np.ascontiguousarray(self._eigenvectors[:, kept] * np.sqrt(self._eigenvalues[kept])))

    def weights(self, functions: Floats) -> Floats:
        """θ with Φθ nearest to each column of `functions`. The norm of that function in the RKHS is ‖θ‖."""
        return np.asarray(self.features.T @ functions / (self.features**2).sum(axis=0)[:, None])

    def __repr__(self) -> str:
        size = len(self._matrix)
        return f"Gram({self._matrix.tolist()})" if size <= 12 else f"<Gram: {size} × {size}>"


def require_kernel(kernel: object) -> None:
    if isinstance(kernel, type) or not (isinstance(kernel, Gram) or callable(kernel)):
        raise InputError("kernel must be a kernel, such as Gram(matrix), Gaussian(eta) or Linear()")


def embed(states: Floats, n_actions: int) -> Floats:
    """The points [state, one-hot action] of every pair, with (s, a) in row s·A + a."""
    return np.hstack([np.repeat(states, n_actions, axis=0), np.tile(np.eye(n_actions), (len(states), 1))])


def diagonal(kernel: Kernel, points: Floats) -> Floats:
    """K(x, x) for each row, without the whole matrix."""
    blocks = np.split(points, range(64, len(points), 64))
    return np.concatenate([kernel(block, block).diagonal() for block in blocks])


def finite_gram(kernel: Gram | Kernel, n_states: int, n_actions: int) -> Gram:
    """`kernel` on the pairs of a finite MDP. A kernel of points sees each state as one-hot."""
    if not isinstance(kernel, Gram):
        points = embed(np.eye(n_states), n_actions)
        return Gram(kernel(points, points))
    if len(kernel.matrix) != n_states * n_actions:
        raise InputError(
            f"the Gram matrix has shape {list(kernel.matrix.shape)}, but {n_states} states and "
            f"{n_actions} actions need {n_states * n_actions} rows, one for each pair"
        )
    return kernel
