"""Doubles, for many points at once. NaN stands for what is undefined. Nothing that they show is trusted."""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from .arithmetic import MISSING, Array

_FOLDS: dict[str, Any] = {"sum": np.add, "prod": np.multiply, "max": np.maximum, "min": np.minimum}
_log_gamma = np.vectorize(lambda x: math.lgamma(x) if 0 < x < 1e300 else math.nan, otypes=[float])


def _divide(top: Array, bottom: Array) -> Array:
    return top / np.where(bottom == 0, np.nan, bottom)


def _log(x: Array, base: Array | None = None) -> Array:
    natural = np.log(np.where(x == 0, np.nan, x))
    if base is None:
        return natural
    return np.where(base == 2, np.log2(x) + 0 * natural, _divide(natural, _log(base)))


def _power(base: Array, exponent: Array) -> Array:
    if exponent.size == 1 and exponent.item() > 0:
        return base ** exponent.item()
    return np.where(np.isnan(base + exponent) | ((base == 0) & (exponent < 0)), np.nan, base**exponent)


def _factorial(n: Array) -> Array:
    return np.where(n == np.floor(n), np.round(np.exp(_log_gamma(n + 1))), np.nan)


def _binom(n: Array, k: Array) -> Array:
    value = np.round(np.exp(_log_gamma(n + 1) - _log_gamma(k + 1) - _log_gamma(n - k + 1)))
    return np.where(
        (n < 0) | (n != np.floor(n)) | (k != np.floor(k)), np.nan, np.where((k < 0) | (k > n), 0, value)
    )


def _comparison(test: Callable[[Array, Array], Array]) -> Callable[[Array, Array], Array]:
    return lambda a, b: np.where(np.isnan(a) | np.isnan(b), np.nan, test(a, b))


def _select(truth: Array, one: Array, other: Array) -> Array:
    return np.where(truth == 1, one, np.where(truth == 0, other, np.nan))


def _where_finite(function: Callable[[Array], Array]) -> Callable[[Array], Array]:
    """LAPACK would raise for the whole batch."""

    def guarded(matrices: Array) -> Array:
        sound = np.isfinite(matrices).all(axis=(-2, -1))
        result = function(np.where(sound[..., None, None], matrices, np.eye(matrices.shape[-1])))
        return np.where(sound.reshape(sound.shape + (1,) * (result.ndim - sound.ndim)), result, np.nan)

    return guarded


def _inverse(matrices: Array) -> Array:
    try:
        return np.linalg.inv(matrices)
    except np.linalg.LinAlgError:
        singular = (np.linalg.slogdet(matrices)[0] == 0)[..., None, None]
        return np.where(
            singular, np.nan, np.linalg.inv(np.where(singular, np.eye(matrices.shape[-1]), matrices))
        )


def _eigenvalues(matrices: Array) -> Array:
    """In rising order, if all are real."""
    size = np.abs(matrices).max(axis=(-2, -1), keepdims=True)
    scaled = matrices / np.where(size > 0, size, 1)
    if (np.abs(scaled - scaled.swapaxes(-2, -1)) <= 1e-9).all():
        return np.linalg.eigvalsh(scaled) * size[..., 0]
    values = np.linalg.eigvals(scaled)
    real = (np.abs(values.imag) <= 1e-9).all(axis=-1, keepdims=True)
    return np.where(real, np.sort(values.real) * size[..., 0], np.nan)


def _matrix_root(matrices: Array) -> Array:
    size = np.abs(matrices).max(axis=(-2, -1), keepdims=True)
    values, vectors = np.linalg.eigh(matrices / np.where(size > 0, size, 1))
    roots = np.sqrt(np.where(values > -1e-12, values.clip(0), np.nan))
    return (vectors * roots[..., None, :]) @ vectors.swapaxes(-2, -1) * np.sqrt(size)


class Floats:
    most_entries = 3 * 10**7
    undefined = math.nan

    def __init__(self) -> None:
        self.entrywise: Mapping[str, Callable[..., Array]] = {
            **{name: getattr(np, name) for name in ("sqrt", "exp", "abs", "floor", "ceil", "sign")},
            **{name: getattr(np, name) for name in ("sin", "cos", "tanh", "sinh", "cosh")},
            **{"/": _divide, "^": _power, "log": _log, "max": np.maximum, "min": np.minimum},
            **{"factorial": _factorial, "binom": _binom, "select": _select, "up to": np.zeros_like},
            **{"<": _comparison(np.less), "≤": _comparison(np.less_equal), "=": _comparison(np.equal)},
            "middle": np.asarray,
            "near": _comparison(lambda a, b: np.abs(a - b) <= 1e-9),
        }
        self.of_matrices: Mapping[str, Callable[[Array], Array]] = {
            "inverse": _where_finite(_inverse),
            "det": _where_finite(np.linalg.det),
            "eigmin": _where_finite(lambda matrices: _eigenvalues(matrices)[..., 0]),
            "eigmax": _where_finite(lambda matrices: _eigenvalues(matrices)[..., -1]),
            "matrix root": _where_finite(_matrix_root),
        }

    def constant(self, value: Fraction | str) -> Array:
        if isinstance(value, str):
            return np.array([getattr(math, value)])
        return np.array([float(value) if abs(value) < 10**308 else math.inf if value > 0 else -math.inf])

    def from_integers(self, values: Array) -> Array:
        return np.where(values == MISSING, np.nan, values)

    def to_integers(self, values: Array) -> Array:
        return np.where((values == np.floor(values)) & (np.abs(values) < 2**49), values, MISSING).astype(
            np.int64
        )

    def fold(self, op: str, values: Array, axis: int) -> Array:
        if values.shape[axis] > 8 or values.size < 256:
            return _FOLDS[op].reduce(values, axis=axis)
        result, *rest = np.moveaxis(values, axis, 0)  # numpy is slow along a short last axis.
        for each in rest:
            result = _FOLDS[op](result, each)
        return result

    def running(self, op: str, values: Array) -> Array:
        return _FOLDS[op].accumulate(values, axis=0)

    def solve(self, matrices: Array, vectors: Array) -> Array:
        try:
            return np.linalg.solve(matrices, vectors[..., None])[..., 0]
        except np.linalg.LinAlgError:
            return self.fold("sum", self.of_matrices["inverse"](matrices) * vectors[..., None, :], -1)

    def shortened(self, values: Array) -> Array:
        return values


FLOATS = Floats()
