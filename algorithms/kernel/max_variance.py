"""Steps 1 to 3 of Yeh (2024): pick J points, each of the largest variance given those before it.

A point may be picked again, so both functions return how often each was. Ties go to the lowest point.
"""

import math

import numpy as np
from scipy.linalg import solve_triangular

from ..._base.checks import Floats
from ...mdps.kernels import Kernel, diagonal
from ..regression.ridge import absorb
from ..running.compiled import jit, maximum
from ..running.loop import STRETCH_WORK

TIE = 1 - 1e-12
SHORTLIST = 1024


def pick_pairs(features: Floats, ridge: float, picks: int) -> Floats:
    """On a finite domain with K = ΦΦᵀ. No memory grows with J."""
    root = features / math.sqrt(ridge)
    widths, counts, scratch = np.linalg.norm(root, axis=1), np.zeros(len(root)), np.zeros(root.shape[1])
    stretch = max(STRETCH_WORK // max(root.size, 16), 1)  # So that Ctrl-C is heard.
    for done in range(0, picks, stretch):
        _pick_widest(root, widths, counts, scratch, min(stretch, picks - done))
    return counts


@jit
def _pick_widest(root: Floats, widths: Floats, counts: Floats, scratch: Floats, picks: int) -> None:
    for _ in range(picks):
        point, widest = 0, maximum(widths)
        while widths[point] < TIE * widest:
            point += 1
        counts[point] += 1
        absorb(root, point, widths, scratch)


def pick_points(kernel: Kernel, points: Floats, ridge: float, picks: int) -> Floats:
    """Among N points, in O(J²N) time and O(JN) memory.

    Row j of `factor` is the covariance of pick j with every point, given the picks before it, over its own
    deviation. Variances only fall, so picks can be made on a shortlist for as long as its best stays above
    what the others had. The others then catch up in one matrix product.
    """
    variances, counts = diagonal(kernel, points), np.zeros(len(points))
    factor = np.empty((picks, len(points)))
    done = 0
    while done < picks:
        order = np.argsort(-variances, kind="stable")
        short, rival = np.sort(order[:SHORTLIST]), variances[order[SHORTLIST:]].max(initial=-math.inf)
        rows, local = np.empty((picks, len(short))), variances[short]
        rows[:done] = factor[:done, short]
        chosen: list[int] = []
        deviations = []
        for j in range(done, picks):
            best = int(local.argmax())
            if chosen and local[best] <= rival:
                break
            chosen.append(best)
            deviations.append(math.sqrt(max(local[best], 0) + ridge))
            covariances = kernel(points[short[best : best + 1]], points[short])[0] - rows[:j, best] @ rows[:j]
            rows[j] = covariances / deviations[-1]
            local -= rows[j] ** 2
        new, picked = slice(done, done + len(chosen)), short[chosen]
        lower = np.tril(rows[new, chosen].T, -1) + np.diag(deviations)
        covariances = kernel(points[picked], points) - factor[:done, picked].T @ factor[:done]
        factor[new] = solve_triangular(lower, covariances, lower=True, overwrite_b=True, check_finite=False)
        variances -= np.einsum("ji,ji->i", factor[new], factor[new])
        np.add.at(counts, picked, 1)
        done = new.stop
    return counts
