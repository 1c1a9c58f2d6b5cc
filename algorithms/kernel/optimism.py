"""Q̃, the estimate raised by its width: lines 7 and 12 of Liu (2022), Algorithm 3."""

from ..._base.checks import Floats
from ..running.compiled import jit, maximum

TIE = 1e-12  # A value this close to the best, relatively, differs from it only by rounding.


@jit
def raised(estimate: float, width: float, beta: float, gamma: float) -> float:
    return min(max(estimate + beta * width, 0.0), 1 / (1 - gamma))


@jit
def optimistic(estimates: Floats, widths: Floats, beta: float, gamma: float, q: Floats) -> None:
    """As [state, action]. Ties with the best action are made exact, or rounding would choose among them."""
    for state in range(q.shape[0]):
        for action in range(q.shape[1]):
            q[state, action] = raised(estimates[state, action], widths[state, action], beta, gamma)
        best = maximum(q[state])
        for action in range(q.shape[1]):
            if q[state, action] >= best * (1 - TIE):
                q[state, action] = best
