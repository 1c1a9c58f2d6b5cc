"""The powers by which regret grows with T and with H, which is 1/(1 − γ) or an episode's horizon."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

from .._base.checks import Floats
from .._base.files import Json
from ..collection.inputs import setting_in
from ..mdps.settings import Setting
from .plan import Plan

WORST = "(the worst MDP)"  # The bounds speak of the worst MDP for each H and T, not of any one.
GROUPS = 20  # With more seeds than this, the jackknife leaves them out in so many groups.

Grid = dict[tuple[float, int], float]  # The mean regret at each H and T
Means = dict[tuple[str, str], Grid]  # For each MDP and agent


def horizon_of(setting: Setting) -> float:
    return setting.horizon or 1 / (1 - (setting.gamma or 0))


def mean_regrets(plan: Plan, rows: Sequence[Json]) -> Means:
    regrets = defaultdict(list)
    for row in rows:
        if row["error"] is None:
            regrets[row["mdp"], row["agent"], horizon_of(setting_in(row)), row["steps"]].append(row["regret"])
    means: Means = defaultdict(dict)
    for (mdp, agent, horizon, steps), seeds in regrets.items():
        means[mdp, agent][horizon, steps] = float(np.mean(seeds))
    for (_, agent), grid in list(means.items()) * (len(plan.mdps) > 1):
        for point, mean in grid.items():
            means[WORST, agent][point] = max(mean, means[WORST, agent].get(point, mean))
    return means


def fits(plan: Plan, rows: Sequence[Json]) -> list[Json]:
    """Each exponent, with half the width of a 95% interval where there is one.

    Two things make a slope uncertain: other seeds would give other means, and the means need not lie on a
    line. The interval is the wider of the jackknife's over the seeds and that of the least-squares fit.
    There is none if the seeds change no mean, since the runs of each length are then parts of one run.
    """
    groups = min(plan.seeds, GROUPS) if plan.seeds > 1 else 0
    without = [mean_regrets(plan, [row for row in rows if row["seed"] % groups != k]) for k in range(groups)]
    fitted = []
    for (mdp, agent), grid in mean_regrets(plan, rows).items():
        slopes, errors = _line(grid)
        if all(math.isclose(means[mdp, agent].get(x, y), y) for means in without for x, y in grid.items()):
            errors[:] = np.nan
        else:
            others = np.array([_line(means[mdp, agent])[0] for means in without])
            jackknife = stdtrit(groups - 1, 0.975) * others.std(axis=0) * np.sqrt(groups - 1)
            errors = np.maximum(np.nan_to_num(errors), jackknife)  # None, if the slope hangs on one seed.
        figures = zip(("T", "H", "T_error", "H_error"), [*slopes.tolist(), *errors.tolist()], strict=True)
        fitted.append({"mdp": mdp, "agent": agent} | {key: None if np.isnan(x) else x for key, x in figures})
    return fitted


def _line(grid: Grid) -> tuple[Floats, Floats]:
    """The least-squares a and b of ln(mean regret) = a ln T + b ln H + c, and their errors, or NaN."""
    slopes, errors = np.full((2, 2), np.nan)
    if not grid or min(grid.values()) <= 1e-6:  # Less is 0, but for rounding.
        return slopes, errors
    logs, regrets = np.log([[float(steps), horizon] for horizon, steps in grid]), np.log(list(grid.values()))
    varies = np.ptp(logs, axis=0) > 0
    design = np.column_stack([logs[:, varies], np.ones(len(grid))])
    weights = np.linalg.lstsq(design, regrets)[0]
    slopes[varies] = weights[:-1]
    if (freedom := len(grid) - len(weights)) > 0:
        variance = np.square(design @ weights - regrets).sum() / freedom
        spreads = np.square(np.linalg.pinv(design)[:-1]).sum(axis=1)
        errors[varies] = stdtrit(freedom, 0.975) * np.sqrt(variance * spreads)
    return slopes, errors
