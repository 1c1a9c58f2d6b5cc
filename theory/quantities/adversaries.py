"""Exponential weights, against losses [T, A] that are fixed in advance."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..._base.checks import Floats, finite_array, non_negative, require_memory, whole
from ..._base.errors import InputError
from .policies import softmax


def _table(losses: ArrayLike) -> Floats:
    table = finite_array("losses", losses)
    if table.ndim != 2 or table.size == 0:
        raise InputError(f"losses must have shape [T, A] with T, A ≥ 1, not {list(table.shape)}")
    return table


def hedge(losses: ArrayLike, step_size: float) -> Floats:
    """p_t ∝ exp(−η Σ_{s<t} ℓ_s), as [T, A]: Freund and Schapire (1997)."""
    totals = _table(losses).cumsum(axis=0)
    return softmax(-non_negative("step_size", step_size) * np.vstack([0 * totals[0], totals[:-1]]))


@dataclass(frozen=True, eq=False)
class BanditRuns:
    """For each run: the loss of its draws less that of the best action, and its estimates ℓ̂, [T, A]."""

    regret: Floats
    estimates: Floats


def exp3(
    losses: ArrayLike, step_size: float, rng: np.random.Generator, runs: int, *, implicit: float = 0
) -> BanditRuns:
    """Hedge on ℓ̂_t, which is ℓ_t/(p_t + implicit) at the action that was drawn and 0 elsewhere.

    That is EXP3 of Auer, Cesa-Bianchi, Freund and Schapire (2002), or with `implicit` Neu's EXP3-IX (2015).
    """
    table, eta, every = _table(losses), non_negative("step_size", step_size), np.arange(whole("runs", runs))
    non_negative("implicit", implicit)
    require_memory(runs * table.size, f"the estimates of {runs:,} runs")
    estimates, totals, lost = (
        np.zeros((runs, *table.shape)),
        np.zeros((table.shape[1], runs)).T,
        np.zeros(runs),
    )
    for t, loss in enumerate(table):
        p = softmax(-eta * totals)
        sums = p.cumsum(axis=1)
        actions = (sums[:, :-1] <= rng.random((runs, 1)) * sums[:, -1:]).sum(axis=1)
        estimates[every, t, actions] = loss[actions] / (p[every, actions] + implicit)
        totals += estimates[:, t]
        lost += loss[actions]
    return BanditRuns(lost - table.sum(axis=0).min(), estimates)
