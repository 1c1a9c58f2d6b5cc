"""numpy.linalg for small matrices of wide numbers. No singular value is too small to count for a rank."""

import math
from typing import Any

import numpy as np

from ....statements.numbers import Numbers
from .reals import DEAR, EXTREME, TIE, NotWide, Real, context


def _echelon(matrix: Numbers, columns: int) -> tuple[Numbers, list[int], Real]:
    """The reduced rows, the pivots among the first `columns`, and the determinant if that has no gap."""
    if matrix.ndim != 2 or not matrix.size:
        raise NotWide
    rows, arithmetic = matrix.copy(), matrix.flat[0].arithmetic
    pivots: list[int] = []
    determinant, largest = arithmetic.real(1), max(abs(each.number) for each in rows[:, :columns].flat)
    bits = arithmetic.tie(any(each.rough for each in rows.flat), deciding=True)
    for column in range(columns):
        if (top := len(pivots)) == len(rows):
            break
        best = max(range(top, len(rows)), key=lambda row: abs(rows[row, column].number))
        if abs(rows[best, column].number) <= (context().ldexp(largest, -bits) if bits < EXTREME else 0):
            continue
        rows[[top, best]] = rows[[best, top]]
        determinant *= rows[top, column] * (1 if best == top else -1)
        rows[top] = [each / rows[top, column] for each in rows[top]]
        for row in range(len(rows)):
            if row != top and rows[row, column]:
                rows[row] = [x - rows[row, column] * y for x, y in zip(rows[row], rows[top], strict=True)]
        pivots.append(column)
    return rows, pivots, determinant


def matrix_rank(matrix: Numbers) -> int:
    return len(_echelon(matrix, matrix.shape[-1])[1])


def det(matrix: Numbers) -> Any:
    _, pivots, determinant = _echelon(matrix, len(matrix))
    return determinant * (len(pivots) == len(matrix))


def slogdet(matrix: Numbers) -> tuple[Real, Real]:
    determinant = det(matrix)
    return determinant.sign(), abs(determinant).log()


def solve(matrix: Numbers, right: Numbers) -> Numbers:
    rows, pivots, _ = _echelon(np.column_stack([matrix, right]), len(matrix))
    if len(pivots) < len(matrix):
        raise np.linalg.LinAlgError("Singular matrix")
    return rows[:, len(matrix) :].reshape(right.shape)


def inv(matrix: Numbers) -> Numbers:
    return solve(matrix, matrix.flat[0].arithmetic.reals(np.eye(len(matrix))))


def pinv(matrix: Numbers) -> Numbers:
    """From the factors C and R of full rank: Rᵀ(RRᵀ)⁻¹(CᵀC)⁻¹Cᵀ."""
    rows, pivots, _ = _echelon(matrix, matrix.shape[-1])
    left, right = matrix[:, pivots], rows[: len(pivots)]
    return right.T @ solve(right @ right.T, solve(left.T @ left, left.T)) if pivots else matrix.T.copy()


def eigvalsh(matrix: Numbers) -> Numbers:
    """From the lower triangle, as in numpy."""
    if matrix.ndim != 2:
        raise NotWide
    arithmetic, mp, size = matrix.flat[0].arithmetic, context(), len(matrix)
    arithmetic.spend(DEAR * size**3)
    entries = [[matrix[max(i, j), min(i, j)].number for j in range(size)] for i in range(size)]
    values, rough = sorted(mp.eigsy(mp.matrix(entries), eigvals_only=True)), any(x.rough for x in matrix.flat)
    sizes = [mp.mag(each.number) for each in matrix.flat if each] or [0]
    least = mp.ldexp(1, max(sizes) - min(arithmetic.tie(rough, deciding=False), TIE))
    arithmetic.absorbed |= max(sizes) - min(sizes) > EXTREME
    arithmetic.tied |= any(abs(value) < least for value in values)
    return np.array([Real(value * (abs(value) >= least), arithmetic, rough) for value in values], object)


def svdvals(matrix: Numbers) -> Numbers:
    gram = matrix.T @ matrix if matrix.shape[0] > matrix.shape[-1] else matrix @ matrix.T
    return np.array([abs(value).sqrt() for value in eigvalsh(gram)[::-1]], object)


def norm(array: Numbers, ord: Any = None, **options: Any) -> Any:
    if array.ndim == 2 and ord in (2, -2, "nuc") and not options:
        values = svdvals(array)
        return values.sum() if ord == "nuc" else values[0 if ord > 0 else -1]
    if array.ndim == 1 and not options and ord is not None and 0 < ord < math.inf:
        return sum(abs(each) ** ord for each in array) ** (array.flat[0].arithmetic.real(1) / ord)
    return np.linalg.norm(array, ord, **options)


FUNCTIONS = {
    each.__name__: each for each in (matrix_rank, det, slogdet, solve, inv, pinv, eigvalsh, svdvals, norm)
}
