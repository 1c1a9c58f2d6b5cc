"""Values when an adversary may move each row of the transitions within an L1 ball, as in Iyengar (2005)."""

import numpy as np
from numpy.typing import ArrayLike

from ..._base.checks import Floats, Ints, finite_array
from ..._base.errors import InputError
from ...mdps import AverageReward, TabularMDP
from .values import as_probabilities, policy_values


def worst_case(rows: ArrayLike, values: Floats, radius: ArrayLike) -> Floats:
    """For each row q, a distribution p with ‖p − q‖₁ ≤ radius and the least pᵀv. The radii may differ.

    The worst state gains half of the radius, at the cost of the best ones. With −v it is the best case.
    """
    if ((radii := finite_array("radius", radius)) < 0).any():
        raise InputError(f"radius must be at least 0, not {radii.min():g}")
    if np.ndim(values) != 1 or np.shape(rows)[-1:] != np.shape(values):
        raise InputError(
            f"rows of shape {list(np.shape(rows))} do not fit values of {list(np.shape(values))}"
        )
    order = np.argsort(values, kind="stable")
    reached = np.minimum(np.asarray(rows)[..., order].cumsum(axis=-1) + radii[..., None] / 2, 1)
    return np.asarray(np.diff(reached, prepend=0)[..., np.argsort(order)])


def robust_values(mdp: TabularMDP, policy: Ints | Floats, radius: ArrayLike) -> Floats:
    """The least V^π over all such transitions, in the shape of `policy_values`."""
    if isinstance(mdp.setting, AverageReward):
        raise InputError("robust_values is made for discounted and episodic MDPs, and not for average reward")
    shares, values = as_probabilities(mdp, policy), policy_values(mdp, policy)
    if mdp.setting.horizon:
        rows = np.broadcast_to(mdp.transitions, (*shares.shape, mdp.n_states))
        radii = np.broadcast_to(radius, shares.shape)
        for h in reversed(range(len(shares))):
            futures = worst_case(rows[h], values[h + 1], radii[h]) @ values[h + 1]
            values[h] = (shares[h] * (mdp.at_stage(h)[1] + futures)).sum(axis=1)
        return values
    orders = set()
    # The adversary's policy iteration. Its rows depend only on the order of the values.
    while (order := tuple(np.argsort(values, kind="stable"))) not in orders:
        orders.add(order)
        values = policy_values(
            TabularMDP(worst_case(mdp.transitions, values, radius), mdp.rewards, mdp.gamma), shares
        )
    return values
