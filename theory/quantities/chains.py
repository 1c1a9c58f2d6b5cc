"""Where the chain of a policy settles, and how soon."""

import numpy as np

from ..._base.checks import Floats, Ints, rate
from ..._base.errors import InputError
from ...mdps import TabularMDP
from .divergences import total_variation
from .values import policy_matrix

DOUBLINGS = 30


def stationary(chain: Floats) -> Floats:
    """The ν with νP = ν. It raises if there are several."""
    if chain.ndim != 2:
        raise InputError("an episodic MDP has no stationary distribution: its chain ends")
    size = len(chain)
    reaches = np.linalg.matrix_power((chain > 0) | np.eye(size, dtype=bool), size)
    if not (recurrent := reaches.all(axis=0)).any():
        raise InputError("the policy has several recurrent classes: draw the MDP from ergodic_mdps()")
    flows = chain[np.ix_(recurrent, recurrent)].T * (1 - np.eye(recurrent.sum()))
    flows -= np.diag(flows.sum(axis=0))  # P(s, s) − 1 would lose the digits of a state that is seldom left.
    flows[-1], shares = 1, np.zeros(size)
    shares[recurrent] = np.linalg.inv(flows)[:, -1].clip(0)
    return shares


def mixing_time(mdp: TabularMDP, policy: Ints | Floats, distance: float = 0.25) -> int:
    """The least t at which every P^t(s, ·) is within this total variation of the stationary distribution."""
    powers, limit = [chain := policy_matrix(mdp, policy)], stationary(chain)
    rate("distance", distance)

    def is_far(power: Floats) -> bool:
        return bool(total_variation(power, limit).max() > distance)

    while is_far(powers[-1]):
        if len(powers) > DOUBLINGS:
            raise InputError(f"the chain is periodic, or its mixing time is past the limit of 2^{DOUBLINGS}")
        powers.append(powers[-1] @ powers[-1])
    steps, reached = 0, np.eye(len(chain))
    for doublings, power in reversed(list(enumerate(powers))):  # The distance never grows.
        if is_far(further := reached @ power):
            steps, reached = steps + 2**doublings, further
    return steps + is_far(reached)
