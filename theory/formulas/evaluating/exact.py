"""Arrays of the real numbers of `reals.py`, and their linear algebra by FLINT."""

import operator
from bisect import bisect
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, arb_mat, ctx, fmpq, fmpq_mat, fmpq_poly

from . import reals
from .arithmetic import MISSING, Array, TooLarge
from .reals import UNDEFINED, UNKNOWN, Real

MOST_HALVINGS = 200  # Of the interval round an eigenvalue.
BLOCK = 64  # So many terms are added or multiplied before their result is shortened.


def _ufunc(function: Callable[..., Real], count: int = 1) -> Any:
    return np.frompyfunc(function, count, 1)


def _matrix(entries: Array) -> Any:
    kind = fmpq_mat if all(isinstance(each, fmpq) for each in entries.flat) else arb_mat
    return kind(entries.tolist())


def _for_each(function: Callable[[Array], Any], rank: int) -> Callable[[Array], Array]:
    """It gives a number for each matrix, or a matrix if `rank` is 2."""

    def applied(matrices: Array) -> Array:
        result = np.empty(matrices.shape[: matrices.ndim - 2 + rank], object)
        for at in np.ndindex(matrices.shape[:-2]):
            entries = matrices[at]
            result[at] = UNDEFINED if any(each is UNDEFINED for each in entries.flat) else function(entries)
        return result

    return applied


def _inverse(entries: Array) -> Any:
    try:
        return np.array((matrix := _matrix(entries)).inv().tolist(), object)
    except ZeroDivisionError:
        return UNDEFINED if isinstance(matrix, fmpq_mat) else UNKNOWN


def _middle(entries: Array) -> Array:
    return _ufunc(lambda x: reals.exact(reals.fraction(x)))(entries)


def _frobenius(entries: Array) -> Real:
    return sum((arb(each).abs_upper() ** 2 for each in entries.flat), arb(0)).sqrt().upper()


def _is_symmetric(entries: Array) -> bool:
    """Balls cannot show that it is, so for them it is enough that nothing shows that it is not."""
    return not any(reals.sign(each) for each in (entries - entries.T).flat)


def _least_eigenvalue(entries: Array) -> Real:
    """For balls it is that of their middles, give or take their width, by Weyl's inequality."""
    if isinstance(matrix := _matrix(entries), arb_mat):
        if not (_is_symmetric(entries) and all(arb(each).is_finite() for each in entries.flat)):
            return UNKNOWN
        middle = _middle((entries + entries.T) * fmpq(1, 2))
        return _least_eigenvalue(middle) + arb(0, 1) * _frobenius(entries - middle)
    polynomial = matrix.charpoly()
    if not _is_symmetric(entries) and not _has_only_real_roots(polynomial):
        return UNDEFINED
    return _least_root(polynomial)


def _has_only_real_roots(polynomial: fmpq_poly) -> bool:
    """By Sturm's theorem, the chain then loses one degree a step and keeps its sign."""
    one = polynomial // polynomial.gcd(polynomial.derivative())
    other = one.derivative()
    while other.degree() == one.degree() - 1 >= 0 and other[other.degree()] > 0:
        one, other = other, -(one % other)
    return bool(one.degree() == 0)


