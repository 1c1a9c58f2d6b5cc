"""Derivatives of any function, by the extrapolation of Ridders (1982).

Central differences at ever smaller steps are extrapolated to the step 0, until what is left of their error is
rounding, which the checker tells from a miss. Two tests keep a wrong limit out. The means of f(x ± h) must
tend to f(x), as they do not at a kink. And one very small step must agree, in case the others stepped over
a narrow bump.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from ..._base.checks import Floats, finite_array
from ..._base.errors import InputError

EPS = float(np.finfo(float).eps)
FIRST, SMALL = 1 / math.pi, 1e-7  # Steps, as shares of max(|x|, 1). No round period divides the first.
HALVINGS, ORDERS = 48, 6
CLOSE, TOLERABLE = 1e-10, 1e-7  # Errors, as shares of max(|f|, |f′|, 1).


def derivative(f: Callable[[Floats], ArrayLike], x: ArrayLike) -> Floats:
    """The gradient or the Jacobian of f at x, of shape `x.shape + f(x).shape`. It may be nested.

    f must be defined on both sides of x. Where it is not smooth, this raises an error. An entry takes about
    15 calls of f, and for a well-conditioned f the result has about 12 digits.
    """
    point = finite_array("x", x)
    centre = finite_array("f(x)", f(point.copy()[()]))
    slopes = np.empty(point.shape + centre.shape)
    for at in np.ndindex(point.shape):

        def along(entry: float, at: tuple[int, ...] = at) -> Floats:
            moved = point.copy()
            moved[at] = entry
            try:
                return np.asarray(f(moved[()]), np.float64)
            except (ArithmeticError, ValueError, InputError):  # The step has left its domain.
                return np.full(centre.shape, np.nan)

        if (slope := _extrapolated(along, float(point[at]), centre)) is None:
            where = f"x{list(at) or ''} = {point[at]:.10g}"
            raise InputError(f"derivative finds no limit at {where}: f is not smooth there, or too noisy")
        slopes[at] = slope
    return slopes[()]


@np.errstate(all="ignore")
def _extrapolated(f: Callable[[float], Floats], x: float, centre: Floats) -> Floats | None:
    def differences(step: float) -> Floats:
        """The slope, and by how much the mean of the two values misses f(x)."""
        up, down = f(x + step), f(x - step)
        return np.array([(up - down) / ((x + step) - (x - step)), (up + down) / 2 - centre])

    def largest(values: Floats) -> float:
        return float(np.abs(values).max(initial=0))

    unit, size = max(abs(x), 1), largest(centre)
    close_up = differences(SMALL * unit)[0]
    best, least, waited, row = centre, math.inf, 0, list[Floats]()
    for step in (FIRST * unit / 2**k for k in range(HALVINGS)):
        before, row, waited = row, [differences(step)], waited + 1
        rounding = 2 * EPS * (size / step + largest(row[0][0]))
        for order, earlier in enumerate(before[:ORDERS], 1):
            row.append(row[-1] + (row[-1] - earlier) / (4**order - 1))
            error = largest(row[-1][0] - earlier[0]) + largest(row[-1][1]) / step + rounding
            if not error < least:
                continue
            slack = largest(row[0][0] - row[-1][0]) + 1e-4 * max(size, largest(close_up), 1)
            if step < SMALL * unit or largest(close_up - row[-1][0]) <= slack:
                best, least, waited = row[-1][0], error, 0
        if least <= 8 * rounding or (waited >= 2 and least <= CLOSE * max(size, largest(best), 1)):
            break
    return best if least <= TOLERABLE * max(size, largest(best), 1) else None