def _least_root(polynomial: fmpq_poly) -> Real:
    """All its roots are real. So x is at most the least just if the signs in p(x + y) alternate."""

    def is_below(x: fmpq) -> bool:
        shifted = polynomial(fmpq_poly([x, 1])).coeffs()[::-1]
        return all((-1) ** at * each >= 0 for at, each in enumerate(shifted))

    if polynomial[0] == 0 and is_below(fmpq(0)):
        return fmpq(0)
    way = 1 if is_below(fmpq(0)) else -1
    reach = 2 * max(each.height_bits() for each in polynomial.coeffs()) + 2
    power = (
        bisect(range(-reach, reach), False, key=lambda k: is_below(way * fmpq(2) ** k) != (way > 0)) - reach
    )
    low, high = sorted(way * fmpq(2) ** k for k in (power - 1, power))
    for _ in range(min(ctx.prec // 2, MOST_HALVINGS)):
        middle = (low + high) / 2
        low, high = (middle, high) if is_below(middle) else (low, middle)
    simple = reals.exact(reals.fraction(low).limit_denominator(10**6))
    if exact := [each for each in (simple, low) if polynomial(each) == 0 and is_below(each)]:
        return exact[0]
    return arb(low).union(arb(high))


def _matrix_root(entries: Array) -> Any:
    """Floats give a close X ⪰ 0. Then ‖X − √A‖ is at most √‖X² − A‖, and at most ‖X² − A‖/√λ_min(A)."""
    least = _least_eigenvalue(entries)
    if not _is_symmetric(entries) or least is UNDEFINED or least < 0:
        return UNDEFINED
    if not least >= 0:
        return UNKNOWN
    if all(each == 0 for each in entries[~np.eye(len(entries), dtype=bool)]):
        return _ufunc(reals.sqrt)(entries)
    unit = reals.exact(reals.fraction(_frobenius(entries).sqrt().sqrt()))
    values, vectors = np.linalg.eigh(_ufunc(reals.rough)(entries * (1 / unit**4)).astype(float))
    factor = _ufunc(reals.exact)(vectors * values.clip(0) ** 0.25) * unit
    guess = factor @ factor.T
    residual = _frobenius(guess @ guess - entries)
    error = residual.sqrt().min(residual / arb(least).sqrt()) if least > 0 else residual.sqrt()
    return guess + arb(0, 1) * error


_shortened = _ufunc(reals.shortened)
_FOLDS = {
    "sum": np.add,
    "prod": np.multiply,
    **{name: _ufunc(*reals.FUNCTIONS[name]) for name in ("max", "min")},
}


class Reals:
    most_entries = 3 * 10**6
    undefined = UNDEFINED

    def __init__(self) -> None:
        self.entrywise: Mapping[str, Callable[..., Array]] = {
            **{name: _ufunc(*each) for name, each in reals.FUNCTIONS.items()},
            "log": lambda *args: _ufunc(reals.log, len(args))(*args),
        }
        self.of_matrices: Mapping[str, Callable[[Array], Array]] = {
            "inverse": _for_each(_inverse, 2),
            "det": _for_each(lambda entries: _matrix(entries).det(), 0),
            "eigmin": _for_each(_least_eigenvalue, 0),
            "eigmax": _for_each(lambda entries: -_least_eigenvalue(-entries), 0),
            "matrix root": _for_each(_matrix_root, 2),
        }

    def constant(self, value: Fraction | str) -> Array:
        named = isinstance(value, str) and (arb.const_e() if value == "e" else arb.pi())
        return np.array([named if isinstance(value, str) else reals.exact(value)], object)

    def from_integers(self, values: Array) -> Array:
        return _ufunc(lambda n: UNDEFINED if n == MISSING else fmpq(n))(values)

    def to_integers(self, values: Array) -> Array:
        def whole(x: Real) -> int:
            if isinstance(x, arb):
                raise Undecided
            if x is UNDEFINED or x.q != 1:
                return MISSING
            if abs(x) >= 2**49:
                raise TooLarge
            return int(x.p)

        return _ufunc(whole)(values).astype(np.int64)

    def fold(self, op: str, values: Array, axis: int) -> Array:
        while values.shape[axis] > BLOCK:
            values = _shortened(_FOLDS[op].reduceat(values, range(0, values.shape[axis], BLOCK), axis=axis))
        return _FOLDS[op].reduce(values, axis=axis)

    def running(self, op: str, values: Array) -> Array:
        step = {"sum": operator.add, "prod": operator.mul}.get(op) or reals.FUNCTIONS[op][0]
        return _ufunc(lambda a, b: reals.shortened(step(a, b)), 2).accumulate(values, axis=0)

    def solve(self, matrices: Array, vectors: Array) -> Array:
        return self.fold("sum", self.of_matrices["inverse"](matrices) * vectors[..., None, :], -1)

    def shortened(self, values: Array) -> Array:
        return _shortened(values)


class Undecided(Exception):
    """A ball stands where an index must."""


EXACT = Reals()
